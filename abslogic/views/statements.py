"""State as the statements that rebuild it.

Where a function takes the `names` of attributes, it quotes a value that is spelt like one.
"""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from dataclasses import asdict
from pathlib import Path

from abslogic.formula import And
from abslogic.formula.rewrite import attributes, literal, with_quotes
from abslogic.formula.rules import Rule
from abslogic.formula.values import quote, spell_name, spell_value
from abslogic.induction.scorecard import Scorecard, ScoredRule
from abslogic.induction.theory import Theory
from abslogic.io.options import Options
from abslogic.logic.components import components
from abslogic.logic.premise import Premise
from abslogic.rows.entry import File, Selection, TableEntry
from abslogic.table.table import Table

_QUOTED_OPTIONS = ("missing", "separator", "decimal", "sheet", "encoding")


def argument(label: str, rule: Rule, names: Container[str]) -> str:
    return f"argument {spell_name(label)}: {with_quotes(rule.formula, names)}"


def theory_statements(name: str, theory: Theory, names: Container[str]) -> list[str]:
    spelt = spell_name(name)
    default = "" if theory.default is None else f" default {spell_value(theory.default)}"
    lines = [f"theory {spelt} for {theory.target}{default}"]
    if isinstance(theory, Scorecard):
        scores = len(theory.scored)
        parts = theory.classes, theory.bases[:scores], theory.cutoffs[:scores]
        classes, bases, cutoffs = (", ".join(map(spell_value, part)) for part in parts)
        lines = [
            f"theory {spelt} for {theory.target} classes {classes} base {bases} cutoff {cutoffs}"
        ]
    elif theory.counts:
        classes, rows, uncovered = (", ".join(map(spell_value, part)) for part in theory.counts)
        lines[0] += f" classes {classes} counts {rows} uncovered {uncovered}"
    for rule in theory.rules:
        counts = "" if rule.covers is None else f" covers {rule.covers} wrong {rule.wrong}"
        if theory.counts and rule.counts:
            counts += f" counts {', '.join(map(spell_value, rule.counts))}"
        if isinstance(rule, ScoredRule):
            counts = f" points {rule.points} expected {spell_value(rule.expected)}{counts}"
        lines.append(f"rule {spelt}: {with_quotes(rule.formula, names)}{counts}")
    return lines


def theory_as_abl(
    name: str, theory: Theory, premises: Sequence[Premise], names: Container[str]
) -> str:
    """Write a theory with the part of K that its predictions can depend on."""
    tested = [theory.column, *[name for rule in theory for name in attributes(rule.condition)]]
    linked = [premise.attributes for premise in premises]
    group = components([tested, *linked])
    needed = [p for p, used in zip(premises, linked) if used and group[used[0]] == group[tested[0]]]
    lines = [premise.as_statement() for premise in needed] + theory_statements(name, theory, names)
    return "\n".join([*lines, ""])


def empty_table(table: Table) -> str:
    timed = f" time {spell_name(table.roles['time'])}" if table.roles else ""
    return f"table {spell_name(table.name)}{timed}{' cyclic' * table.cyclic}"


def selection(name: str, origin: Selection, names: Container[str]) -> str:
    where = "" if origin.where is None else f" where {with_quotes(origin.where, names)}"
    clean = {None: "", True: " with conflicts", False: " without conflicts"}[origin.conflicts]
    return f"table {spell_name(name)} from {spell_name(origin.source)}{where}{clean}"


def load(name: str, file: File, folder: Path) -> str:
    """Write a `load`. A file near `folder` is named relatively, so that they can move together."""
    path, home = file.path, Path(os.path.abspath(folder))
    if not path.is_relative_to(home):  # `..` leads out of the real folder, not out of a link to it
        path, home = Path(os.path.realpath(path.parent), path.name), home.resolve()
    path = Path(os.path.relpath(path, home)) if path.is_relative_to(home.parent) else file.path
    escaped = path.as_posix().replace("\\", "\\\\").replace('"', '\\"')
    words = [f'load "{escaped}" as {spell_name(name)}']
    for option, value in asdict(Options.of(dict(file.options))).items():
        spell = quote if option in _QUOTED_OPTIONS else spell_name
        if option == "missing" and value == ():
            value = [""]
        if option == "header" and value is not None:
            words += [option, ", ".join(map(str, value)) or "none"]
        elif isinstance(value, int) and not isinstance(value, bool):
            words += [option.replace("_", " "), str(value)]
        elif value:
            texts = [] if value is True else [value] if isinstance(value, str) else value
            words += [option.replace("date_order", "dates"), ", ".join(map(spell, texts))]
    return " ".join(filter(None, words))


def examples(entry: TableEntry) -> list[str]:
    lines = []
    for label, cells in entry.examples:
        row = And(*[literal(name, "=", cell) for name, cell in cells.items()])
        lines.append(f"example {row}" if label is None else f"example {spell_name(label)}: {row}")
    return lines
