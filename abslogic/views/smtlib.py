"""K in SMT-LIB 2.6.

A date is its number of days since 1970. If K names individuals or has quantifiers, attributes are
functions on the sort `Thing`, and otherwise they are constants.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from fractions import Fraction
from typing import assert_never

from abslogic.formula import nodes
from abslogic.formula.arithmetic import exact, is_equation, pairwise_unequal
from abslogic.formula.nodes import NAMED, QUANTIFIED, TRUE, Atom, Formula
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.relations import Rational, Summand
from abslogic.formula.values import DATE, TEXT, YES_NO, Value, boundary, is_day, value_text
from abslogic.logic.knowledge import Knowledge
from abslogic.syntax.names import Names

_CONNECTIVES = {
    nodes.Not: "not",
    nodes.And: "and",
    nodes.Or: "or",
    nodes.Xor: "xor",
    nodes.Implies: "=>",
    nodes.Iff: "=",
}
# Bars do not make these symbols ours. The last few are built into common solvers.
_RESERVED = re.compile(
    r"[@.].*|(?:str|re|fp|seq|set|bag)\..*|bv.*|[-+*/<>=!_]+|as|let|par|match|forall|exists|true|false"
    r"|not|and|or|xor|ite|distinct|div|mod|abs|to_real|to_int|is_int|divisible|select|store|concat"
    r"|rem|pi|euler|exp|sin|cos|tan|sqrt|min|max|member|subset|union|map|default|const|head|tail|nil"
    r"|insert|iff|implies|if|lambda|assert|echo|exit|pop|push|reset"
)


def as_smtlib(knowledge: Knowledge) -> str:
    """Write declarations, an assertion for each premise, and `(check-sat)`."""
    premises = knowledge.ledger.at()
    has_things = any(p.formula.traits & (NAMED | QUANTIFIED) for p in premises if not p.declaration)
    writer, assertions = _Writer(knowledge, has_things), []
    for name in knowledge.domains:
        writer.attribute(name)
    for premise in premises:
        knowledge.deadline.check()
        formula = premise.formula
        if premise.declaration and not has_things:
            formula = premise.declaration.domain.formula(premise.declaration.name)
        if formula is not TRUE or not premise.declaration:
            assertions.append((premise, trampoline(writer.formula(formula, {}))))
    lines = [
        "(set-logic ALL)",
        *["(declare-sort Thing 0)"] * has_things,
        *writer.declarations.values(),
    ]
    for premise, text in assertions:
        if premise.label is not None:
            text = f"(! {text} :named {writer.symbol(premise.serial, premise.label)})"
        lines.append(f"(assert {text})")
    return "\n".join([*lines, "(check-sat)", ""])


class _Writer:
    """Spells formulas, and collects the `declarations` that they need."""

    def __init__(self, knowledge: Knowledge, has_things: bool) -> None:
        self._domains, self._typing = knowledge.domains, knowledge.vocabulary.typing(TRUE)
        self._has_things, self._names = has_things, Names()
        self.declarations: dict[object, str] = {}

    def symbol(self, key: object, wanted: str) -> str:
        wanted = "".join(c if c.isprintable() and c not in "|\\" else "_" for c in wanted)
        if _RESERVED.fullmatch(wanted) or not wanted:
            wanted = f"the {wanted}"
        name = self._names.of(key, wanted)
        return name if re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name) else f"|{name}|"

    def _declared(self, key: object, wanted: str, arguments: str, sort: str) -> str:
        name = self.symbol(key, wanted)
        self.declarations.setdefault(key, f"(declare-fun {name} ({arguments}) {sort})")
        return name

    def _sort(self, name: str) -> str:
        kind, has_times = self._typing(name)
        if kind in (YES_NO, TEXT):
            return "Bool" if kind == YES_NO else "String"
        is_whole = name in self._domains and self._domains[name].is_whole
        return "Int" if is_whole or (kind == DATE and not has_times) else "Real"

    def attribute(self, name: str) -> str:
        return self._declared(name, name, "Thing" * self._has_things, self._sort(name))

    def _applied(self, atom: Atom, bound: dict[str, str]) -> str:
        """Spell an attribute of an individual. Every number is a Real."""
        if isinstance(atom, nodes.Missing):
            name, things = f"{atom.name} is missing", "Thing" * self._has_things
            text = self._declared(("missing", atom.name), name, things, "Bool")
        else:
            text = self.attribute(atom.name)
        if self._has_things:
            term = bound.get(atom.term) or self._declared(
                ("term", atom.term), atom.term, "", "Thing"
            )
            text = f"({text} {term})"
        if isinstance(atom, nodes.Day) and self._sort(atom.name) == "Real":
            return f"(to_real (to_int {text}))"
        is_int = self._sort(atom.name) == "Int" and not isinstance(atom, nodes.Missing)
        return f"(to_real {text})" if is_int else text

    def formula(self, formula: Formula, bound: dict[str, str]) -> Recursion[str]:
        node = nodes.as_node(formula)
        if isinstance(node, nodes.Truth):
            return value_text(node.value)
        if isinstance(node, Atom):
            return self._atom(node, self._applied(node, bound))
        if isinstance(node, nodes.Quantifier):
            variable = self.symbol(("variable", node.variable), f"?{node.variable}")
            body = yield self.formula(node.parts[0], bound | {node.variable: variable})
            word = "forall" if isinstance(node, nodes.Forall) else "exists"
            return f"({word} (({variable} Thing)) {body})"
        if isinstance(node, nodes.Relation):
            return (yield from self._relation(node, bound))
        if isinstance(node, nodes.At):
            raise TypeError("K holds no times")
        if not isinstance(node, nodes.Connective):
            assert_never(node)
        parts = yield from gather(self.formula(part, bound) for part in node.parts)
        return f"({_CONNECTIVES[type(node)]} {' '.join(parts)})"

    def _atom(self, atom: Atom, subject: str) -> str:
        if isinstance(atom, nodes.Predicate | nodes.Missing | nodes.Quantity):
            return subject
        if isinstance(atom, nodes.Whole):
            return "true" if self._sort(atom.name) == "Int" else f"(is_int {subject})"
        is_text = self._sort(atom.name) == "String"
        tests = [_test(subject, atom.operator, value, is_text) for value in atom.values]
        return _joined("or", tests)

    def _relation(self, node: nodes.Relation, bound: dict[str, str]) -> Recursion[str]:
        if isinstance(node, nodes.Distinct):
            if not is_equation(node) or len(node.parts) < 2:
                return (yield self.formula(pairwise_unequal(node), bound))  # type: ignore[no-any-return]
            parts = yield from gather(self.formula(part, bound) for part in node.parts)
            return f"(distinct {' '.join(parts)})"
        if isinstance(node, nodes.Count):
            sides = [Summand(1, part) for part in node.parts], [Summand(node.bound, TRUE)]
        else:
            sides = node.sides
        left, right = yield from gather(self._sum(side, bound) for side in sides)
        return _compared(left, node.operator, right)

    def _sum(self, summands: Sequence[Summand], bound: dict[str, str]) -> Recursion[str]:
        terms = []
        for weight, operand in summands:
            if isinstance(operand, date) or operand is TRUE:
                terms.append(_real(weight * (exact(operand) if isinstance(operand, date) else 1)))
                continue
            text = yield self.formula(operand, bound)
            text = text if isinstance(operand, nodes.Quantity) else f"(ite {text} 1.0 0.0)"
            terms.append(text if weight == 1 else f"(* {_real(weight)} {text})")
        return _joined("+", terms)


def _joined(operator: str, parts: list[str]) -> str:
    return f"({operator} {' '.join(parts)})" if parts[1:] else parts[0]


def _compared(left: str, operator: str, right: str) -> str:
    return f"({'distinct' if operator == '!=' else operator} {left} {right})"


def _test(subject: str, operator: str, value: Value, is_text: bool) -> str:
    if is_text or isinstance(value, str):
        return _compared(subject, operator, _string(value_text(value)))
    if not is_day(value):
        return _compared(subject, operator, _real(exact(value)))
    if operator in ("=", "!="):  # it is that whole day
        during = f"(and {_test(subject, '>=', value, False)} {_test(subject, '<=', value, False)})"
        return during if operator == "=" else f"(not {during})"
    midnight = _real(exact(boundary(operator, value)[0]))
    return _compared(subject, "<" if operator[0] == "<" else ">=", midnight)


def _real(number: Rational) -> str:
    size = abs(Fraction(number))
    text = f"{size}.0" if size.denominator == 1 else f"(/ {size.numerator}.0 {size.denominator}.0)"
    return f"(- {text})" if number < 0 else text


def _string(text: str) -> str:
    escaped = re.sub(r"[^ -\[\]-~]", lambda match: f"\\u{{{ord(match[0]):x}}}", text)
    return '"' + escaped.replace('"', '""') + '"'
