"""An answer's picture as SVG that can stand inside a page, beside others."""

from __future__ import annotations

import io
import re
from collections import Counter
from warnings import catch_warnings
from xml.etree import ElementTree

from matplotlib.figure import Figure

from abslogic.answer import Answer
from abslogic.views.plots import drawing


def picture(answer: Answer, key: str, *, always: bool = False) -> str:
    """Draw an answer, or give "" if its text says as much. `key` is unique within the page.

    Raises:
        Error: The answer has nothing to draw.
    """
    file = io.BytesIO()
    # Warnings are about matplotlib's font, and the reader's browser has its own.
    with catch_warnings(action="ignore"), drawing(answer, {"svg.hashsalt": key}) as figure:
        if not (always or _is_worth_showing(answer, figure)):
            return ""
        # The tight box grows to hold any label that reaches past the figure.
        figure.savefig(file, format="svg", bbox_inches="tight")
    return _inline(file.getvalue(), f"a picture of the answer to {answer.query}")


def _is_worth_showing(answer: Answer, figure: Figure) -> bool:
    """One number, a row of boxes, or boxes that all point to one say no more than the text."""
    if answer.query == "prob" and "groups" not in answer.fields:
        return False
    every = figure.axes
    boxes = [text for axes in every for text in axes.texts if text.get_bbox_patch()]
    if boxes and not any(axes.axison for axes in every):
        layers = Counter(round(box.get_position()[1], 3) for box in boxes)
        return len(layers) > 2 or (len(layers) == 2 and min(layers.values()) > 1)
    sizes = [patch.get_extents().size for axes in every for patch in axes.patches]
    has_bars = len(sizes) > 1 and any(map(all, sizes))
    return has_bars or any(a.lines or a.images or a.collections or a.tables for a in every)


def _inline(svg: bytes, description: str) -> str:
    """Drop the namespaces, and all that would clash with the page or with another picture."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        if element.tag == "g":  # groups are numbered alike in each picture
            element.attrib.pop("id", None)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    root.attrib |= {"role": "img", "aria-label": description}
    return re.sub(r">\n\s*<", "><", ElementTree.tostring(root, encoding="unicode"))
