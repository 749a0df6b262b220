"""The base of all formulas, with the connectives and quantifiers.

Nodes are immutable and interned, so equal formulas are the same object.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache, singledispatch
from html import escape
from typing import Any, ClassVar, NoReturn, Self
from weakref import ref

from abslogic.errors import Error, LimitError
lazy from abslogic.formula.nodes import Atom

IT = "it"
MAX_DEPTH = 1000
_DEEPEST_NESTED_PICKLE = 20

# The bits of `Formula.traits`.
QUANTIFIED, TIMED, VALUED, NAMED, QUOTED, RELATED = 1, 2, 4, 8, 16, 32


class _Entry(ref[Any]):
    """A weak reference to an interned node. A WeakValueDictionary is slower to look up in."""

    __slots__ = ("key", "table")
    key: tuple[Any, ...]
    table: dict[tuple[Any, ...], _Entry]


_interning = threading.RLock()
_assign = object.__setattr__


def _release(entry: _Entry, lock: Any = _interning) -> None:
    """Remove the entry of a node that has been collected."""
    with lock:  # a default outlives the module's names when Python exits
        if entry.table.get(entry.key) is entry:
            del entry.table[entry.key]


class Formula:
    """A formula. Compose with `&`, `|`, `^`, `~` and `>>`; `str()` gives text that parses back.

    Formulas are immutable, hashable and can be pickled. Equal ones are the same object. Make one
    with `abslogic.parse`, or with the classes in `abslogic.formula`, which raise `LimitError` past
    1,000 levels of nesting.

    Attributes:
        parts: The immediate subformulas.
        depth: How many levels of subformulas lie beneath it. An atom has 0.
        traits: Bits for what occurs anywhere in it, which spare most walks: a quantifier
            (`QUANTIFIED`), a time (`TIMED`), an atom with values (`VALUED`), a term other than
            `it` (`NAMED`), a value that was typed in quotes (`QUOTED`), or arithmetic or counting
            (`RELATED`).

    Example:
        >>> from abslogic import parse
        >>> rule = (parse("bird") & ~parse("penguin")) >> parse("flies")
        >>> rule, rule.parts, rule.depth
        (bird & ~penguin -> flies, (bird & ~penguin, flies), 3)
        >>> rule is parse("bird and not penguin => flies")
        True
    """

    __slots__ = ("__weakref__", "depth", "parts", "traits")
    _labels: ClassVar[tuple[str, ...]] = ()  # the fields that a node has beside its parts
    _interned: ClassVar[dict[tuple[Any, ...], _Entry]]

    parts: tuple[Formula, ...]
    depth: int
    traits: int

    def __init_subclass__(cls) -> None:
        # With a table for each class, most keys need no new tuple for the collector to visit.
        cls._interned = {}

    @classmethod
    def _make(
        cls, labels: tuple[Any, ...], parts: tuple[Formula, ...] = (), traits: int = 0
    ) -> Self:
        """Return the one node of this class with these labels and parts (hash consing)."""
        key, table = labels + parts, cls._interned
        entry = table.get(key)
        node: Self | None = None if entry is None else entry()
        if node is not None:
            return node
        depth = 0
        for part in parts:
            if not isinstance(part, Formula):
                raise Error(f"{part!r} is not a formula", hint="abslogic.parse reads text")
            traits |= part.traits
            if part.depth >= depth:
                depth = part.depth + 1
        if depth > MAX_DEPTH:
            raise LimitError(
                f"this formula nests more than {MAX_DEPTH:,} levels deep",
                hint="name its inner parts, as in: know part <-> (...)",
            )
        node = object.__new__(cls)
        _assign(node, "parts", parts)
        _assign(node, "depth", depth)
        _assign(node, "traits", traits)
        if labels:
            for name, label in zip(cls._labels, labels):
                _assign(node, name, label)
        entry = _Entry(node, _release)
        entry.key, entry.table = key, table
        with _interning:
            winner: Self | None = table.setdefault(
                key, entry
            )()  # another thread may have been first
            if winner is None:
                table[key] = entry
        return node if winner is None else winner

    def with_parts(self, parts: Iterable[Formula]) -> Formula:
        """Make the same kind of node over other parts.

        Args:
            parts: As many formulas as the node takes.

        Returns:
            The new formula.

        Raises:
            Error: A part is no formula, or the result nests too deeply.

        Example:
            >>> from abslogic import parse
            >>> parse("a -> b").with_parts([parse("c"), parse("d | e")])
            c -> d | e
        """
        make: Any = type(self)
        return make(*self._label_values(), *parts)  # type: ignore[no-any-return]

    def _label_values(self) -> list[Any]:
        return [getattr(self, name) for name in self._labels] if self._labels else []

    def walk(self) -> Iterator[Formula]:
        """Visit the subformulas.

        Returns:
            An iterator over each distinct one, from left to right, starting with the whole.

        Example:
            >>> from abslogic import parse
            >>> list(parse("a & ~a").walk())
            [a & ~a, a, ~a]
        """
        seen = set()
        stack = [self]
        while stack:
            node = stack.pop()
            if node not in seen:
                seen.add(node)
                yield node
                stack += node.parts[::-1]

    def atoms(self) -> list[Atom]:
        """List the atoms.

        Returns:
            The distinct atoms, from left to right. Each attribute in a sum is one, a `Quantity`.
        Example:
            >>> from abslogic import parse
            >>> parse("rain & age > 30 -> ~rain").atoms()
            [rain, age > 30]
        """
        return list(_atoms(self))

    def __and__(self, other: Formula) -> Formula:
        return And(self, other)

    def __or__(self, other: Formula) -> Formula:
        return Or(self, other)

    def __xor__(self, other: Formula) -> Formula:
        return Xor(self, other)

    def __rshift__(self, other: Formula) -> Formula:
        return Implies(self, other)

    def __invert__(self) -> Formula:
        return Not(self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a formula has no truth value of its own: join formulas with &, | and ~")

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("formulas are immutable")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a deep formula as a flat list with parts before wholes, since pickle recurses."""
        if self.depth <= _DEEPEST_NESTED_PICKLE:
            return type(self), (*self._label_values(), *self.parts)
        nodes = sorted(self.walk(), key=lambda node: node.depth)
        position = {node: index for index, node in enumerate(nodes)}
        entries = [(type(n), n._label_values(), [position[p] for p in n.parts]) for n in nodes]
        return _unpickle, (entries,)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return f"<code>{escape(repr(self))}</code>"


