"""`calibrate`: which mu predicts best?"""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.probability import calibration
from abslogic.script.inputs import as_list
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.PROBABILITY,
    usage="calibrate COLUMN [given COLUMN, ...]",
    purpose="which mu predicts best?",
    example=f"{BIRDS}calibrate flies",
    answers=True,
)
def calibrate(
    workspace: Workspace, column: str, given: Sequence[str] | None = None
) -> calibration.Calibration:
    """Find the mu that best predicts a column, by leave-one-out likelihood.

    Args:
        column: The column to predict.
        given: The columns whose cells are the evidence. By default, all the others.

    Returns:
        An answer with that `mu` and its mean `log_likelihood`.

    Raises:
        Error: There is no evidence, or no two rows have the same outcome.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rain": [1, 1, 0, 0], "wet": [1, 1, 0, 0]})
        >>> engine.calibrate("wet").mu > 0.99
        True
    """
    columns = None if given is None else as_list(given)
    return calibration.calibrate(workspace.checker(whole=True), column, columns)
