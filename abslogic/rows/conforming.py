"""Reading a table's columns as a formula, or K, has typed them."""

from __future__ import annotations

from collections.abc import Mapping

from abslogic.formula import IT, Formula
from abslogic.formula.declarations import Domain
from abslogic.formula.values import NUMBER, YES_NO
from abslogic.logic.kinds import possible_kinds
from abslogic.logic.vocabulary import Vocabulary
from abslogic.rows.spelling import with_seconds
from abslogic.table.conforming import conform, readings
from abslogic.table.table import Table


def conform_to(table: Table, formula: Formula) -> Table:
    """The table with its columns read so that the formula fits, where they can be."""
    kinds = {}
    for atom in formula.atoms():
        if atom.name in table.schema:
            wanted, choices = possible_kinds(with_seconds(atom)), readings(table.schema[atom.name])
            if choices[0] not in wanted:
                kinds[atom.name] = next((kind for kind in choices if kind in wanted), choices[0])
    return conform(table, kinds)


def conform_to_declarations(table: Table, domains: Mapping[str, Domain]) -> Table:
    """The table with each column read as the type that is declared for it, where it can be."""
    kinds = {name: domains[name].kind for name in domains.keys() & table.schema.keys()}
    return conform(
        table, {n: kind for n, kind in kinds.items() if kind in readings(table.schema[n])}
    )


def conform_to_knowledge(table: Table, vocabulary: Vocabulary) -> Table:
    """The table with a 1/0 column as numbers, where K speaks of other numbers that could matter.

    They can where a cell is unknown, and where K speaks of individuals that are no rows.
    """
    counts = [
        name
        for name, kinds in vocabulary.kinds.items()
        if YES_NO not in kinds
        and NUMBER in kinds
        and getattr(table.schema.get(name), "is_numeric", False)
    ]
    of_others = {atom.name for atom in vocabulary.atoms() if atom.term != IT} if counts else ()
    return conform(table, {n: NUMBER for n in counts if n in of_others or table.schema[n].unknowns})
