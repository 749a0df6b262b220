"""Statements that write files for other programs."""

from __future__ import annotations

import os

from abslogic.answer import Report
from abslogic.engine.files import as_path, by_suffix, write_text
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
