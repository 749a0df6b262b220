"""K in the formats of other provers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import assert_never

from abslogic.deadline import Deadline
from abslogic.errors import printable
from abslogic.formula import (
    IT,
    And,
    At,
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
from abslogic.formula.nodes import Relation, as_node
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.rewrite import map_atoms
from abslogic.formula.values import spell_name
from abslogic.logic.clauses import Encoder
from abslogic.logic.cnf import Cnf, Pattern, propositional
from abslogic.logic.monadic import ANYONE
from abslogic.logic.premise import Premise
from abslogic.syntax.names import Names

_JOINTS = {And: " & ", Or: " | ", Implies: " => ", Iff: " <=> ", Xor: " <~> "}


def as_dimacs(premises: Sequence[Premise], deadline: Deadline) -> str:
    """Write clauses with one model for each of K's, after comments that name the variables."""
    cnf = Cnf(premises, deadline)

    @cache
    def lines(pattern: Pattern) -> str:
        """Write the clauses as a format string, with a field for each variable."""
        return "".join(
            "".join([f"{'-' * (literal < 0)}{{{abs(literal)}}} " for literal in clause]) + "0\n"
            for clause in pattern.clauses
        )

    text, shown = [], []
    for names in _variable_names(cnf):
        deadline.check()
        text.append("".join([f"c {variable} {name}\n" for variable, name in names.items()]))
        if names and not cnf.exact:
            shown.append(f"c p show {' '.join(map(str, names))} 0\n")
    text.append(f"p cnf {cnf.size} {sum(len(copy.pattern.clauses) for copy in cnf.copies)}\n")
    text += shown  # tells a model counter which variables to count
    for copy in cnf.copies:
        deadline.check()
        text.append(lines(copy.pattern).format(*copy.variables))
    return "".join(text)


def _variable_names(cnf: Cnf) -> Iterator[dict[int, str]]:
    """Name the variables that each copy of a pattern brings in, but for those of witnesses."""

    @cache
    def spellings(pattern: Pattern) -> list[tuple[int, Atom, str, str]]:
        """Spell each atom's text before and after its term."""
        heads = {atom: spell_name(atom.name) for atom in pattern.atoms}
        return [
            (v, atom, heads[atom], str(atom.replace(term=IT)).removeprefix(heads[atom]))
            for atom, v in pattern.atoms.items()
        ]

    @cache
    def bracketed(term: str) -> str:
        return str(Predicate("p", term)).removeprefix("p")

    for pattern, individual, variables, first_new in cnf.copies:
        names = {}
        for index, atom, head, tail in spellings(pattern):
            term = individual if atom.term == ANYONE else atom.term
            if variables[index] >= first_new and not term.startswith(ANYONE):
                bare = term == IT and not tail
                name = printable(atom.name) if bare else head + bracketed(term) + tail
                names[variables[index]] = name
        yield names


def as_tptp(premises: Sequence[Premise], deadline: Deadline) -> str:
    """Write fof axioms. A comparison becomes a predicate, with axioms that tie it to others."""
    premises = propositional(premises, {}, deadline, "TPTP")
    encoder, symbols, labels = Encoder(deadline), Names(), Names()
    atoms = [atom for premise in premises for atom in premise.formula.atoms()]
    valued = {a: encoder.literal(a.replace(term=IT)) for a in atoms if not isinstance(a, Predicate)}
    tests = {literal: str(atom) for atom, literal in reversed(encoder.atoms.items())}
    # Provers take a predicate and a constant of one name for one symbol, of two types.
    symbols.of(("constant", IT), IT)
    predicates = {
        a: Predicate(symbols.of(a.name, _ascii(a.name)), a.term) for a in atoms if a not in valued
    }

    def flag(literal: int, term: str) -> Formula:
        wanted = tests.get(abs(literal), f"value axiom {abs(literal)}")
        atom = Predicate(symbols.of(abs(literal), _ascii(wanted)), term)
        return atom if literal > 0 else Not(atom)

    def flagged(atom: Atom) -> Formula:
        return flag(valued[atom], atom.term) if atom in valued else predicates[atom]

    for premise in premises:
        if premise.label is not None:
            labels.of(premise.serial, _ascii(premise.label))
    axioms = [
        (labels.of(premise.serial, f"axiom_{number}"), map_atoms(premise.formula, flagged))
        for number, premise in enumerate(premises, start=1)
    ]
    for number, clause in enumerate(encoder.definitions[1:], start=1):
        if 1 not in clause:  # the encoder's `true`
            flags = [flag(literal, "x") for literal in clause if literal != -1]
            name = f"values_{number}"
            axioms.append((labels.of(name, name), Forall("x", Or(*flags))))
    unary = {atom.name for _, formula in axioms for atom in formula.atoms() if atom.term != IT}
    return "".join(
        f"fof({_word(name)}, axiom, {trampoline(_fof(formula, {}, unary, symbols))}).\n"
        for name, formula in axioms
    )


def _ascii(name: str) -> str:
    """Spell the name in the characters that TPTP allows between quotes."""
    return re.sub(r"[^ -~]", lambda match: match[0].encode("unicode_escape").decode(), name) or " "


def _word(name: str) -> str:
    if re.fullmatch(r"[a-z][A-Za-z0-9_]*", name):
        return name
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _fof(
    formula: Formula, bound: dict[str, str], unary: set[str], symbols: Names
) -> Recursion[str]:
    """Spell a formula. `bound` renames variables, and `unary` are the predicates with a term."""
    formula = as_node(formula)
    if isinstance(formula, Truth):
        return "$true" if formula.value else "$false"
    if isinstance(formula, Atom):
        if formula.name not in unary:
            return _word(formula.name)
        term = formula.term
        argument = bound.get(term) or _word(symbols.of(("constant", term), _ascii(term)))
        return f"{_word(formula.name)}({argument})"
    if isinstance(formula, Quantifier):
        variable = bound.get(formula.variable, f"X{len(bound) + 1}")
        body = yield _fof(formula.parts[0], bound | {formula.variable: variable}, unary, symbols)
        return f"{'!' if isinstance(formula, Forall) else '?'} [{variable}] : {body}"
    if isinstance(formula, Not):
        return f"~ {(yield _fof(formula.parts[0], bound, unary, symbols))}"
    if isinstance(formula, At | Relation):
        raise TypeError("K holds no times, and relations are spelt out")
    if not isinstance(formula, And | Or | Implies | Iff | Xor):
        assert_never(formula)
    parts = formula.parts
    if isinstance(formula, Xor):  # TPTP's is binary
        parts = Xor(*parts[: len(parts) // 2]), Xor(*parts[len(parts) // 2 :])
    texts = yield from gather(_fof(part, bound, unary, symbols) for part in parts)
    return f"({_JOINTS[type(formula)].join(texts)})"
