"""State as the statements that rebuild it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from abslogic.data.examples import File, Selection, Sheet
from abslogic.data.loading import Options
from abslogic.data.table import Table
from abslogic.formula import And
from abslogic.formula.rewrite import attributes, literal
from abslogic.formula.values import quote, spell_name, spell_value
from abslogic.induction.theory import Theory
from abslogic.logic.components import components
from abslogic.logic.premise import Premise


def theory_statements(name: str, theory: Theory) -> list[str]:
    own = spell_name(name)
    default = "" if theory.default is None else f" default {spell_value(theory.default)}"
    lines = [f"theory {own} for {theory.target}{default}"]
    for rule in theory.rules:
        counts = "" if rule.covers is None else f" covers {rule.covers} wrong {rule.wrong}"
        lines.append(f"rule {own}: {rule}{counts}")
    return lines


def theory_as_abl(name: str, theory: Theory, premises: Sequence[Premise]) -> str:
    """With the part of K that its predictions can depend on."""
    own = [theory.column, *[name for rule in theory for name in attributes(rule.condition)]]
    linked = [attributes(premise.formula) for premise in premises]
    group = components([own, *linked])
    needed = [p for p, names in zip(premises, linked) if names and group[names[0]] == group[own[0]]]
    return "\n".join(
        [*[f"know {p.statement}" for p in needed], *theory_statements(name, theory), ""]
    )


def empty_table(table: Table) -> str:
    timed = f" time {spell_name(table.roles['time'])}" if table.roles else ""
    return f"table {spell_name(table.name)}{timed}{' cyclic' * table.cyclic}"


def selection(name: str, origin: Selection) -> str:
    where = "" if origin.where is None else f" where {origin.where}"
    clean = " without conflicts" * origin.without_conflicts
    return f"table {spell_name(name)} from {spell_name(origin.source)}{where}{clean}"


def load(name: str, file: File, folder: Path) -> str:
    """A file near the saved one is named relatively, so that the two can move together."""
    near = file.path.is_relative_to(Path(os.path.abspath(folder)).parent)
    path = Path(os.path.relpath(file.path, folder)) if near else file.path
    words = [
        "load",
        '"' + path.as_posix().replace("\\", "\\\\").replace('"', '\\"') + '"',
        "as",
        spell_name(name),
    ]
    for option, value in asdict(Options.of(dict(file.options))).items():
        spell = quote if option in ("missing", "separator", "decimal", "sheet") else spell_name
        if option == "missing" and value == ():
            value = [""]
        if value:
            texts = [] if value is True else [value] if isinstance(value, str) else value
            words += [option.replace("date_order", "dates"), ", ".join(map(spell, texts))]
    return " ".join(filter(None, words))


def examples(sheet: Sheet) -> list[str]:
    lines = []
    for label, cells in sheet.examples:
        row = And(*[literal(name, "=", cell) for name, cell in cells.items()])
        lines.append(f"example {row}" if label is None else f"example {spell_name(label)}: {row}")
    return lines
