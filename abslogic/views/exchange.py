"""K in the formats of other provers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from abslogic.clock import Clock
from abslogic.errors import printable
from abslogic.formula import (
    IT,
    And,
    Atom,
    Forall,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Predicate,
    Quantifier,
    Truth,
    Xor,
)
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import map_atoms
from abslogic.logic.clauses import Encoder
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner

_JOINTS = {And: " & ", Or: " | ", Implies: " => ", Iff: " <=> ", Xor: " <~> "}


def _atom_names(encoder: Encoder) -> dict[int, str]:
    names: dict[int, str] = {}
    for atom, literal in encoder.atoms.items():
        if isinstance(atom, Atom) and literal > 0 and not atom.term.startswith("\0"):
            plain = isinstance(atom, Predicate) and atom.term == IT
            names.setdefault(literal, atom.name if plain else str(atom))
    return names


def as_dimacs(premises: Sequence[Premise], clock: Clock) -> str:
    """Clauses whose models, cut down to the named variables, are K's."""
    reasoner = Reasoner(clock, premises)
    encoder = reasoner.encoder
    encoder.instantiate()
    clauses = [clause for own in reasoner.clauses.values() for clause in own]
    # Variable 1 is the encoder's `true`, which the file can do without.
    clauses = [c for c in (*clauses, *encoder.definitions) if 1 not in c]
    lines = [f"c {v - 1} {printable(name)}" for v, name in sorted(_atom_names(encoder).items())]
    lines.append(f"p cnf {encoder.size - 1} {len(clauses)}")
    for clause in clauses:
        shifted = [
            literal - 1 if literal > 0 else literal + 1 for literal in clause if literal != -1
        ]
        lines.append(" ".join(map(str, [*shifted, 0])))
    return "\n".join(lines) + "\n"


def as_tptp(premises: Sequence[Premise], clock: Clock) -> str:
    """fof axioms. A comparison becomes a predicate, with axioms for how it relates to the others."""
    encoder = Encoder(clock)
    atoms = [atom for premise in premises for atom in premise.formula.atoms()]
    valued = {a: encoder.literal(a.replace(term=IT)) for a in atoms if a.traits & VALUED}
    names = _atom_names(encoder)

    def flag(literal: int, term: str) -> Formula:
        atom = Predicate(names.get(abs(literal), f"value axiom {abs(literal)}"), term)
        return atom if literal > 0 else Not(atom)

    def flagged(formula: Formula) -> Formula:
        return map_atoms(formula, lambda a: flag(valued[a], a.term) if a in valued else a)

    axioms = [
        (premise.label or f"axiom_{number}", flagged(premise.formula))
        for number, premise in enumerate(premises, start=1)
    ]
    for number, clause in enumerate(encoder.definitions[1:], start=1):
        if 1 not in clause:  # the encoder's `true`
            flags = [flag(literal, "x") for literal in clause if literal != -1]
            axioms.append((f"values_{number}", Forall("x", Or(*flags))))
    unary = {atom.name for _, formula in axioms for atom in formula.atoms() if atom.term != IT}
    return "".join(
        f"fof({_word(name)}, axiom, {_fof(formula, {}, unary)}).\n" for name, formula in axioms
    )


def _word(name: str) -> str:
    if re.fullmatch(r"[a-z][A-Za-z0-9_]*", name):
        return name
    ascii_only = name.encode("unicode_escape").decode() or " "  # all that TPTP allows in quotes
    return "'" + ascii_only.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _fof(formula: Formula, bound: dict[str, str], unary: set[str]) -> str:
    if isinstance(formula, Truth):
        return "$true" if formula.value else "$false"
    if isinstance(formula, Atom):
        argument = bound.get(formula.term) or _word(formula.term)
        return (
            f"{_word(formula.name)}({argument})" if formula.name in unary else _word(formula.name)
        )
    if isinstance(formula, Quantifier):
        variable = bound.get(formula.variable, f"X{len(bound) + 1}")
        body = _fof(formula.parts[0], bound | {formula.variable: variable}, unary)
        return f"{'!' if isinstance(formula, Forall) else '?'} [{variable}] : {body}"
    if isinstance(formula, Not):
        return f"~ {_fof(formula.parts[0], bound, unary)}"
    parts = formula.parts
    if isinstance(formula, Xor):  # TPTP's is binary
        parts = Xor(*parts[: len(parts) // 2]), Xor(*parts[len(parts) // 2 :])
    return f"({_JOINTS[type(formula)].join([_fof(part, bound, unary) for part in parts])})"
