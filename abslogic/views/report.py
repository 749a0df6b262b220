"""A run as one page of HTML, which needs no other file and no script."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from abslogic.answer import Answer
from abslogic.errors import Error, counted
from abslogic.views.notebook import showing_rows
from abslogic.views.report_style import STYLE
from abslogic.views.report_text import escaped, preformatted, typeset
lazy from abslogic.views.report_pictures import picture

_LAID_OUT = ("prob", "drivers")  # their text has totals and names that their frames lack
_SHOWN_ROWS = 1000
_UNFOLDED = 60  # statements in a row that have nothing to say
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_HEADING = re.compile(r"(#+)\s+(.*)")
_RULED = re.compile(r"([-=*#_])\1{2,}")


@dataclass(frozen=True)
class Prose:
    """Comment lines that follow each other, each without its first `#`."""

    lines: Sequence[str]


@dataclass
class Entry:
    """A statement and what came of it.

    Attributes:
        statement: Its text, which is empty for an error that belongs to no statement.
        remark: The comment after it on its line.
        text: What it printed.
        answer: Its answer, unless that was only `as expected`.
        drawn: The answer whose picture is shown here, if it has one worth showing.
        is_plot: Whether the picture was asked for, and so is shown in any case.
        missed: Why it is an `expect` that was not met.
        is_late: Whether it ran out of time.
        error: What stopped the run here.
    """

    statement: str
    remark: str = ""
    text: str = ""
    answer: Answer | None = None
    drawn: Answer | None = None
    is_plot: bool = False
    warnings: Sequence[str] = ()
    missed: str = ""
    is_late: bool = False
    error: str = ""

    @property
    def is_silent(self) -> bool:
        return not (self.text or self.warnings or self.missed or self.is_late or self.error)


def page(name: str, blocks: Sequence[Prose | Entry], version: str) -> str:
    """Write the page. Its title is the heading with which the comments begin, or else `name`."""
    title, blocks = name, list(blocks)
    if blocks and isinstance(first := blocks[0], Prose):
        heading = _HEADING.fullmatch(first.lines[0].strip())
        if heading:
            title, blocks[0] = heading[2], Prose(first.lines[1:])
    entries = [block for block in blocks if isinstance(block, Entry)]
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en">',
        '<head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escaped(title)}</title>",
        f"<style>{STYLE}</style></head>",
        f"<body><header><h1>{escaped(title)}</h1>{_outcome(entries)}</header><main>",
        *_body(blocks),
        f"</main><footer>Made from {escaped(name)} by abslogic {version}</footer>",
        "</body></html>",
    ]
    return "\n".join(lines) + "\n"


def _outcome(entries: Sequence[Entry]) -> str:
    """Say what needs attention, with a link to the first place of each kind."""
    kinds: list[tuple[str, str, str, Callable[[Entry], int]]] = [
        ("bad", "stopped by an error", "", lambda entry: bool(entry.error)),
        ("bad", "{} not met", "expectation", lambda entry: bool(entry.missed)),
        ("warning", "{} ran out of time", "statement", lambda entry: entry.is_late),
        ("warning", "{}", "warning", lambda entry: len(entry.warnings)),
    ]
    links = []
    for style, template, noun, count in kinds:
        if places := [number for number, entry in enumerate(entries) if count(entry)]:
            words = template.format(counted(sum(map(count, entries)), noun))
            links.append(f'<a class="{style}" href="#s{places[0]}">{words}</a>')
    return f"<nav>{''.join(links)}</nav>" if links else ""


def _body(blocks: Sequence[Prose | Entry]) -> Iterator[str]:
    number, silent = 0, list[Entry]()
    for block in blocks:
        if isinstance(block, Entry) and block.is_silent:
            silent.append(block)
        else:
            yield from _stated(silent)
            silent = []
            yield from _prose(block.lines) if isinstance(block, Prose) else _section(block, number)
        number += isinstance(block, Entry)
    yield from _stated(silent)


def _prose(lines: Sequence[str]) -> Iterator[str]:
    """Set comments as paragraphs, headings and lists. A blank or ruled line ends a paragraph."""
    parts: list[tuple[str, str]] = []
    is_open = False
    for line in lines:
        words = line.strip()
        if not _RULED.sub("", words).strip():
            is_open = False
        elif heading := _HEADING.fullmatch(words):
            parts.append(("h2" if len(heading[1]) == 1 else "h3", heading[2]))
            is_open = False
        elif words.startswith("- ") or not is_open:
            parts.append(("li", words[2:]) if words.startswith("- ") else ("p", words))
            is_open = True
        else:
            parts[-1] = parts[-1][0], f"{parts[-1][1]} {words}"
    for tag, group in groupby(parts, key=lambda part: part[0]):
        texts = (re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped(words)) for _, words in group)
        joined = "".join(f"<{tag}>{text}</{tag}>" for text in texts)
        yield f"<ul>{joined}</ul>" if tag == "li" else joined


def _code(entry: Entry) -> str:
    keyword, space, rest = escaped(entry.statement).partition(" ")
    remark = f"  <i>{escaped(entry.remark)}</i>" if entry.remark else ""
    return f"<span><b>{keyword}</b>{space}{rest}{remark}\n</span>"


def _stated(entries: Sequence[Entry]) -> Iterator[str]:
    """Set statements that have nothing to say in one box, and fold the end of a long one."""
    if entries:
        shown, folded = entries[:_UNFOLDED], entries[_UNFOLDED:]
        yield f'<section><pre class="statement">{"".join(map(_code, shown))}</pre>'
        if folded:
            yield f"<details><summary>and {counted(len(folded), 'more statement')}</summary>"
            yield f'<pre class="statement">{"".join(map(_code, folded))}</pre></details>'
        yield "</section>"


def _section(entry: Entry, number: int) -> Iterator[str]:
    yield f'<section id="s{number}">'
    if entry.statement:
        yield f'<pre class="statement">{_code(entry)}</pre>'
    if entry.text:
        style = "warning" if entry.is_late else "plain" if entry.answer is None else "answer"
        yield f'<div class="{style}">{_result(entry)}</div>'
    for warning in entry.warnings:
        yield f'<p class="warning"><b>Warning:</b> {escaped(warning)}</p>'
    if entry.missed:
        yield f'<p class="bad"><b>{escaped(entry.missed.capitalize())}.</b></p>'
    if entry.error:
        error = preformatted(entry.error.split("\n"))
        yield f'<div class="bad"><b>The run stopped here.</b>{error}</div>'
    if entry.drawn is not None:
        yield _figure(entry.drawn, entry.is_plot, number)
    yield "</section>"


def _result(entry: Entry) -> str:
    """Give an answer's HTML if it has more than its text, and else the text."""
    text = typeset(entry.text)
    if entry.answer is not None:
        with showing_rows(_SHOWN_ROWS), suppress(Error):  # such as the time limit
            markup = entry.answer._repr_html_()
            notes = f"<pre>{escaped(entry.text)}</pre>"
            if entry.answer.query in _LAID_OUT and "<table" in text:
                return text
            if not markup.endswith(notes):
                return markup
            # The verdict comes first, and a text that has its own table needs no second one.
            return text if "<table" in text else text + markup.removesuffix(notes)
    return text


def _figure(answer: Answer, is_plot: bool, number: int) -> str:

    try:
        svg = picture(answer, f"s{number}", always=is_plot)
    except Error as error:
        return f'<p class="warning">No picture: {escaped(error.message)}</p>' if is_plot else ""
    return f"<figure>{svg}</figure>" if svg else ""
