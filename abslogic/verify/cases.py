"""The generators. Every choice is one whole number, so cases can be shrunk and also listed in full."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any, NamedTuple, TypeVar

from abslogic.answer import Decision
from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.formula import TRUE, And, Atom, Forall, Formula, Iff, Implies, Or, Predicate, Xor
from abslogic.formula.printer import spell_outcome
from abslogic.formula.rewrite import conjoin, negate, rename_terms

Item = TypeVar("Item")

ATTRIBUTES = "pqrstuvw"
MAX_SIZE = len(ATTRIBUTES)


class Vacuous(Exception):
    """The claim's premise does not hold in this case."""


class Example(NamedTuple):
    """A row: what is known of it, and the target's cell."""

    description: Formula
    positive: bool
    cell: Formula


class Case:
    """Draws one theory, states it in a real engine, and keeps the script of what was said.

    A case of size n has n attributes and up to n + 1 rows in a table.
    """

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
        """The claim runs inside this."""
        return nullcontext()

    # Drawing

    def choice(self, options: Sequence[Item]) -> Item:
        """One of the options. Shrinking prefers the earlier ones."""
        return options[self._choose(len(options)) if len(options) > 1 else 0]

    def several(self, draw: Callable[[], Item], most: int, least: int = 0) -> list[Item]:
        return [draw() for _ in range(self.choice(range(least, max(most, least) + 1)))]

    def literal(self, atoms: Sequence[Formula] | None = None) -> Formula:
        atom = self.choice(atoms or self.atoms)
        return self.choice([atom, negate(atom)])

    def body(self) -> Formula:
        """A conjunction of literals."""
        return conjoin([self.choice([TRUE, atom, negate(atom)]) for atom in self.atoms])

    def bodies(self) -> list[Formula]:
        """Every conjunction of literals."""
        options: list[tuple[list[Formula], ...]] = [
            ([], [atom], [negate(atom)]) for atom in self.atoms
        ]
        return [And(*[x for part in parts for x in part]) for parts in product(*options)]

    def formula(self, depth: int | None = None, atoms: Sequence[Formula] | None = None) -> Formula:
        """Any propositional formula."""
        depth = min(self.size, 2) if depth is None else depth
        connective: Any = self.choice([None, And, Or, Implies, Iff, Xor]) if depth else None
        if connective is None:
            return self.literal(atoms)
        return connective(self.formula(depth - 1, atoms), self.formula(depth - 1, atoms))  # type: ignore[no-any-return]

    def knowledge(self) -> list[Formula]:
        """Draw a satisfiable K and state it: empty, rule-shaped or arbitrary. It may derive `d`."""
        atoms = [*self.atoms, Predicate("d")] if self.size > 1 else self.atoms
        shape = self.choice(["empty", "rules", "arbitrary"][: 2 + (self.size > 1)])
        formulas = []
        for _ in range(0 if shape == "empty" else self.choice(range(1, max(self.size, 2)))):
            rule = (
                self.literal(atoms) >> self.literal(atoms)
                if shape == "rules"
                else self.formula(2, atoms)
            )
            if self.engine.satisfiable(rule).holds:
                universal = Forall("x", rename_terms(rule, {"it": "x"}))
                formulas.append(universal if shape == "rules" else rule)
                self.know(formulas[-1])
        if Predicate("d") in self._named:
            self.atoms = atoms
        return formulas

    def example(self, *, total: bool = False, positive: bool | None = None) -> Example:
        """A row that fits K. Unless `total`, some of its cells may be unknown."""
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
        total = self.choice([False, True]) if total is None else total
        return self.several(lambda: self.example(total=total), self.size + 1, least)

    def sequence(self) -> list[Example]:
        """Total rows in order of time."""
        return self.several(lambda: self.example(total=True, positive=True), 2 * self.size + 1, 2)

    def head(self, positive: bool = True) -> Formula:
        return self.target if positive else negate(self.target)

    def theory(self, *, total: bool | None = None) -> list[Example]:
        """Draw K and some examples, and state them as the table `delta`."""
        self.knowledge()
        return self.table("delta", self.examples(total=total))

    # Stating and asking

    def say(self, statement: str) -> Any:
        """Run a statement. A query returns its answer, which the script records."""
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

    def quietly(self, ask: Callable[..., Item], *arguments: Any) -> Item:
        """Ask without lengthening the script."""
        start = len(self.script)
        answer = ask(*arguments)
        self.script[start:] = [line for line in self.script[start:] if line.startswith("know")]
        return answer

    def note(self, text: str) -> None:
        self.script += [f"# {line}" for line in text.split("\n")]

    def know(self, formula: Formula) -> None:
        self.say(f"know {formula}")
        self._named.update(atom.replace(term="it") for atom in formula.atoms())

    def table(
        self, name: str, examples: Iterable[Example], *, timed: bool = False
    ) -> list[Example]:
        """State a new table, and make it current."""
        self.say(f"table {name}{' time step' * timed}")
        self._current, self._shown[name] = name, set()
        rows = list(examples)
        for step, example in enumerate(rows, start=1):
            self.add(example, f"step = {step} & " * timed)
        return rows

    def add(self, example: Example, prefix: str = "") -> None:
        """One more row in the current table."""
        row = conjoin([example.description, example.cell])
        self.say(f"example {prefix}{row}")
        self._shown[self._current].update(row.atoms())

    def use(self, name: str) -> None:
        self.say(f"use {name}")
        self._current = name

    def _introduce(self, *formulas: Formula) -> None:
        """A table can be asked only about what it or K mentions, so a tautology mentions the rest."""
        atoms = dict.fromkeys(atom for formula in formulas for atom in formula.atoms())
        for atom in atoms:
            if atom not in self._named and atom not in self._shown[self._current]:
                self.know(atom | ~atom)

    def ask(
        self, keyword: str, formula: Formula, given: Sequence[Formula] = (), rest: str = ""
    ) -> Any:
        """Any query on a formula, such as `ask("prob", f, [g], "mu 1")`."""
        if keyword not in ("entails", "follows", "satisfiable"):
            self._introduce(formula, *given)
        text = spell_outcome(formula) if keyword == "prob" else str(formula)
        evidence = f" given {', '.join(map(str, given))}" if given else ""
        answer = self.say(f"{keyword} {text}{evidence} {rest}".rstrip())
        if keyword in ("prob", "covers"):
            self.script[-1] += f"  # {str(answer).splitlines()[0]}"
        return answer

    def entails(self, formula: Formula, *given: Formula) -> bool:
        return bool(self.ask("entails", formula, given))

    def follows(self, formula: Formula, *given: Formula) -> bool:
        return bool(self.ask("follows", formula, given))

    def derivable(self, body: Formula, positive: bool = True) -> bool:
        return bool(self.ask("derivable", body >> self.head(positive)))

    def consistent(self) -> bool:
        return bool(self.ask("consistent", self.target))

    def prob(self, formula: Formula, *given: Formula, mu: object = 1) -> Any:
        """The exact value, or None where it is undefined."""
        return self.ask("prob", formula, given, f"mu {mu}").exact

    def covered(self, body: Formula, examples: Iterable[Example]) -> list[Example]:
        """Definition 1 by the solver alone, without the table's bit columns."""
        return [e for e in examples if self.engine.entails(body, e.description).holds]

    @staticmethod
    def assume(premise: object) -> None:
        if not premise:
            raise Vacuous
