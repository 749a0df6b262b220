"""`calibrate`: which mu predicts best?"""

from __future__ import annotations

from abslogic.probability import calibration
from abslogic.script.columns import read_columns
from abslogic.script.inputs import Text, Texts, read_column
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.PROBABILITY,
    usage="calibrate COLUMN [given COLUMN, ...]",
    purpose="which mu predicts best, and which columns matter?",
    example=f"{BIRDS}calibrate flies",
    answers=True,
)
def calibrate(
    workspace: Workspace, column: Text, given: Texts | None = None
) -> calibration.Calibration:
    """Find the mus that best predict a column, by leave-one-out likelihood.

    Args:
        column: The column to predict, or `"room@3"` for its value at a time.
        given: The columns whose cells are the evidence. By default all the others, at each
            time up to that one.

    Returns:
        An answer with `mus`, one for each column, and the best single `mu` with its mean `log_likelihood`.

    Raises:
        Error: There is no evidence, or no two rows have the same outcome.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rain": [1, 1, 0, 0], "wet": [1, 1, 0, 0]})
        >>> engine.calibrate("wet").mu > 0.99
        True
    """
    columns = [read_column(workspace, named) for named in read_columns(workspace, given)]
    outcome, checker = read_column(workspace, column), workspace.checker(whole=True)
    return calibration.calibrate(checker, outcome, None if given is None else columns)