@lru_cache(maxsize=4)  # reading, checking and storing a formula each ask in turn
def _atoms(formula: Formula) -> dict[Any, None]:
    atoms: dict[Any, None] = {}
    seen, stack = set(), [formula]
    while stack:
        node = stack.pop()
        if not node.parts:
            if isinstance(node, AttributeTest):
                atoms[node] = None
        elif node not in seen:
            seen.add(node)
            stack += node.parts[::-1]
    return atoms


@singledispatch
def as_text(formula: object) -> str:
    """Write a formula. The printer registers itself here, since it imports this module."""
    return object.__repr__(formula)


def _unpickle(entries: list[tuple[Any, list[Any], list[int]]]) -> Formula:
    """Build each node from its class, its labels and the positions of its parts."""
    built: list[Formula] = []
    for kind, labels, positions in entries:
        built.append(kind(*labels, *[built[position] for position in positions]))
    return built[-1]


class Truth(Formula):
    """`true` or `false`, which are `TRUE` and `FALSE` in Python.

    Args:
        value: Which of the two.

    Example:
        >>> Truth(1 < 2) is TRUE
        True
    """

    __slots__ = _labels = ("value",)
    value: bool

    def __new__(cls, value: bool) -> Self:
        return cls._make((bool(value),))


TRUE, FALSE = Truth(True), Truth(False)


