"""A theory as a program that predicts as it does: JSON, SQL and Prolog."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from itertools import combinations, groupby
from typing import Any, NamedTuple

from abslogic.answer import plain
from abslogic.argumentation.framework import Framework
from abslogic.argumentation.specificity import Generalities
from abslogic.data.background import Background
from abslogic.data.columns import Column, YesNoColumn
from abslogic.errors import Error
from abslogic.formula import TRUE, And, Atom, Formula, Iff, Membership, Not, Predicate, Xor
from abslogic.formula.rewrite import attributes, conjoin, disjoin, map_atoms, negate
from abslogic.formula.rules import Literal
from abslogic.formula.values import value_text
from abslogic.induction.theory import Theory
from abslogic.logic.monadic import operands

# A condition over the atoms ci (body i is true) and fi (it is false), and the value that it gives.
Decision = tuple[Formula, Any]


def as_json(name: str, theory: Theory) -> str:
    rules = [rule.to_dict() | {"confidence": rule.confidence} for rule in theory]
    content = {
        "name": name,
        "target": str(theory.target),
        "default": theory.default,
        "rules": rules,
    }
    return json.dumps(plain(content), ensure_ascii=False, indent=2) + "\n"


class Program:
    """The rules' bodies over columns alone, and a list of decisions of which the first that holds counts."""

    def __init__(
        self, theory: Theory, background: Background, columns: Mapping[str, Column]
    ) -> None:
        self.theory, self.columns = theory, columns
        self.bodies = [_unfolded(rule.condition, background) for rule in theory]
        used = {theory.column, *attributes(And(*self.bodies))}
        for constraint in background.constraints:
            if not used.isdisjoint(background.unfold([constraint])[0]):
                raise Error(
                    f"the knowledge can settle cells that this theory tests: {constraint}",
                    hint="a program can hold only definitions (<->): forget the rest, or export to .abl",
                )
        self._framework = Framework(
            theory.rules, Generalities(background.premises, background.clock)
        )
        self.decisions = self._decisions()

    def _decisions(self) -> list[Decision]:
        theory, framework = self.theory, self._framework
        rules, values = theory.rules, theory.values

        @cache
        def undefeated(index: int, after_block: bool) -> Formula:
            children = framework.children(index, after_block)
            return conjoin(
                [Predicate(f"c{index}"), *[negate(undefeated(*child)) for child in children]]
            )

        def rank(index: int) -> tuple[float, float]:
            return -rules[index].confidence, -(rules[index].covers or 0)

        order = sorted(range(len(rules)), key=rank)
        tests: list[Callable[[int], Formula]] = [lambda index: undefeated(index, False)]
        if any(framework.blockers):  # then it can be that none is accepted
            tests.append(lambda index: Predicate(f"c{index}"))
        found: list[Decision] = []
        for test in tests:
            for _, group in groupby(order, rank):
                by_value: dict[Any, list[Formula]] = {}
                for index in group:
                    by_value.setdefault(values[index], []).append(test(index))
                claims = {value: disjoin(own) for value, own in by_value.items()}
                found += [
                    (conjoin(pair), theory.default) for pair in combinations(claims.values(), 2)
                ]
                found += [(claim, value) for value, claim in claims.items()]
        if theory.default is None and theory.is_binary:
            found.append((conjoin(Predicate(f"f{index}") for index in range(len(rules))), False))
        return [*found, (TRUE, theory.default)]

    def cell_test(self, atom: Atom, positive: bool) -> tuple[str, list[Literal]]:
        """How a signed atom is tested on the cells as they are written: "any" or "all" of some literals."""
        if isinstance(atom, Membership):
            sign = "=" if positive else "!="
            return "any" if positive else "all", [Literal(atom.name, sign, v) for v in atom.values]
        test = Literal.of(atom if positive else Not(atom))
        assert test is not None
        column = self.columns.get(atom.name)
        if isinstance(test.value, bool) and isinstance(column, YesNoColumn):
            written = int(test.value) if column.is_numeric else column.words[test.value]
            if column.spelling.keys() & {"1", "y"} or len(str(written)) == 1:
                test = test._replace(value=written if written != "" else ["no", "yes"][test.value])
        return "all", [test]

    def spell(
        self, formula: Formula, positive: bool, syntax: _Syntax, atom: Callable[[Atom, bool], str]
    ) -> str:
        """With negation pushed inward, so that an unknown cell passes no test."""
        if isinstance(formula, Atom):
            return atom(formula, positive)
        if not formula.parts:
            return syntax.truth[(formula is TRUE) == positive]
        if isinstance(formula, Not):
            return self.spell(formula.parts[0], not positive, syntax, atom)
        if isinstance(formula, Iff | Xor):
            left, right = formula.parts[0], Xor(*formula.parts[1:])
            right = right if positive == isinstance(formula, Iff) else Not(right)
            return self.spell(left & right | ~left & ~right, True, syntax, atom)
        conjunctive = isinstance(formula, And) == positive
        return syntax.join(
            [self.spell(*part, syntax, atom) for part in operands(formula, positive, conjunctive)],
            conjunctive,
        )

    def body(self, index: int, positive: bool, syntax: _Syntax) -> str:
        def atom(own: Atom, sign: bool) -> str:
            how, tests = self.cell_test(own, sign)
            return syntax.join(list(map(syntax.test, tests)), how == "all")

        return self.spell(self.bodies[index], positive, syntax, atom)

    def flags(self) -> list[tuple[str, int, bool]]:
        """Each atom of the decisions, with its rule and whether it says that the body is true."""
        names = attributes(And(*[condition for condition, _ in self.decisions]))
        return sorted(
            ((name, int(name[1:]), name[0] == "c") for name in names),
            key=lambda f: (not f[2], f[1]),
        )


