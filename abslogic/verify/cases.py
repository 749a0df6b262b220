"""The generators. Every choice is one whole number, so cases can be shrunk and also listed in full."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any, NamedTuple

from abslogic.answer import Decision
from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.formula import (
    TRUE,
    And,
    Atom,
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
from abslogic.formula.printer import spell_outcome
from abslogic.formula.rewrite import conjoin, negate, rename_terms

ATTRIBUTES = "pqrstuvw"
MAX_SIZE = len(ATTRIBUTES)


class Vacuous(Exception):
    """The claim's premise does not hold in this case."""


class Example(NamedTuple):
    """A row of a generated table.

    Attributes:
        description: What is known of it, as a conjunction of literals.
        positive: Whether the target holds of it.
        cell: The target's cell, as a literal.

    Example:
        >>> Case(lambda options: 0, size=2).example()
        Example(description=p & q, positive=True, cell=c)
    """

    description: Formula
    positive: bool
    cell: Formula


class Case:
    """One generated case: it draws formulas and rows, and states them in a real engine.

    `check` makes the cases, and passes each to a claim.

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
        self._choose = choose
        self.size = size
        self.script: list[str] = []
        self.engine = self._engine()
        self.atoms: list[Formula] = [Predicate(name) for name in ATTRIBUTES[:size]]
        self.target: Formula = Predicate("c")
        self._named: set[Atom] = set()  # atoms that K lets any table be asked about
        self._shown: dict[str, set[Atom]] = {}
        self._current = ""

    def _engine(self) -> Engine:
        return Engine()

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

    # Drawing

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

    def head(self, positive: bool = True) -> Formula:
        """Make a rule's head.

        Args:
            positive: Whether it is for the target, or against.

        Returns:
            The target or its negation.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> case.head(False)
            ~c
        """
        return self.target if positive else negate(self.target)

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

    # Stating and asking

    def say(self, statement: str) -> Any:
        """Run a statement, and add it to the script: a yes/no query as an `expect` of its answer.

        Args:
            statement: Text in the language.

        Returns:
            The answer to a query, and otherwise None.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> case.say("entails p").holds, case.script
            (False, ['expect not entails p'])
        """
        self.script.append(statement)
        try:
            answers = self.engine.run(statement)
        except Error:
            raise
        except Exception as error:  # a fault in the engine is shrunk too
            raise Error(f"the engine failed: {error!r}") from error
        if answers and getattr(answers[0], "verdict", None) == "inconsistent":
            self.script[-1] += "  # inconsistent"  # which would meet no `expect`
        elif answers and isinstance(answers[0], Decision):
            self.script[-1] = f"expect {'' if answers[0].holds else 'not '}{statement}"
        return answers[0] if answers else None

    def quietly[Item](self, ask: Callable[..., Item], *arguments: Any) -> Item:
        """Ask without lengthening the script, but for what is added to K.

        Args:
            ask: A method such as `derivable`.
            *arguments: Its arguments.

        Returns:
            Its result.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> case.quietly(case.entails, case.target), case.script
            (False, [])
        """
        start = len(self.script)
        answer = ask(*arguments)
        self.script[start:] = [line for line in self.script[start:] if line.startswith("know")]
        return answer

    def note(self, text: str) -> None:
        """Add a comment to the script.

        Args:
            text: One or more lines.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> case.note("a remark")
            >>> case.script
            ['# a remark']
        """
        self.script += [f"# {line}" for line in text.split("\n")]

    def know(self, formula: Formula) -> None:
        """Add a formula to K.

        Args:
            formula: The formula.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> p, q = case.atoms
            >>> case.know(p >> q)
            >>> case.script
            ['know p -> q']
        """
        self.say(f"know {formula}")
        self._named.update(atom.replace(term="it") for atom in formula.atoms())

    def table(
        self, name: str, examples: Iterable[Example], *, timed: bool = False
    ) -> list[Example]:
        """State a new table, and make it current.

        Args:
            name: Its name.
            examples: Its rows.
            timed: Number the rows in a time column called `step`.

        Returns:
            The rows.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows = case.table("t", case.examples())
            >>> case.script
            ['table t', 'example p & q & c']
        """
        self.say(f"table {name}{' time step' * timed}")
        self._current, self._shown[name] = name, set()
        rows = list(examples)
        for step, example in enumerate(rows, start=1):
            self.add(example, f"step = {step} & " * timed)
        return rows

    def add(self, example: Example, prefix: str = "") -> None:
        """Add a row to the current table.

        Args:
            example: The row.
            prefix: Text for further cells, ending in `&`.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.add(case.example(positive=False))
            >>> case.script[-1]
            'example p & q & ~c'
        """
        row = conjoin([example.description, example.cell])
        self.say(f"example {prefix}{row}")
        self._shown[self._current].update(row.atoms())

    def use(self, name: str) -> None:
        """Make a table current.

        Args:
            name: One that `table` stated.

        Raises:
            Error: There is no such table.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.use("delta")
        """
        self.say(f"use {name}")
        self._current = name

    def _introduce(self, *formulas: Formula) -> None:
        """Mention new atoms in K by a tautology, since a query on a table refuses unknown names."""
        atoms = dict.fromkeys(atom for formula in formulas for atom in formula.atoms())
        for atom in atoms:
            if atom not in self._named and atom not in self._shown[self._current]:
                self.know(atom | ~atom)

    def ask(
        self, keyword: str, formula: Formula, given: Sequence[Formula] = (), rest: str = ""
    ) -> Any:
        """Ask any query on a formula.

        Args:
            keyword: The statement.
            formula: What it is about.
            given: The evidence.
            rest: Further options, as text.

        Returns:
            The answer.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.ask("prob", p, [q], "mu 1").value
            1.0
        """
        if keyword not in ("entails", "follows", "satisfiable"):
            self._introduce(formula, *given)
        text = spell_outcome(formula) if keyword == "prob" else str(formula)
        evidence = f" given {', '.join(map(str, given))}" if given else ""
        answer = self.say(f"{keyword} {text}{evidence} {rest}".rstrip())
        if keyword in ("prob", "covers"):
            self.script[-1] += f"  # {str(answer).splitlines()[0]}"
        return answer

    def entails(self, formula: Formula, *given: Formula) -> bool:
        """Ask whether K entails a formula.

        Args:
            formula: The conclusion.
            *given: Further premises.

        Returns:
            Whether it does.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> p, q = case.atoms
            >>> case.entails(q, p, p >> q)
            True
        """
        return bool(self.ask("entails", formula, given))

    def follows(self, formula: Formula, *given: Formula) -> bool:
        """Ask whether a formula holds after every smallest repair of the premises.

        Args:
            formula: The conclusion.
            *given: Further premises.

        Returns:
            Whether it does.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> p, q = case.atoms
            >>> case.follows(q, p, ~p)
            False
        """
        return bool(self.ask("follows", formula, given))

    def derivable(self, body: Formula, positive: bool = True) -> bool:
        """Ask whether the current table derives a rule.

        Args:
            body: Its body.
            positive: Whether it is for the target, or against.

        Returns:
            Whether it covers some row of its class, and none of the other.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.derivable(p)
            True
        """
        return bool(self.ask("derivable", body >> self.head(positive)))

    def consistent(self) -> bool:
        """Ask whether the current table is consistent for the target.

        Returns:
            Whether no row entails the description of one in the other class.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.consistent()
            True
        """
        return bool(self.ask("consistent", self.target))

    def prob(self, formula: Formula, *given: Formula, mu: object = 1) -> Any:
        """Ask for a probability in the current table.

        Args:
            formula: The outcome.
            *given: The evidence.
            mu: A number, "limit" or "symbolic".

        Returns:
            The exact value, or None where it is undefined.

        Raises:
            Error: The statement fails.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.prob(p, q), case.prob(p, ~q)
            (Fraction(1, 1), None)
        """
        return self.ask("prob", formula, given, f"mu {mu}").exact

    def covered(self, body: Formula, examples: Iterable[Example]) -> list[Example]:
        """Find the rows that a body covers by the solver alone, as an oracle for the table's answer.

        Args:
            body: Any formula.
            examples: The rows.

        Returns:
            Those whose description, with K, entails the body.

        Example:
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.covered(p, rows) == rows
            True
        """
        return [e for e in examples if self.engine.entails(body, e.description).holds]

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
