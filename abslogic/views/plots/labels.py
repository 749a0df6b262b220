"""The one way by which users' text gets into a picture, so that it shows as it was written."""

from __future__ import annotations

import textwrap
from typing import NewType

from abslogic.errors import printable

Label = NewType("Label", str)

# With these settings matplotlib takes no text for a formula: a $ is a dollar.
PLAIN_TEXT = {"text.parse_math": False, "text.usetex": False, "axes.formatter.use_mathtext": False}


def label(*lines: object, most: int | None = 150, width: int = 150) -> Label:
    r"""Join lines, each cut to `most` characters unless that is None, and wrapped at `width`.

    Control characters are spelt out, since XML forbids them. Use this and never matplotlib's
    `wrap=True`, which reads the text between two dollar signs as a formula whatever the settings.

    >>> print(label("a\tb", "$10_to_$20 or more", width=12))
    a\tb
    $10_to_$20
    or more
    """
    texts = (printable(str(line)) for line in lines)
    cut = (
        text if most is None or len(text) <= most else text[: most - 3] + "..." for text in texts
    )
    return Label("\n".join(textwrap.fill(text, width, break_on_hyphens=False) for text in cut))
