"""`plot`: draw the last answer."""

from __future__ import annotations

import os

from abslogic.answer import Answer, Report
from abslogic.argumentation.status import Status
from abslogic.script.files import by_suffix, output_path, replacing, write_text
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.views.argumentation import as_dot
from abslogic.workspace import Workspace
lazy from abslogic.views import plots


@statement(
    topic=Topic.GENERAL,
    usage='plot "FILE"',
    purpose="draw the last answer",
    example=f'{BIRDS}distribution flies\nplot "flies.png"',
    takes_path=True,
)
def plot(
    workspace: Workspace, path: str | os.PathLike[str], answer: Answer | None = None
) -> Report:
    """Draw an answer.

    Args:
        path: The file: `.png`, `.svg` or `.pdf`, or for a `status` also `.dot`.
        answer: What to draw, by default the last answer.

    Returns:
        A report of what was written.

    Raises:
        Error: There is no answer yet, or it has nothing to draw.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.plot("flies.svg", engine.distribution("flies"))
        wrote flies.svg
    """
    target, subject = output_path(workspace, path), workspace.answer_for("plot", answer)
    if isinstance(subject, Status) and target.suffix.lower() in (".dot", ".gv"):
        write_text(target, as_dot(subject))
        return Report(f"wrote {target}")

    with replacing(target) as draft:
        is_legible = plots.save(subject, draft, by_suffix(target, plots.FORMATS, "a picture"))
    warnings = () if is_legible else ("the font lacks some letters; an .svg shows them",)
    return Report(f"wrote {target}", warnings)
