"""`path`: which run of values is likeliest?"""

from __future__ import annotations

from abslogic.errors import Error
from abslogic.probability import paths
from abslogic.probability.tally import read_mu
from abslogic.script.inputs import Text, Texts, read_column, read_evidence, whole_number
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.PROBABILITY,
    usage="path COLUMN from T to T [given G, ...] [mu M]",
    purpose="which run of values is likeliest?",
    example='load "walk.csv" time step\npath room from 2 to 4 given room = 8 @1',
    answers=True,
    choices={"mu": ["limit", "auto", "symbolic"]},
)
def path(
    workspace: Workspace,
    column: Text,
    first: int,
    last: int,
    given: Texts | None = None,
    mu: object = None,
) -> paths.Path:
    """Ask for the most probable run of a column's values, in a table with time.

    Args:
        column: Its name.
        first: The time at which the run starts, counting from 1.
        last: The time at which it ends.
        given: The evidence: a list of formulas, or one text with commas.
        mu: As for `prob`, but not "symbolic".

    Returns:
        An answer with the `path` as a list of texts, its probability `value`, and its `ties`.

    Raises:
        Error: The table has no time, or `last` is before `first`; and as for `prob`.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"step": [1, 2, 3, 4], "room": list("abca")}, time="step")
        >>> engine.path("room", 2, 3, given="room = a @1").path
        ['b', 'c']
    """
    times = range(whole_number("a time", first), whole_number("a time", last) + 1)
    if not times:
        raise Error(f"time {last} comes before time {first}", about=last)
    name, _ = read_column(workspace, column)
    evidence = read_evidence(workspace, given)
    return paths.path(workspace.checker(whole=mu == "auto"), name, times, evidence, read_mu(mu))
