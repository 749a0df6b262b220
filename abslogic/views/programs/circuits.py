"""Formulas as circuits: Boolean tests on a row's cells, in which equal parts are shared.

A circuit is a formula of `And`, `Or` and `Not` over comparisons, read with two truth values: a
comparison holds if the cell is known and passes it. So `Not(x > 1)` holds of an unknown cell, and
`x <= 1` does not. A yes/no cell is 1 or 0. A date is an instant, tested only by `<` and `>=`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple, assert_never

from abslogic.errors import Error, LimitError
from abslogic.formula import (
    FALSE,
    TRUE,
    And,
    Atom,
    Comparison,
    Formula,
    Iff,
    Implies,
    Missing,
    Not,
    Or,
    Predicate,
    Quantity,
    Truth,
    Whole,
    Xor,
)
from abslogic.formula.arithmetic import relations
from abslogic.formula.expansion import without_relations
from abslogic.formula.nodes import Leaf, Node, as_node
from abslogic.formula.recursion import Recursion, fold, gather, trampoline
from abslogic.formula.rewrite import conjoin, disjoin, folded, negate
from abslogic.formula.values import (
    DATE,
    NUMBER,
    OPERATORS,
    OPPOSITE,
    TEXT,
    YES_NO,
    boundary,
    kind_of,
    value_text,
)
from abslogic.logic.kinds import values_of
from abslogic.logic.reasoner import Reasoner
from abslogic.rows.background import Background
from abslogic.rows.spelling import respell
from abslogic.table.schema import Schema

_ANY_TEST = {
    YES_NO: Comparison("", "=", 1),
    NUMBER: Comparison("", "<", 0),
    DATE: Comparison("", "<", datetime(2000, 1, 1)),
    TEXT: Comparison("", "=", "x"),
}
_MAX_SPLITS = 2000
_MAX_NESTING = 8  # SQLite's parser has a small stack


class Circuits:
    """Builds the circuit that holds of just the rows that entail a formula.

    `kinds` gives the type of each column that was met. The `hidden` column counts as unknown.
    """

    def __init__(self, background: Background, columns: Schema, hidden: str) -> None:
        self.kinds: dict[str, str] = {}
        self._background, self._columns, self._hidden = background, columns, hidden
        self._definitions: dict[str, Formula] = {}
        self._circuits: dict[tuple[Formula, bool], Formula] = {}
        self._tests: dict[tuple[Formula, bool], dict[Comparison, None]] = {}
        self._splits = 0
        self._declarations = {
            premise.declaration.name: Reasoner(background.deadline, [premise])
            for premise in background.premises
            if premise.declaration and premise.formula is not TRUE
        }

    def unfold(self, formula: Formula) -> Formula:
        """Rewrite the formula over comparisons of columns, with K's definitions written out."""
        formula = without_relations(respell(formula, self._columns), self._background.deadline)
        for part in *relations(formula), *[a for a in formula.atoms() if isinstance(a, Whole)]:
            raise Error(
                f"a program's arithmetic is not exact, so it cannot test: {part}",
                hint="export to .abl, which keeps it",
            )
        return _rewrite(formula, self._unfold_atom, {})

    def _unfold_atom(self, atom: Atom) -> Formula:
        name = atom.name
        if isinstance(atom, Missing):
            return atom
        if name in self._background.definitions:
            if name not in self._definitions:
                self._definitions[name] = self.unfold(self._background.body(name))
            return self._definitions[name]
        if isinstance(atom, Predicate):
            self.kinds[name] = YES_NO
            return Comparison(name, "=", 1)
        if isinstance(atom, Whole | Quantity):
            raise TypeError(f"{atom} was not refused")
        for kind in map(kind_of, values_of(atom)):
            if self.kinds.setdefault(name, kind) != kind:
                self.kinds[name] = TEXT
        return disjoin(_comparison(name, atom.operator, value) for value in values_of(atom))

    def entailed(self, formula: Formula, positive: bool = True) -> Formula:
        """Build the circuit for an unfolded formula, or for its negation."""
        return trampoline(self._entailed(formula, positive))

    def _entailed(self, formula: Formula, positive: bool) -> Recursion[Formula]:
        if (formula, positive) not in self._circuits:
            self._background.deadline.check()
            self._circuits[formula, positive] = yield self._build(as_node(formula), positive)
        return self._circuits[formula, positive]

    def _build(self, formula: Node, positive: bool) -> Recursion[Formula]:
        if isinstance(formula, Truth):
            return Truth(formula.value == positive)
        if isinstance(formula, Comparison):
            if not self._is_declared_possible([_signed(formula, not positive)]):
                return TRUE
            return FALSE if formula.name == self._hidden else _signed(formula, positive)
        if isinstance(formula, Missing):
            return invert(self._known(formula.name)) if positive else self._known(formula.name)
        if isinstance(formula, Leaf):
            raise TypeError(f"{formula} is not unfolded")
        if not isinstance(formula, Not | And | Or | Implies | Iff | Xor):
            assert_never(formula)
        is_parity = isinstance(formula, Iff | Xor)
        parts = (self._entailed(part, sign) for _, part, sign in _signed_parts(formula, positive))
        if isinstance(formula, Not) or (not is_parity and isinstance(formula, And) == positive):
            return conjoin((yield from gather(parts)))
        if (name := self._contested(formula, positive)) is not None:
            return (yield from self._split(formula, positive, name))
        if not is_parity:
            return disjoin((yield from gather(parts)))
        half, differ = len(formula.parts) // 2, positive == isinstance(formula, Xor)
        left, right = Xor(*formula.parts[:half]), Xor(*formula.parts[half:])
        if_left = [(yield self._entailed(left, True)), (yield self._entailed(right, not differ))]
        if_not = [(yield self._entailed(left, False)), (yield self._entailed(right, differ))]
        return disjoin([conjoin(if_left), conjoin(if_not)])

    def _known(self, name: str) -> Formula:
        """Build the circuit for a cell being there: it passes some test, or else its opposite."""
        if name in self._background.definitions:
            return FALSE
        kind = self._columns[name].kind if name in self._columns else self.kinds.get(name, TEXT)
        test = _ANY_TEST[self.kinds.setdefault(name, kind)].replace(name=name)
        return test | _signed(test, False)

    def _is_declared_possible(self, tests: Sequence[Comparison]) -> bool:
        """Whether a cell that keeps to its declaration can pass all these tests on its column."""
        name = tests[0].name
        if name not in self._declarations:
            return True
        return self._declarations[name].possible(And(*tests))

    def _outcomes(self, tests: Sequence[Comparison]) -> Iterator[dict[Comparison, bool]]:
        for outcome in _outcomes(tests):
            if self._is_declared_possible([_signed(*result) for result in outcome.items()]):
                yield outcome

    def _tests_in(self, formula: Formula, positive: bool) -> Recursion[dict[Comparison, None]]:
        """Collect the formula's comparisons, once negation is pushed inward."""
        if isinstance(formula, Comparison):
            return {_signed(formula, positive): None}
        if (formula, positive) not in self._tests:
            parts = _signed_parts(formula, positive)
            below = yield from gather(self._tests_in(part, sign) for _, part, sign in parts)
            self._tests[formula, positive] = {test: None for tests in below for test in tests}
        return self._tests[formula, positive]

    def _contested(self, formula: Formula, positive: bool) -> str | None:
        """Find a column by which the formula may hold though no one part does, as `a | ~a` holds.

        That takes a column in several parts, with no value that fails all the tests on it.
        """
        parts: dict[str, set[int]] = {}
        tests: dict[str, dict[Comparison, None]] = {}
        for place, part, sign in _signed_parts(formula, positive):
            for test in trampoline(self._tests_in(part, sign)):
                parts.setdefault(test.name, set()).add(place)
                tests.setdefault(test.name, {})[test] = None
        for name, on_column in tests.items():
            if len(parts[name]) > 1 and all(
                any(o.values()) for o in self._outcomes(list(on_column))
            ):
                return name
        return None

    def _split(self, formula: Formula, positive: bool, name: str) -> Recursion[Formula]:
        """Apply Shannon's expansion: it holds for the cell's value, or else for every value."""
        self._splits += 1
        if self._splits > _MAX_SPLITS:
            raise LimitError(
                "these rules test the same columns in too many ways to be written as a program",
                hint="simplify the rules and their definitions, or export to .abl",
            )
        tests = [a for a in formula.atoms() if isinstance(a, Comparison) and a.name == name]
        known, every = [], []
        for outcome in self._outcomes(tests):
            settled: dict[Formula, Formula] = {t: Truth(holds) for t, holds in outcome.items()}
            rest = yield self._entailed(_rewrite(formula, lambda atom: atom, settled), positive)
            passed = [_signed(test, holds) for test, holds in outcome.items()]
            telling = [test for test in passed if test.operator == "="] or passed
            known.append(conjoin([*map(self.entailed, telling), rest]))
            every.append(rest)
        return disjoin([*known, conjoin(every)])


