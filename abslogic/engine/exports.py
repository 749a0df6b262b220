"""Statements that write files for other programs."""

from __future__ import annotations

import os

from abslogic.answer import Answer, Report
from abslogic.engine.files import as_path, by_suffix, replacing, write_text
from abslogic.engine.state import State
from abslogic.errors import counted


class Exports(State):
    def export(self, path: str | os.PathLike[str]) -> Report:
        """Write K as DIMACS (`.cnf`, `.dimacs`) or TPTP (`.p`)."""
        from abslogic.views.exchange import as_dimacs, as_tptp

        target = as_path(path)
        formats = {".cnf": as_dimacs, ".dimacs": as_dimacs, ".p": as_tptp, ".tptp": as_tptp}
        with self._clock:
            premises = self._knowledge.ledger.at()
            write_text(target, by_suffix(target, formats, "the knowledge")(premises, self._clock))
        return Report(f"wrote {counted(len(premises), 'formula')} to {target}")

    def plot(self, path: str | os.PathLike[str], answer: Answer | None = None) -> Report:
        """Draw an answer, by default the last one, as PNG, SVG or PDF."""
        from abslogic.views import plots

        target, subject = as_path(path), self._about(answer, "plot")
        with self._clock, replacing(target) as draft:
            plots.save(subject, draft, by_suffix(target, plots.FORMATS, "a picture"))
        return Report(f"wrote {target}")
