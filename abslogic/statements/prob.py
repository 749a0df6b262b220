"""`prob`: how likely is F?"""

from __future__ import annotations

from abslogic.probability.probability import Probability, probability
from abslogic.probability.tally import read_mu
from abslogic.script.columns import read_columns
from abslogic.script.inputs import Text, Texts, read_question
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.syntax.parser import parse_outcome
from abslogic.workspace import Workspace
lazy from abslogic.probability.groups import grouped_probability


@statement(
    topic=Topic.PROBABILITY,
    usage="prob F [by COLUMN, ...] [given G, ...] [mu M]",
    purpose="how likely is F?",
    example=f"{BIRDS}prob flies given bird",
    answers=True,
    choices={"mu": ["limit", "auto", "symbolic"]},
)
def prob(
    workspace: Workspace,
    formula: Text,
    given: Texts | None = None,
    mu: object = None,
    by: Texts | None = None,
) -> Probability:
    """Ask for the probability of a formula in the current table.

    Args:
        formula: A formula, or its text.
        given: The evidence: a list of formulas, or one text with commas.
        mu: How far the evidence is trusted: 1, "limit", "symbolic", a number from 0.5, or "auto"
            for a mu for each column. By default the rows that miss the least evidence decide.
        by: Columns, attributes that K defines, or formulas, to get a probability for each group of
            rows. Numbers and dates go in a few round bins.

    Returns:
        An answer with the `exact` fraction and its float `value`, which are None where it is
        undefined, its 95% `interval` and the number of `rows` that it rests on. With `by` it also
        has `groups`.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.prob("flies", given=["bird"]).exact
        Fraction(1, 2)
        >>> [group.value for group in engine.prob("flies", by="penguin").groups]
        [0.5, 0.0]
    """
    if isinstance(formula, str) and not given:
        formula = parse_outcome(formula)  # which refuses `wet | rain`
    outcome, evidence = read_question(workspace, formula, given)
    columns, checker = read_columns(workspace, by), workspace.checker(whole=mu == "auto")
    if columns:
        return grouped_probability(checker, outcome, columns, evidence, read_mu(mu))
    return probability(checker, outcome, evidence, read_mu(mu))