def _signed(test: Comparison, positive: bool) -> Comparison:
    return test if positive else Comparison(test.name, OPPOSITE[test.operator], test.value)


def _signed_parts(formula: Formula, positive: bool) -> list[tuple[int, Formula, bool]]:
    """List each part with its place, and with each sign under which it counts."""
    parts = enumerate(formula.parts)
    if isinstance(formula, Iff | Xor):
        return [(at, part, sign) for at, part in parts for sign in (True, False)]
    flips_first = isinstance(formula, Not | Implies)
    return [(at, part, positive != (flips_first and not at)) for at, part in parts]


def _outcomes(tests: Sequence[Comparison]) -> Iterator[dict[Comparison, bool]]:
    """Yield each way in which a known cell can pass and fail some tests on its column."""
    keys: list[Any] = [test.value for test in tests]
    if len(set(map(kind_of, keys))) > 1:
        keys = list(map(value_text, keys))
    # The values get the odd places, and the stretches around them the even ones.
    places = {key: 2 * rank + 1 for rank, key in enumerate(sorted(set(keys)))}
    for truths in dict.fromkeys(
        tuple(OPERATORS[test.operator](place, places[key]) for test, key in zip(tests, keys))
        for place in range(2 * len(places) + 1)
    ):
        yield dict(zip(tests, truths))


