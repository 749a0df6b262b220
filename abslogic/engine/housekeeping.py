"""Statements that look at the state, or take a change back."""

from __future__ import annotations

from collections.abc import Mapping

from abslogic.answer import Answer, Report
from abslogic.engine.state import State, look_up, reading
from abslogic.errors import Error, counted
from abslogic.formula.values import Value, spell_name
from abslogic.logic.vocabulary import values_of
from abslogic.views import Explanation
from abslogic.views.layout import cut

SHOWN = 20


class Housekeeping(State):
    @reading
    def why(self, answer: Answer | None = None) -> Explanation:
        """Explain an answer, by default the last one."""
        return Explanation(self._about(answer, "why"))

    def undo(self) -> Report:
        """Take back the last statement that changed something."""
        with self._clock:
            if not self._history:
                raise Error("there is nothing to undo")
            self._restore(self._history.pop())
        return Report("undone")

    def help(self, word: str | None = None) -> Report:
        """List the statements, or describe one."""
        from abslogic.views.manual import help_text

        return Report(help_text(word))

    @reading
    def show(self, name: str | None = None) -> Report:
        """Summarise the state, or show a table, a theory or a labelled formula."""
        if name is None:
            return Report("\n".join(self._overview()) or "nothing yet: try help")
        labels = {label: premise.statement for label, premise in self._knowledge.labels.items()}
        labels |= {argument.label: str(argument) for argument in self._arguments.at()}
        look_up("table, theory or label", name, {**self._sheets, **self._theories, **labels})
        parts = [labels[name]] if name in labels else []
        if name in self._sheets:
            from abslogic.views.tables import preview

            parts.append(preview(self._sheets[name].table))
        if name in self._theories:
            parts.append(str(self._theories[name]))
        return Report("\n".join(parts))

    def _overview(self) -> list[str]:
        premises = self._knowledge.ledger.at()
        lines = cut([f"know {p.statement}" for p in premises[:SHOWN]], len(premises), "formula")
        arguments = self._arguments.at()
        lines += cut([f"argument {a}" for a in arguments[:SHOWN]], len(arguments), "argument")
        for name, sheet in self._sheets.items():
            shape = f"{counted(sheet.size, 'row')}, {counted(len(sheet.table.columns), 'column')}"
            lines.append(
                f"table {spell_name(name)}: {shape}{' (current)' * (name == self._current)}"
            )
        for name, theory in self._theories.items():
            size = counted(len(theory.rules), "rule")
            lines.append(f"theory {spell_name(name)} for {theory.target}: {size}")
        return lines

    @reading
    def names(self, kind: str) -> list[str]:
        """The names of the "tables", "theories", "arguments", "labels" or "attributes"."""
        columns = {} if self._current is None else self._sheet().table.columns
        known: dict[str, Mapping[str, object]] = {
            "tables": self._sheets,
            "theories": self._theories,
            "arguments": self._argument_keys,
            "labels": self._knowledge.labels,
            "attributes": dict.fromkeys([*columns, *self._knowledge.vocabulary.kinds]),
        }
        return list(look_up("kind of name", kind, known))

    @reading
    def values(self, attribute: str) -> list[Value]:
        """The texts that an attribute has in the current table, and its values in K."""
        column = None if self._current is None else self._sheet().table.columns.get(attribute)
        atoms = [atom for atom in self._knowledge.vocabulary.atoms() if atom.name == attribute]
        stated = [value for atom in atoms for value in values_of(atom)]
        return list(dict.fromkeys([*getattr(column, "values", ()), *stated]))
