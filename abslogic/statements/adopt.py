"""`adopt`: add a theory's rules to the knowledge."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.errors import Error, listing
from abslogic.formula import Missing
from abslogic.formula.rewrite import with_quotes
from abslogic.formula.values import spell_name
from abslogic.induction.adoption import as_formulas, score_names, tested_gaps
from abslogic.induction.scorecard import Scorecard
from abslogic.script.ambiguity import all_attribute_names, read_formulas
from abslogic.script.manual import FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, look_up


@statement(
    topic=Topic.RULES,
    usage="adopt THEORY",
    purpose="add a theory's rules to the knowledge",
    example=f"{FLIGHT}adopt flight\nentails flies given bird",
    changes=True,
    names={"adopt": ["theories"]},
)
def adopt(workspace: Workspace, theory: str) -> Report | None:
    """Add a theory's rules to K, labelled THEORY_1, THEORY_2 and so on.

    A scored theory is stated as arithmetic: an equation for the new attribute THEORY_points, and the
    target as a bound on that. `entails` then proves what the model says of every case of some kind.

    Args:
        theory: The theory's name.

    Returns:
        A report if some rule has exceptions, since K then contradicts those rows.

    Raises:
        Error: There is no such theory, or one of the labels is taken.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies")
        >>> engine.rule("flight", "bird -> flies")
        >>> engine.adopt("flight")
        >>> engine.entails("flies", given="bird").because
        ['flight_1', 'bird']
    """
    adopted, name = look_up("theory", theory, workspace.theories), spell_name(theory)
    names, scores = all_attribute_names(workspace), list[str]()
    if isinstance(adopted, Scorecard):
        scores = score_names(theory, adopted)
        for taken in filter(names.__contains__, scores):
            raise Error(f"the score would be called {spell_name(taken)}, which is taken")
    for number, formula in enumerate(as_formulas(theory, adopted), start=1):
        stated = with_quotes(formula, names)  # a rule's words are values
        read_formulas(workspace, (stated,))
        workspace.knowledge.add(stated, f"{theory}_{number}")
    has_exceptions = any(rule.wrong for rule in adopted)
    if scores:
        text = f"K now gives {listing(scores, spell=spell_name)}, and from that {spell_name(adopted.column)}"
        if gaps := tested_gaps(adopted):
            present = ", ".join(str(~Missing(gap)) for gap in gaps)
            text += f"\n  it also scores empty cells; to leave those cases out, ask given {present}"
        warning = f"K now contradicts any row that {name} gets wrong; undo takes it back"
        return Report(text, (warning,) * has_exceptions)
    warning = (
        f"some rules of {name} have exceptions, so K now contradicts those rows; "
        f"to keep them as rules that can be defeated, undo and say: arguments from {name}"
    )
    return Report("", (warning,)) if has_exceptions else None
