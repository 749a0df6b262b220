"""The one adapter to z3. It speaks SMT-LIB, which is much quicker than building terms in Python.

The text holds only numbers and names of our own: `b7` for a variable and `x3` for an unknown.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction
from math import ceil, floor, lcm, prod
from typing import Any

import z3

from abslogic.deadline import Deadline
from abslogic.errors import LimitError
from abslogic.formula.arithmetic import reduced
from abslogic.formula.relations import Rational
from abslogic.logic.arithmetic import Arithmetic, Condition, Point, SumBound
from abslogic.logic.solver import Clause

_POLL_SECONDS = 0.05


def number(value: Rational) -> str:
    """Spell a number in SMT-LIB."""
    size = f"{abs(value.numerator)}"
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator})"
    return f"(- {size})" if value < 0 else size


def _literal(literal: int) -> str:
    return f"b{literal}" if literal > 0 else f"(not b{-literal})"


def _asserted(condition: Condition) -> str:
    """Spell a condition with whole factors, so that one on integers stays so."""
    terms, operator, value = condition
    scale = lcm(value.denominator, *[weight.denominator for _, weight in terms])
    total = " ".join(f"(* {number(weight * scale)} x{unknown})" for unknown, weight in terms)
    return f"(assert ({'distinct' if operator == '!=' else operator} (+ 0 {total}) {number(value * scale)}))"


class Z3:
    """An incremental z3 with the clauses of a solver, and the meanings of their variables."""

    def __init__(self, deadline: Deadline, arithmetic: Arithmetic) -> None:
        self._deadline, self._arithmetic = deadline, arithmetic
        self._context = z3.Context()
        self._variables: set[int] = set()
        self._proxies: set[int] = set()
        self._wholes: list[int] = []  # for each unknown, as `Arithmetic.whole` gave it
        self._integers: set[int] = set()  # the unknowns that are whole in every model
        self._clauses = self._bounds = self._distinct = 0  # how many it has taken in
        self._run("(set-option :produce-unsat-cores true)")

    def is_outdated(self) -> bool:
        """Whether an unknown has since been said to be whole, which changes its sort."""
        return any(w != self._arithmetic.whole(u) for u, w in enumerate(self._wholes))

    def catch_up(self, clauses: Sequence[Clause], is_forced: Callable[[int], bool]) -> None:
        """Take in the new clauses and meanings."""
        arithmetic, lines = self._arithmetic, []
        new_unknowns = range(len(self._wholes), len(arithmetic.unknowns))
        self._wholes += map(arithmetic.whole, new_unknowns)
        # A literal that counts as 1 or 0 may be a bound on any attribute, so those come first.
        for unknown in sorted(new_unknowns, key=lambda u: isinstance(arithmetic.unknowns[u], int)):
            lines += self._unknown(unknown, is_forced)
        for bound in arithmetic.bounds[self._bounds :]:
            if bound.variable in self._variables:  # it was a plain variable until now
                lines += (
                    f"(assert (= b{bound.variable} {self._bound(bound, 'x')}))",
                    *self._rounded(bound),
                )
        for variable, unknowns in arithmetic.distinct[self._distinct :]:
            differ = f"(distinct {' '.join(f'x{unknown}' for unknown in unknowns)})"
            lines += *self._declared([variable]), f"(assert (= b{variable} {differ}))"
        new = [clause for clause in clauses[self._clauses :] if not self._is_chain(clause)]
        lines += self._declared(literal for clause in new for literal in clause)
        lines += [f"(assert (or false {' '.join(map(_literal, clause))}))" for clause in new]
        self._clauses, self._bounds = len(clauses), len(arithmetic.bounds)
        self._distinct = len(arithmetic.distinct)
        self._run("".join(lines))

    def _is_chain(self, clause: Clause) -> bool:
        """Whether it says that a sum below one bound is below a higher one, which z3 knows."""
        if len(clause) != 2:
            return False
        low, high = (
            self._arithmetic.bound_of.get(-clause[0]),
            self._arithmetic.bound_of.get(clause[1]),
        )
        return bool(low and high and low.sum_index == high.sum_index and low[2:] <= high[2:])

    def _unknown(self, unknown: int, is_forced: Callable[[int], bool]) -> list[str]:
        source, whole = self._arithmetic.unknowns[unknown], self._arithmetic.whole(unknown)
        name = f"x{unknown}"
        if isinstance(source, int):
            self._integers.add(unknown)
            return [
                *self._declared([source]),
                f"(define-fun {name} () Int (ite {_literal(source)} 1 0))",
            ]
        if not whole:
            return [f"(declare-const {name} Real)"]
        if is_forced(whole):
            self._integers.add(unknown)
            return [f"(declare-const {name} Int)", *self._declared([whole]), f"(assert b{whole})"]
        return [
            f"(declare-const {name} Real)(declare-const n{unknown} Int)",
            *self._declared([whole]),
            f"(assert (ite b{whole} (= {name} n{unknown}) (< n{unknown} {name} (+ n{unknown} 1))))",
        ]

    def _declared(self, literals: Iterable[int]) -> list[str]:
        """Declare the new variables. One for a bound is that bound, and so costs nothing if unused."""
        lines = []
        for variable in sorted(set(map(abs, literals)) - self._variables):
            self._variables.add(variable)
            if bound := self._arithmetic.bound_of.get(variable):
                lines.append(f"(define-fun b{variable} () Bool {self._bound(bound, 'x')})")
                lines += self._rounded(bound)
            else:
                lines.append(f"(declare-const b{variable} Bool)")
        return lines

    def _bound(self, bound: SumBound, prefix: str) -> str:
        """Spell a bound on the unknowns (`x`), or on their whole parts (`n`)."""
        terms, value = self._arithmetic.sums[bound.sum_index], bound.value
        names = [f"{'x' if unknown in self._integers else prefix}{unknown}" for unknown, _ in terms]
        summands = [n if w == 1 else f"(* {number(w)} {n})" for n, (_, w) in zip(names, terms)]
        total = f"(+ {' '.join(summands)})" if summands[1:] else summands[0]
        if prefix == "n" or all(unknown in self._integers for unknown, _ in terms):
            return f"(<= {total} {number(floor(value) if bound.inclusive else ceil(value) - 1)})"
        return f"({'<=' if bound.inclusive else '<'} {total} {number(value)})"

    def _rounded(self, bound: SumBound) -> list[str]:
        """Repeat a bound on integers, where it may be on them. z3 could else branch for ever."""
        unknowns = [unknown for unknown, _ in self._arithmetic.sums[bound.sum_index]]
        wholes = [self._wholes[unknown] for unknown in unknowns if unknown not in self._integers]
        if not wholes or not all(wholes):
            return []
        all_whole = f"(and true {' '.join(map(_literal, wholes))})"
        return [f"(assert (=> {all_whole} (= b{bound.variable} {self._bound(bound, 'n')})))"]

    def solve(
        self, assumptions: Sequence[int], conditions: Sequence[Condition] = ()
    ) -> Point | None:
        """Find values for the unknowns with which the clauses, literals and conditions hold."""
        lines = self._declared(assumptions)
        for literal in set(assumptions) - self._proxies:  # a core can name only a plain variable
            self._proxies.add(literal)
            lines.append(
                f"(declare-const a{literal} Bool)(assert (=> a{literal} {_literal(literal)}))"
            )
        self._run("".join([*lines, *["(push)"] * bool(conditions), *map(_asserted, conditions)]))
        try:
            if not self._check(f"(check-sat-assuming ({' '.join(f'a{x}' for x in assumptions)}))"):
                return None
            names = " ".join(f"x{unknown}" for unknown in range(len(self._wholes)))
            return [
                _evaluated(value) or 0 for _, value in _parsed(self._run(f"(get-value ({names}))"))
            ]
        finally:
            self._run("(pop)" * bool(conditions))

    def infimum(
        self, terms: Sequence[tuple[int, Rational]], assumptions: Sequence[int], start: Rational
    ) -> Rational | None:
        """Find the greatest lower bound of a sum that can be `start`. Give None if it has none."""
        scale = lcm(*[weight.denominator for _, weight in terms])
        total = " ".join(f"(* {number(weight * scale)} x{unknown})" for unknown, weight in terms)
        self._run("".join(self._declared(assumptions)))
        facts = [f"(assert {_literal(literal)})" for literal in assumptions]
        self._run(
            "".join(
                [
                    "(push)",
                    *facts,
                    _asserted(Condition(terms, "<=", start)),
                    f"(minimize (+ 0 {total}))",
                ]
            )
        )
        try:
            self._check("(check-sat)")
            reply = self._run("(get-objectives)")
        finally:
            self._run("(pop)")
        value = _evaluated(_parsed(reply)[1][-1])
        return None if value is None else reduced(Fraction(value) / scale)

    def core(self) -> list[int]:
        """After a solve that found nothing: assumptions that suffice for that."""
        return [int(literal) for literal in re.findall(r"-?[0-9]+", self._run("(get-unsat-core)"))]

    def _check(self, command: str) -> bool:
        """Search in a thread, so that this one can watch the time. z3's own timeout is global."""
        with ThreadPoolExecutor(1) as pool:
            search = pool.submit(self._run, command)
            try:
                while not wait([search], _POLL_SECONDS).done:
                    self._deadline.check()
            finally:
                while not search.done():
                    self._context.interrupt()
                    wait([search], _POLL_SECONDS)
        self._deadline.check()
        if (reply := search.result()) in ("sat", "unsat"):
            return reply == "sat"
        if re.search("interrupted|canceled", self._run("(get-info :reason-unknown)")):
            raise KeyboardInterrupt  # z3 takes Ctrl-C for itself while it searches
        raise LimitError("this arithmetic is too hard for the solver", hint="declare ranges")

    def _run(self, commands: str) -> str:
        return (
            str(z3.Z3_eval_smtlib2_string(self._context.ref(), commands)).strip()
            if commands
            else ""
        )


def _parsed(reply: str) -> Any:
    """Read a reply as nested lists of words."""
    stack: list[list[Any]] = [[]]
    for word in re.findall(r"[()]|[^\s()]+", reply):
        if word == "(":
            stack.append([])
        else:
            item = stack.pop() if word == ")" else word
            stack[-1].append(item)
    return stack[0][0]


def _evaluated(term: Any) -> Rational | None:
    """Work out a number such as `(- (/ 5.0 12.0))`. An infinitesimal is 0, and infinity is None."""
    if isinstance(term, str):
        return None if term == "oo" else 0 if term == "epsilon" else int(term.removesuffix(".0"))
    operands: list[Any] = list(map(_evaluated, term[1:]))
    if None in operands:
        return None
    if term[0] == "-":
        return operands[0] - operands[1] if operands[1:] else -operands[0]  # type: ignore[no-any-return]
    return reduced(
        Fraction(*operands)
        if term[0] == "/"
        else prod(operands)
        if term[0] == "*"
        else sum(operands)
    )
