"""`distribution`: how likely is each value?"""

from __future__ import annotations

from abslogic.probability.distribution import Distribution
from abslogic.probability.distribution import distribution as distribution_of
from abslogic.probability.tally import read_mu
from abslogic.script.inputs import Text, Texts, read_column, read_evidence
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.PROBABILITY,
    usage="distribution COLUMN [given G, ...] [mu M]",
    purpose="how likely is each value?",
    example=f"{BIRDS}distribution flies given bird",
    answers=True,
    choices={"mu": ["limit", "symbolic"]},
)
def distribution(
    workspace: Workspace, column: Text, given: Texts | None = None, mu: object = None
) -> Distribution:
    """Ask for the probability of each value of a column.

    Args:
        column: Its name, or `"room@3"` for its value at a time.
        given: The evidence: a list of formulas, or one text with commas.
        mu: How far the evidence is trusted: 1, "limit", "symbolic" or a number from 0.5. By
            default the rows that miss the least evidence decide.

    Returns:
        An answer whose `values` maps each value that has any weight, as text, to its probability.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.distribution("flies", given=["bird"]).values
        {'0': 0.5, '1': 0.5}
    """
    name, time = read_column(workspace, column)
    evidence = read_evidence(workspace, given)
    return distribution_of(workspace.checker(), name, time, evidence, read_mu(mu))
