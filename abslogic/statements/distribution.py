"""`distribution`: how likely is each value?"""

from __future__ import annotations

from abslogic.errors import Error
from abslogic.probability.distribution import Distribution
from abslogic.probability.distribution import distribution as distribution_of
from abslogic.probability.joint import JointDistribution, joint_distribution
from abslogic.probability.tally import read_mu
from abslogic.script.columns import read_columns
from abslogic.script.inputs import Texts, read_column, read_evidence
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.PROBABILITY,
    usage="distribution COLUMN, ... [given G, ...] [mu M]",
    purpose="how likely is each value?",
    example=f"{BIRDS}distribution flies given bird",
    answers=True,
    choices={"mu": ["limit", "auto", "symbolic"]},
)
def distribution(
    workspace: Workspace,
    column: Texts,
    given: Texts | None = None,
    mu: object = None,
    others: Texts | None = None,
) -> Distribution | JointDistribution:
    """Ask for the probability of each value of a column, or each combination of several.

    Args:
        column: Its name, or `"room@3"` for its value at a time. Several, as a list or as one text
            with commas, give their joint table.
        given: The evidence: a list of formulas, or one text with commas.
        mu: How far the evidence is trusted: 1, "limit", "symbolic", a number from 0.5, or "auto"
            for a mu for each column. By default the rows that miss the least evidence decide.
        others: More columns for the joint table.

    Returns:
        An answer whose `values` maps each value that has any weight, as text, to its probability.
        For numbers and dates it also has the `mean`, `quantiles` and a `histogram`. A joint table
        has `groups` instead.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.distribution("flies", given=["bird"]).values
        {'0': 0.5, '1': 0.5}
        >>> len(engine.distribution(["bird", "flies"]).groups)
        3
    """
    columns = read_columns(workspace, column, others)
    evidence = read_evidence(workspace, given)
    if not columns:
        raise Error("distribution needs a column", hint="name one, as in: distribution colour")
    checker = workspace.checker(whole=mu == "auto")
    if len(columns) > 1:
        return joint_distribution(checker, columns, evidence, read_mu(mu))
    name, time = read_column(workspace, columns[0])
    return distribution_of(checker, name, time, evidence, read_mu(mu))
