"""The generators. Every choice is one whole number, so cases can be shrunk and also listed in full."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any

from abslogic.formula import (
    TRUE,
    And,
    Count,
    Forall,
    Formula,
    Iff,
    Implies,
    Or,
    Predicate,
    Quantity,
    Xor,
    compare,
)
from abslogic.formula.rewrite import conjoin, negate, rename_terms
from abslogic.verify.transcript import Example, Transcript

ATTRIBUTES = "pqrstuvw"
MAX_SIZE = len(ATTRIBUTES)


class Vacuous(Exception):
    """The claim's premise does not hold in this case."""


class Case(Transcript):
    """One generated case: it draws formulas and rows, and states them in a real engine.

    `check` makes the cases, and passes each to a claim. The methods that state and ask are those of
    `Transcript`.

    Args:
        choose: Picks a whole number below the one that it is given. All draws come from it.
        size: How many attributes there are. A table has up to one more row than that.

    Attributes:
        engine: The engine. What is asked of it directly stays out of the script.
        atoms: The attributes to draw from, as formulas.
        target: The concept that the rows are examples of.
        script: The statements so far, which show a counterexample.
        has_arithmetic: Whether its formulas may have counts, sums and declarations.

    Example:
        >>> case = Case(lambda options: 0, size=2)
        >>> rows = case.theory()
        >>> case.script
        ['table delta', 'example p & q & c']
    """

    has_arithmetic = False

    def __init__(self, choose: Callable[[int], int], size: int) -> None:
        super().__init__()
        self._choose = choose
        self.size = size
        self.atoms: list[Formula] = [Predicate(name) for name in ATTRIBUTES[:size]]

    def isolated(self) -> AbstractContextManager[object]:
        """Keep the claim from affecting later cases.

        Returns:
            A context manager, inside which the claim runs.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> with case.isolated():
            ...     case.know(case.target)
        """
        return nullcontext()

    def choice[Item](self, options: Sequence[Item]) -> Item:
        """Draw one of the options. Shrinking prefers the earlier ones.

        Args:
            options: At least one.

        Returns:
            The option.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> case.choice("abc")
            'a'
        """
        return options[self._choose(len(options)) if len(options) > 1 else 0]

    def several[Item](self, draw: Callable[[], Item], most: int, least: int = 0) -> list[Item]:
        """Draw a list.

        Args:
            draw: Draws one item.
            most: The greatest length.
            least: The least length.

        Returns:
            The items.

        Example:
            >>> case = Case(lambda options: options - 1, size=2)
            >>> case.several(case.literal, 2)
            [~q, ~q]
        """
        return [draw() for _ in range(self.choice(range(least, max(most, least) + 1)))]

    def literal(self, atoms: Sequence[Formula] | None = None) -> Formula:
        """Draw an atom or its negation.

        Args:
            atoms: Those to draw from, by default the case's.

        Returns:
            The literal.

        Example:
            >>> case = Case(lambda options: options - 1, size=2)
            >>> case.literal()
            ~q
        """
        atom = self.choice(atoms or self.atoms)
        return self.choice([atom, negate(atom)])

    def body(self) -> Formula:
        """Draw a rule's body.

        Returns:
            A conjunction of literals, which may be empty.

        Example:
            >>> case = Case(lambda options: options - 1, size=2)
            >>> case.body()
            ~p & ~q
        """
        return conjoin([self.choice([TRUE, atom, negate(atom)]) for atom in self.atoms])

    def bodies(self) -> list[Formula]:
        """List every body.

        Returns:
            Each conjunction of literals over the atoms.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> len(case.bodies())
            9
        """
        options = [(TRUE, atom, negate(atom)) for atom in self.atoms]
        return [conjoin(parts) for parts in product(*options)]

    def formula(self, depth: int | None = None, atoms: Sequence[Formula] | None = None) -> Formula:
        """Draw any propositional formula. With `has_arithmetic`, it may count or weigh its parts.

        Args:
            depth: How deeply connectives may nest, by default 2 or the size if that is less.
            atoms: Those to draw from, by default the case's.

        Returns:
            The formula.

        Example:
            >>> case = Case(lambda options: options - 1, size=2)
            >>> case.formula(1)
            ~q xor ~q
        """
        depth = min(self.size, 2) if depth is None else depth
        connectives = [
            None,
            And,
            Or,
            Implies,
            Iff,
            Xor,
            *[_at_most_one, _weighted] * self.has_arithmetic,
        ]
        connective: Any = self.choice(connectives) if depth else None
        if connective is None:
            return self.literal(atoms)
        return connective(self.formula(depth - 1, atoms), self.formula(depth - 1, atoms))  # type: ignore[no-any-return]

    def knowledge(self) -> list[Formula]:
        """Draw a satisfiable K and state it: empty, rules, arbitrary or arithmetic. It may add the atom `d`.

        Returns:
            Its formulas.

        Example:
            >>> Case(lambda options: min(1, options - 1), size=2).knowledge()
            [forall x: ~q(x) -> ~q(x)]
        """
        atoms = [*self.atoms, Predicate("d")] if self.size > 1 else self.atoms
        shapes = ["empty", "rules", "arbitrary"] if self.size > 1 else ["empty", "rules"]
        shape, formulas = self.choice(shapes), []
        if shape != "empty" and self.has_arithmetic:
            shape = "arithmetic"
            if self.choice([False, True]):
                self.say("declare u_, v_: whole from 0 to 2")
        for _ in range(0 if shape == "empty" else self.choice(range(1, max(self.size, 2)))):
            is_rule = shape == "rules"
            new = self.literal(atoms) >> self.literal(atoms) if is_rule else self.formula(2, atoms)
            if shape == "arithmetic":
                new = self.choice([Implies, Iff])(self.literal(atoms), self._inequality())
            if self.engine.satisfiable(new).holds:
                formulas.append(Forall("x", rename_terms(new, {"it": "x"})) if is_rule else new)
                self.know(formulas[-1])
        if Predicate("d") in self._named:
            self.atoms = atoms
        return formulas

    def _inequality(self) -> Formula:
        """Draw a comparison of two numbers that are in no table."""
        left = [(1, Quantity("u_")), (self.choice([1, -1, 2]), Quantity("v_"))]
        return compare(left, self.choice(["<=", ">", "="]), [(self.choice([0, 1, 2]), TRUE)])

    def example(self, *, total: bool = False, positive: bool | None = None) -> Example:
        """Draw a row that fits K, without stating it.

        Args:
            total: Leave no cell unknown.
            positive: Its class, by default drawn too.

        Returns:
            The row.

        Example:
            >>> case = Case(lambda options: options - 1, size=2)
            >>> case.example(total=True).description
            ~p & ~q
        """
        cells: list[Formula] = []
        for atom in self.atoms[: self.size]:
            options = [atom, negate(atom)] if total else [atom, negate(atom), None]
            cell = self.choice(options)
            if cell is not None:
                fits = not self._named or self.engine.satisfiable(And(*cells, cell)).holds
                cells.append(cell if fits else negate(cell))
        positive = self.choice([True, False]) if positive is None else positive
        return Example(And(*cells), positive, self.head(positive))

    def examples(self, *, total: bool | None = None, least: int = 1) -> list[Example]:
        """Draw rows, without stating them.

        Args:
            total: Leave no cell unknown. By default this is drawn too.
            least: The fewest rows.

        Returns:
            The rows.

        Example:
            >>> case = Case(lambda options: options - 1, size=2)
            >>> len(case.examples())
            3
        """
        total = self.choice([False, True]) if total is None else total
        return self.several(lambda: self.example(total=total), self.size + 1, least)

    def sequence(self) -> list[Example]:
        """Draw a time series, without stating it.

        Returns:
            Rows with no unknown cell, in order of time.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> len(case.sequence())
            2
        """
        return self.several(lambda: self.example(total=True, positive=True), 2 * self.size + 1, 2)

    def theory(self, *, total: bool | None = None) -> list[Example]:
        """Draw K and some rows, and state those as the table `delta`.

        Args:
            total: As for `examples`.

        Returns:
            The rows.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> [row.description for row in case.theory()]
            [p & q]
        """
        self.knowledge()
        return self.table("delta", self.examples(total=total))

    @staticmethod
    def assume(premise: object) -> None:
        """Give up the case unless the claim's premise holds.

        Args:
            premise: Anything with a truth value.

        Raises:
            Vacuous: It is false. `check` then counts the case as tried, but not as held.

        Example:
            >>> Case.assume(True)
        """
        if not premise:
            raise Vacuous


def _at_most_one(one: Formula, other: Formula) -> Formula:
    return Count("<=", 1, one, other)


def _weighted(one: Formula, other: Formula) -> Formula:
    return compare([(2, one), (-3, other)], ">=", [(-1, TRUE)])
