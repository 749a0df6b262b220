"""Stating and asking on behalf of a claim, with a script that shows a counterexample."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from abslogic.answer import Decision
from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.formula import Atom, Formula, Predicate
from abslogic.formula.printer import spell_outcome
from abslogic.formula.rewrite import conjoin, negate


class Example(NamedTuple):
    """A row of a generated table.

    Attributes:
        description: What is known of it, as a conjunction of literals.
        positive: Whether the target holds of it.
        cell: The target's cell, as a literal.

    Example:
        >>> from abslogic.verify import Case
        >>> Case(lambda options: 0, size=2).example()
        Example(description=p & q, positive=True, cell=c)
    """

    description: Formula
    positive: bool
    cell: Formula


class Transcript:
    """States and asks in a real engine, and keeps the statements as a script that can be run again.

    Attributes:
        engine: The engine. What is asked of it directly stays out of the script.
        target: The concept that the rows are examples of.
        script: The statements so far.

    Example:
        >>> transcript = Transcript()
        >>> transcript.entails(transcript.target), transcript.script
        (False, ['expect not entails c'])
    """

    def __init__(self) -> None:
        self.script: list[str] = []
        self.engine = self._engine()
        self.target: Formula = Predicate("c")
        self._named: set[Atom] = set()  # atoms that K lets any table be asked about
        self._shown: dict[str, set[Atom]] = {}
        self._current = ""

    def _engine(self) -> Engine:
        return Engine()

    def head(self, positive: bool = True) -> Formula:
        """Make a rule's head.

        Args:
            positive: Whether it is for the target, or against.

        Returns:
            The target or its negation.

        Example:
            >>> from abslogic.verify import Case
            >>> case = Case(lambda options: 0, size=2)
            >>> case.head(False)
            ~c
        """
        return self.target if positive else negate(self.target)

    def say(self, statement: str) -> Any:
        """Run a statement, and add it to the script: a yes/no query as an `expect` of its answer.

        Args:
            statement: Text in the language.

        Returns:
            The answer to a query, and otherwise None.

        Raises:
            Error: The statement fails.

        Example:
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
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
            >>> from abslogic.verify import Case
            >>> case = Case(lambda options: 0, size=2)
            >>> rows, (p, q) = case.theory(), case.atoms
            >>> case.covered(p, rows) == rows
            True
        """
        return [e for e in examples if self.engine.entails(body, e.description).holds]
