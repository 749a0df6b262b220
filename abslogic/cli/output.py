"""Printing the steps of a script."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import TextIO

lazy from rich.console import Console
lazy from rich.text import Text

from abslogic.answer import Answer
from abslogic.errors import Error, OutOfTime, printable
from abslogic.progress import working
from abslogic.script.steps import Step, Unanswered

OK, MISSED, BAD_INPUT, OUT_OF_TIME = 0, 1, 2, 3

_LONGEST_COLOURED = 50_000
_COLOURS = [
    (r"^> .*", "bold"),
    (r"^(entailed|follows|derivable|consistent|satisfiable|accepted|as expected)\b", "bold green"),
    (r"^(refuted|inconsistent|unsatisfiable|not derivable|does not follow|rejected)\b", "bold red"),
    (r"^(open|undefined|undecided|uncovered|ran out of time)\b|\bwarning:", "bold yellow"),
    (r"  # .*|^ *\.\.\. and .*", "dim"),
    (r"^ +\^+$", "bold red"),
    (r"^hint:", "cyan"),
]


class Printer:
    """Prints steps as text or JSON, and keeps the exit status that they call for.

    Its `listener`, if it has one, gets each step once that is printed.
    """

    def __init__(self, *, as_json: bool = False, echo: bool = True) -> None:
        self.listener: Callable[[Step], None] | None = None
        self._as_json = as_json
        self._echo = echo
        self.status = OK

    def steps(self, steps: Iterable[Step]) -> None:
        pending = iter(steps)
        while True:
            with working("working"):  # reasons are worked out as they are spelt, so that counts too
                step = next(pending, None)
                if step is None:
                    return
                step, text = self._rendered(step)
            self._show(step, text)
            if self.listener:
                self.listener(step)

    def _rendered(self, step: Step) -> tuple[Step, str]:
        """Work out the text of a step. If that runs out of time, the step becomes unanswered."""
        try:
            if not self._as_json:
                return step, step.text
            is_answer = step.statement.is_query and isinstance(step.result, Answer)
            return step, json_line(step.result.to_dict()) if is_answer else ""  # type: ignore[union-attr]
        except OutOfTime as error:
            return self._rendered(step._replace(result=Unanswered(step.statement.keyword, error)))
        except Error as error:
            error.place = error.place or step.statement.place(error.about)
            raise

    def _show(self, step: Step, text: str) -> None:
        statement, result = step
        if text and self._as_json:
            print(text, flush=True)
        elif text:
            said = "\n  ".join(map(printable, statement.text.split("\n")))
            _write(f"> {said}\n{text}\n" if self._echo else text, sys.stdout)
        for warning in step.warnings:
            warn(f"{statement.place()}: warning: {warning}")
        if isinstance(result, Unanswered):
            self.status = self.status or OUT_OF_TIME
        elif step.missed:
            self.status = MISSED
            warn(str(Error(step.missed, place=statement.place())))


def json_line(fields: object) -> str:
    """Encode as one line of JSON, in ASCII if it has control characters or stdout is not UTF-8."""
    text = json.dumps(fields, ensure_ascii=False)
    is_safe = text.isprintable() and (sys.stdout.encoding or "utf-8").lower() == "utf-8"
    return text if is_safe else json.dumps(fields)


def warn(text: str) -> None:
    _write(text, sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    """Print the text, in colour if the stream is a terminal."""
    if not stream.isatty() or os.environ.get("NO_COLOR") or len(text) > _LONGEST_COLOURED:
        print(text, file=stream, flush=True)
        return

    styled = Text(text)  # never markup, so a user's [brackets] stay text
    for pattern, style in _COLOURS:
        styled.highlight_regex(f"(?m){pattern}", style)
    Console(file=stream, soft_wrap=True).print(styled)
