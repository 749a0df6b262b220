"""A theory as formulas, so that K can reason about it."""

from __future__ import annotations

from abslogic.formula import And, Formula, Iff, Missing, Quantity, compare
from abslogic.formula.rewrite import unquoted
from abslogic.formula.values import spell_name, value_text
from abslogic.induction.scorecard import Scorecard, Sum
from abslogic.induction.theory import Theory
from abslogic.logic.premise import Premise


def score_names(name: str, card: Scorecard) -> list[str]:
    """Name the attribute for each score: NAME_points, and with several also the class."""
    if len(card.scored) == 1:
        return [f"{name}_points"]
    return [f"{name}_points_{value_text(value)}" for value in card.scored]


def tested_gaps(theory: Theory) -> list[str]:
    """List the attributes on which some rule tests `is missing`."""
    atoms = And(*[rule.condition for rule in theory]).atoms()
    return [atom.name for atom in atoms if isinstance(atom, Missing)]


def as_formulas(name: str, theory: Theory) -> list[Formula]:
    """Give what `adopt` adds to K."""
    if isinstance(theory, Scorecard):
        return _as_arithmetic(name, theory)
    return [rule.formula for rule in theory]


def _as_arithmetic(name: str, card: Scorecard) -> list[Formula]:
    """Define each score by an equation, and then each value by the scores.

    To logic every attribute has a value. Only where the card itself tests `is missing` do the rules
    on that column count at their expected points.
    """
    sums = card.sums(set(tested_gaps(card)))
    scores: list[Sum] = [[(1, Quantity(score))] for score in score_names(name, card)]
    equations = [compare(score, "=", terms) for score, terms in zip(scores, sums)]
    scores += [[]] * (len(card.classes) - len(scores))
    labels = range(1 if card.is_binary else len(card.classes))
    return equations + [Iff(card.claim(card.classes[i]), card.winning(i, scores)) for i in labels]


def retraction_hint(premise: Premise, name: str, theory: Theory) -> str | None:
    """Advise on a premise that some rows contradict, if it came from this theory."""
    if unquoted(premise.stated) not in as_formulas(name, theory):
        return None
    spelt, remedy = spell_name(name), "take back its adopt with undo or forget"
    if isinstance(theory, Scorecard):
        return f"{premise} comes from the theory {spelt}, which gets these rows wrong: {remedy}"
    return (
        f"{premise} is a rule of the theory {spelt}, which has exceptions: "
        f"{remedy}, and say: arguments from {spelt}"
    )
