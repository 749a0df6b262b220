"""Printing the steps of a script."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable

from abslogic.answer import Answer, Report
from abslogic.engine.scripts import Step, Unanswered
from abslogic.errors import Error, OutOfTime, printable

OK, MISSED, BAD_INPUT, OUT_OF_TIME = 0, 1, 2, 3


class Printer:
    """Prints steps as text or JSON, and keeps the exit status that they have earned."""

    def __init__(self, *, as_json: bool = False, echo: bool = True) -> None:
        self._as_json = as_json
        self._echo = echo
        self.status = OK

    def steps(self, steps: Iterable[Step]) -> None:
        for step in steps:
            try:
                self._step(step)
            except OutOfTime as error:  # reasons are worked out as they are printed
                self._step(step._replace(result=Unanswered(step.statement.keyword, error)))
            except Error as error:
                error.place = error.place or step.statement.place(error.about)
                raise

    def _step(self, step: Step) -> None:
        statement, result = step
        if not self._as_json:
            self._text(step)
        elif isinstance(result, Answer):
            print(json.dumps(result.to_dict(), ensure_ascii=False), flush=True)
        for warning in result.warnings if isinstance(result, Report) else ():
            warn(f"{statement.place()}: warning: {warning}")
        if isinstance(result, Unanswered):
            self.status = self.status or OUT_OF_TIME
        elif step.missed:
            self.status = MISSED
            warn(str(Error("this expectation is not met", place=statement.place())))

    def _text(self, step: Step) -> None:
        statement, text = step.statement, step.text
        if text and self._echo:
            said = "\n  ".join(map(printable, statement.text.split("\n")))
            print(f"> {said}\n{text}\n", flush=True)
        elif text:
            print(text, flush=True)


def warn(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