def _unfolded(formula: Formula, background: Background) -> Formula:
    defined = background.definitions
    return map_atoms(
        formula,
        lambda a: _unfolded(background.body(a.name), background) if a.name in defined else a,
    )


class _Syntax(NamedTuple):
    truth: tuple[str, str]
    joints: tuple[str, str]
    test: Callable[[Literal], str]

    def join(self, parts: Sequence[str], conjunctive: bool) -> str:
        return parts[0] if len(parts) == 1 else f"({self.joints[conjunctive].join(parts)})"


def _sql_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _sql_value(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, str | date):
        return "'" + str(value).replace("'", "''") + "'"
    return repr(value)


def as_sql(program: Program, table: str) -> str:
    """One query, which gives every row of the table with a column `prediction`."""

    def test(part: Literal) -> str:
        return (
            f"{_sql_name(part.column)} {part.operator.replace('!=', '<>')} {_sql_value(part.value)}"
        )

    syntax = _Syntax(("FALSE", "TRUE"), (" OR ", " AND "), test)
    bodies = {name: program.body(index, sign, syntax) for name, index, sign in program.flags()}

    def flag(atom: Atom, positive: bool) -> str:
        return bodies[atom.name] if positive else f"NOT COALESCE({bodies[atom.name]}, FALSE)"

    *cases, (_, otherwise) = program.decisions
    lines = [
        f"    WHEN {program.spell(c, True, syntax, flag)} THEN {_sql_value(v)}" for c, v in cases
    ]
    lines = lines or ["    WHEN FALSE THEN NULL"]
    ending = f"    ELSE {_sql_value(otherwise)}\n  END AS prediction\nFROM {_sql_name(table)};\n"
    return "\n".join(["SELECT *,", "  CASE", *lines, ending])


def _prolog_value(value: Any) -> str:
    if isinstance(value, str | date):
        text = value_text(value).replace("\\", "\\\\").replace("'", "\\'")
        return "'" + "".join(c if " " <= c <= "~" else f"\\x{ord(c):x}\\" for c in text) + "'"
    if isinstance(value, float):
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return value_text(value)


_PROLOG_HEAD = """\
% predict(+Case, -Value): Case is a list of Name=Value for the known cells, with text and dates as
% atoms. It fails where the theory does not decide.

cell(Case, Name, Test, Value) :-
    memberchk(Name=Cell, Case),
    (   number(Cell), number(Value)
    ->  (Cell < Value -> Order = (<) ; Cell > Value -> Order = (>) ; Order = (=))
    ;   compare(Order, Cell, Value)
    ),
    memberchk(Test-Order, [eq-(=), ne-(<), ne-(>), lt-(<), le-(<), le-(=), gt-(>), ge-(>), ge-(=)]).
"""


def as_prolog(program: Program) -> str:
    tests = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}

    def test(part: Literal) -> str:
        name, value = _prolog_value(part.column), _prolog_value(part.value)
        return f"cell(Case, {name}, {tests[part.operator]}, {value})"

    def flag(atom: Atom, positive: bool) -> str:
        return f"{atom.name}(Case)" if positive else f"\\+ {atom.name}(Case)"

    def clause(head: str, goal: str) -> str:
        return f"{head.replace('Case', 'Case' if '(Case' in goal else '_')} :- {goal}."

    syntax = _Syntax(("fail", "true"), (" ; ", ", "), test)
    lines = [
        clause(f"{name}(Case)", program.body(index, sign, syntax))
        for name, index, sign in program.flags()
    ]
    for condition, value in program.decisions:
        result = "fail" if value is None else f"Value = {_prolog_value(value)}"
        head = f"predict(Case, {'_' if value is None else 'Value'})"
        lines.append(clause(head, f"{program.spell(condition, True, syntax, flag)}, !, {result}"))
    return "\n".join([_PROLOG_HEAD, *lines, ""])
