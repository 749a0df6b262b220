"""Statements that write files for other programs."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, cast

from abslogic.answer import Answer, Report
from abslogic.engine.files import as_path, by_suffix, replacing, write_text
from abslogic.engine.scripts import DIMACS, TPTP
from abslogic.engine.state import State, reading
from abslogic.errors import DataError, counted


class Exports(State):
    def export(self, first: Any, path: str | os.PathLike[str] | None = None) -> Report:
        """`export(theory, path)` writes a theory. `export(path)` writes K or the arguments.

        The suffix chooses: `.abl`, `.json`, `.sql` or `.pl` for a theory; `.cnf` or `.p` for K;
        `.af` or `.apx` for arguments.
        """
        with self._clock:
            target = self._output(first if path is None else path)
            if path is not None:
                text, what = self._theory_text(first, target)
            elif target.suffix.lower() in (".af", ".i23", ".apx"):
                text, what = self._framework_text(target)
            else:
                text, what = self._knowledge_text(target)
            write_text(target, text)
        return Report(f"wrote {what} to {target}")

    def _output(self, path: str | os.PathLike[str]) -> Path:
        """The path to write, unless this engine has read that file."""
        target = as_path(path)
        if self.has_read(target):
            raise DataError(
                f"{target} was read into this state, and writing it would destroy it",
                hint="choose another name",
                about=Path,
            )
        return target

    @reading
    def has_read(self, path: str | os.PathLike[str]) -> bool:
        """Whether this engine has included or loaded the file, under any of its names."""
        file = as_path(path)
        sources = filter(os.path.exists, self._sources) if os.path.exists(file) else ()
        return any(os.path.samefile(source, file) for source in sources)

    def _theory_text(self, theory: Any, target: Path) -> tuple[str, str]:
        from abslogic.data.background import Background
        from abslogic.data.table import Table
        from abslogic.views import programs, statements

        chosen = self._theory(theory)
        name = theory if isinstance(theory, str) else target.stem
        table = Table("cases") if self._current is None else self._sheet().table

        def program() -> programs.Program:
            return programs.Program(
                chosen.for_columns(table.columns), Background(self._knowledge, table), table.columns
            )

        writers = {
            ".abl": lambda: statements.theory_as_abl(
                name, chosen, self._knowledge.ledger.at(), self._all_names()
            ),
            ".json": lambda: programs.as_json(name, chosen),
            ".sql": lambda: programs.as_sql(program(), table.name),
            ".pl": lambda: programs.as_prolog(program()),
        }
        return by_suffix(target, writers, "a theory")(), counted(len(chosen.rules), "rule")

    def _framework_text(self, target: Path) -> tuple[str, str]:
        from abslogic.argumentation.status import Debate
        from abslogic.views.argumentation import as_aspartix, as_iccma

        arguments = self._arguments.at()
        debate = Debate(arguments, self._framework(arguments))
        write = as_aspartix if target.suffix.lower() == ".apx" else as_iccma
        return write(debate), counted(len(arguments), "argument")

    def _knowledge_text(self, target: Path) -> tuple[str, str]:
        from abslogic.views.exchange import as_dimacs, as_tptp

        formats = dict.fromkeys(DIMACS, as_dimacs) | dict.fromkeys(TPTP, as_tptp)
        premises = self._knowledge.resolved().ledger.at()
        text = by_suffix(target, formats, "the knowledge")(premises, self._clock)
        return text, counted(len(premises), "formula")

    @reading
    def plot(self, path: str | os.PathLike[str], answer: Answer | None = None) -> Report:
        """Draw an answer, by default the last one, as PNG, SVG or PDF; a `status` also as DOT."""
        target, subject = self._output(path), self._about(answer, "plot")
        if subject.query == "status" and target.suffix.lower() in (".dot", ".gv"):
            from abslogic.views.argumentation import as_dot

            write_text(target, as_dot(cast(Any, subject)))
        else:
            from abslogic.views import plots

            with replacing(target) as draft:
                legible = plots.save(subject, draft, by_suffix(target, plots.FORMATS, "a picture"))
            if not legible:
                return Report(
                    f"wrote {target}", ("the font lacks some letters; an .svg shows them",)
                )
        return Report(f"wrote {target}")
