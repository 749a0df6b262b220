"""`predict`: use a theory."""

from __future__ import annotations

from typing import Any

from abslogic.errors import Error, listing
from abslogic.formula import And, Comparison, Formula
from abslogic.formula.nodes import NAMED, QUANTIFIED, TIMED
from abslogic.formula.rewrite import attributes, conjuncts
from abslogic.formula.values import spell_name
from abslogic.induction import prediction
from abslogic.induction.case_scores import ScorePredictor
from abslogic.induction.row_scores import RowScores, predict_rows
from abslogic.induction.scorecard import Scorecard
from abslogic.induction.scoring import Predictions, RulePredictions
from abslogic.induction.table_scores import ScorePredictions
from abslogic.induction.theory import Theory
from abslogic.logic.kinds import values_of
from abslogic.script.ambiguity import read_formulas
from abslogic.script.inputs import Texts, all_as_typed, read_theory
from abslogic.script.manual import FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.script.theories import theory_on_table
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="predict THEORY [given LITERAL, ... | on TABLE]",
    purpose="use a theory",
    example=f"{FLIGHT}predict flight given bird",
    answers=True,
    names={"predict": ["theories"], "on": ["tables"]},
)
def predict(
    workspace: Workspace, theory: Any, given: Texts | None = None, *, on: str | None = None
) -> prediction.Prediction | Predictions:
    """Ask what a theory says of one case, or of each row of a table.

    Args:
        theory: Its name, or the theory, or the answer that holds it.
        given: The case's known cells, as literals.
        on: The table to score, in place of a case. It need not have the target.

    Returns:
        For a case, an answer with the `value`, its `probability`, the `rule` behind it, and whether
        it is `decided`. If it is not, `needs` names the cells that could change it. For a table,
        an answer with the `values` and `probabilities`, whose `to_frame` also has ids and rules.
        With a scored theory, both also have the `points`.

    Raises:
        Error: There is no such theory or table, or the case is impossible.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies")
        >>> engine.rule("flight", "bird -> flies")
        >>> engine.predict("flight", given=["bird"])
        true, by bird -> flies
    """
    chosen = read_theory(workspace, theory)
    if on is not None:
        if given is not None:
            raise Error("predict takes a case or a table, not both", hint="drop given, or on")
        scored = predict_rows(*theory_on_table(workspace, chosen, on))
        answer = (
            ScorePredictions(scored)
            if isinstance(scored, RowScores)
            else RulePredictions(scored, scored.sizes())
        )
        if scored.absent:
            absent = listing(scored.absent, spell=spell_name)
            vars(answer)["warnings"] = (f"{spell_name(on)} has no {absent}, which the rules test",)
        return answer
    cells = read_formulas(workspace, all_as_typed(given), values=_equalities(chosen))
    case = [part for formula in cells for part in conjuncts(formula)]
    if And(*case).traits & (NAMED | QUANTIFIED | TIMED):
        raise Error("a case is a list of literals", hint="as in: given bird, legs = 2")
    reading = workspace.knowledge.check(And(*case, *[rule.formula for rule in chosen]))
    if reading:
        chosen, case = chosen.read_as(reading), list(map(reading, case))
    knowledge = workspace.knowledge.resolved(reading)
    case = [formula for formula in case if attributes(formula) != [chosen.column]]
    prediction.refuse_case_typos(And(*case), And(*[rule.condition for rule in chosen]))
    predictor = ScorePredictor if isinstance(chosen, Scorecard) else prediction.Predictor
    return predictor(chosen, knowledge, workspace.background_theory(reading)).predict(case)


def _equalities(theory: Theory) -> set[Formula]:
    """Each test for a value that the rules name. In a case, such a word is no attribute."""
    atoms = And(*[rule.formula for rule in theory]).atoms()
    pairs = {(atom.name, value) for atom in atoms for value in values_of(atom)}
    return {Comparison(name, sign, value) for name, value in pairs for sign in ("=", "!=")}