def _comparison(name: str, operator: str, value: Any) -> Formula:
    """Make a comparison, with a date as instants: one with no time is that whole day."""
    if not isinstance(value, date):
        return Comparison(name, operator, value)
    if operator in ("=", "!="):
        during = _comparison(name, ">=", value) & _comparison(name, "<=", value)
        return during if operator == "=" else Not(during)
    instant, is_after = boundary(operator, value)
    if is_after and instant < datetime.max:
        instant, is_after = instant + timedelta(microseconds=1), False
    later = Comparison(name, ">" if is_after else ">=", instant)
    return later if operator in (">", ">=") else negate(later)


def _rewrite(
    formula: Formula, replace: Callable[[Atom], Formula], done: dict[Formula, Formula]
) -> Formula:
    """Replace atoms, and drop repeated operands, which nested definitions would multiply."""

    def leaf(node: Formula) -> Formula | None:
        if isinstance(node, Atom):
            return _without_repeats(replace(node))
        return None if node.parts else node

    return fold(formula, lambda node, parts: _without_repeats(folded(node, parts)), leaf, done)


def _without_repeats(chain: Formula) -> Formula:
    if isinstance(chain, Xor):
        return Xor(*[part for part, times in Counter(chain.parts).items() if times % 2])
    return type(chain)(*dict.fromkeys(chain.parts)) if isinstance(chain, And | Or) else chain


def invert(circuit: Formula) -> Formula:
    """Negate a circuit. Unlike `negate`, it leaves a comparison's operator alone."""
    return Not(circuit) if isinstance(circuit, Comparison) else negate(circuit)


class Syntax(NamedTuple):
    """How a language spells circuits. `name` and `negation` are format strings."""

    false: str
    true: str
    disjunction: str
    conjunction: str
    negation: str
    name: str
    test: Callable[[Comparison], str]


class Listing:
    """The `texts` of some circuits, in which a part that is used twice is written once and named.

    Each of the `stages` maps numbers to such parts, and refers only to earlier stages.
    """

    def __init__(self, circuits: Sequence[Formula], syntax: Syntax) -> None:
        self.stages: list[dict[int, str]] = []
        self._syntax, self._count = syntax, 0
        self._uses = Counter[Formula]()
        waiting = list(circuits)
        while waiting:
            node = waiting.pop()
            self._uses[node] += 1
            if self._uses[node] == 1 or isinstance(node, Not):
                waiting += node.parts
        self._named: dict[Formula, tuple[str, int, int]] = {}
        self.texts = [trampoline(self._spell(circuit))[0] for circuit in circuits]

    def _spell(self, node: Formula) -> Recursion[tuple[str, int, int]]:
        """Return a node's text, the number of stages that this needs, and how deeply it nests."""
        syntax = self._syntax
        if isinstance(node, Comparison):
            return syntax.test(node), 0, 0
        if isinstance(node, Truth):
            return syntax.true if node.value else syntax.false, 0, 0
        if node in self._named:
            return self._named[node]
        texts, stages, depths = zip(*(yield from gather(map(self._spell, node.parts))))
        stage, depth = max(stages), max(depths) + 1
        if isinstance(node, Not):
            return syntax.negation.format(*texts), stage, depth
        joint = syntax.conjunction if isinstance(node, And) else syntax.disjunction
        text = f"({joint.join(texts)})"
        if self._uses[node] == 1 and depth < _MAX_NESTING:
            return text, stage, depth
        if stage == len(self.stages):
            self.stages.append({})
        self._count += 1
        self.stages[stage][self._count] = text
        self._named[node] = syntax.name.format(self._count), stage + 1, 0
        return self._named[node]