class AttributeTest(Formula):
    """The base of the atoms that test one attribute of one individual.

    Attributes:
        name: The attribute.
        term: The individual: a variable where a quantifier binds it, `it` for the case at hand,
            and otherwise a constant.

    Example:
        >>> atom = Comparison("age", ">", 30, "ann")
        >>> atom.name, atom.term, atom.attributes
        ('age', 'ann', ('age',))
    """

    __slots__ = ("name", "term")
    name: str
    term: str

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes that the atom reads."""
        return (self.name,)

    def replace(self, *, name: str | None = None, term: str | None = None) -> Self:
        """Make the same test of another attribute or individual.

        Args:
            name: The attribute, by default the same.
            term: The individual, by default the same.

        Returns:
            The new atom.

        Example:
            >>> Comparison("age", ">", 30).replace(term="ann")
            age(ann) > 30
        """
        name, term = self.name if name is None else name, self.term if term is None else term
        middle = [getattr(self, label) for label in self._labels[1:-1]]
        traits = self.traits & ~NAMED if term == IT else self.traits | NAMED
        return self._make((name, *middle, term), (), traits)


class Not(Formula):
    """A negation.

    Args:
        body: What is denied.

    Example:
        >>> Not(Predicate("a"))
        ~a
    """

    __slots__ = ()

    def __new__(cls, body: Formula) -> Self:
        return cls._make((), (body,))


class _Chain(Formula):
    """An associative connective. Chains are flat, and a chain of one part is that part."""

    __slots__ = ()
    unit: ClassVar[Formula]

    def __new__(cls, *parts: Formula) -> Formula:  # type: ignore[misc]
        if len(parts) < 2:
            return parts[0] if parts else cls.unit
        if cls in map(type, parts):
            parts = tuple(
                [p for part in parts for p in (part.parts if type(part) is cls else (part,))]
            )
        return cls._make((), parts)


class And(_Chain):
    """A conjunction. That of one part is that part, and that of none is `true`.

    Args:
        *parts: The conjuncts. Conjunctions among them are flattened.

    Example:
        >>> And(Predicate("a"), Predicate("b")), And()
        (a & b, true)
    """

    __slots__ = ()
    unit = TRUE


class Or(_Chain):
    """A disjunction. That of one part is that part, and that of none is `false`.

    Args:
        *parts: The disjuncts. Disjunctions among them are flattened.

    Example:
        >>> Or(Predicate("a"), Predicate("b")), Or()
        (a | b, false)
    """

    __slots__ = ()
    unit = FALSE


class Xor(_Chain):
    """An exclusive or, which is true when an odd number of its parts are.

    Args:
        *parts: The formulas. Exclusive ors among them are flattened.

    Example:
        >>> Xor(Predicate("a"), Predicate("b"))
        a xor b
    """

    __slots__ = ()
    unit = FALSE


class Implies(Formula):
    """A material implication.

    Args:
        body: The condition.
        head: What holds if the condition does.

    Example:
        >>> Implies(Predicate("a"), Predicate("b"))
        a -> b
    """

    __slots__ = ()

    def __new__(cls, body: Formula, head: Formula) -> Self:
        return cls._make((), (body, head))


class Iff(Formula):
    """An equivalence.

    Args:
        left: One formula.
        right: The formula that has the same truth value.

    Example:
        >>> Iff(Predicate("a"), Predicate("b"))
        a <-> b
    """

    __slots__ = ()

    def __new__(cls, left: Formula, right: Formula) -> Self:
        return cls._make((), (left, right))


class Quantifier(Formula):
    """The base of `Forall` and `Exists`. The body is `parts[0]`.

    Attributes:
        variable: The term that it binds.

    Example:
        >>> Forall("x", Predicate("bird", "x")).variable
        'x'
    """

    __slots__ = _labels = ("variable",)
    variable: str

    def __new__(cls, variable: str, body: Formula) -> Self:
        if variable == IT:
            raise Error("`it` is the case at hand, and no variable")
        return cls._make((variable,), (body,), QUANTIFIED)


class Forall(Quantifier):
    """A universal quantifier.

    Args:
        variable: The term that it binds.
        body: What holds of every individual.

    Raises:
        Error: The variable is `it`.

    Example:
        >>> Forall("x", Predicate("bird", "x"))
        forall x: bird(x)
    """

    __slots__ = ()


class Exists(Quantifier):
    """An existential quantifier.

    Args:
        variable: The term that it binds.
        body: What holds of some individual.

    Raises:
        Error: The variable is `it`.

    Example:
        >>> Exists("x", Predicate("bird", "x"))
        exists x: bird(x)
    """

    __slots__ = ()


class At(Formula):
    """`body@time`: the body holds of the row `time - 1` steps after the start.

    Args:
        time: A whole number from 1.
        body: What holds then.

    Raises:
        Error: The time is no such number.

    Example:
        >>> At(2, Predicate("rain"))
        rain@2
    """

    __slots__ = _labels = ("time",)
    time: int

    def __new__(cls, time: int, body: Formula) -> Self:
        if not isinstance(time, int) or time < 1:
            raise Error(f"{time} is not a time", hint="times count from 1: @1, @2, ...", about=time)
        return cls._make((time,), (body,), TIMED)
