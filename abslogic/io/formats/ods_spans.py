"""The merged cells of an OpenDocument sheet, which calamine does not report."""

from __future__ import annotations

import zipfile
from pathlib import Path
from xml.parsers import expat

Span = tuple[tuple[int, int], tuple[int, int]]  # the corners of a merged cell, counted from 0


def read_spans(path: Path, sheet: str) -> list[Span]:
    """List the merged cells of the sheet with this name."""
    spans: list[Span] = []
    is_wanted, top, next_top, left = False, 0, 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_wanted, top, next_top, left

        def count(what: str) -> int:
            return int(attributes.get(f"table:number-{what}", 1))

        if tag == "table:table":
            is_wanted, next_top = attributes.get("table:name") == sheet, 0
        elif tag == "table:table-row":
            top, next_top, left = next_top, next_top + count("rows-repeated"), 0
        elif is_wanted and tag in ("table:table-cell", "table:covered-table-cell"):
            height, width = count("rows-spanned"), count("columns-spanned")
            if height > 1 or width > 1:
                spans.append(((top, left), (top + height - 1, left + width - 1)))
            left += count("columns-repeated")

    parser = expat.ParserCreate()  # it leaves the prefixes on tags, as calamine does
    parser.StartElementHandler = start
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        parser.ParseFile(content)
    return spans
