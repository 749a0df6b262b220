"""`Engine`, the public face: a workspace, and a method for each statement."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate

from abslogic.answer import Answer, warn_of
from abslogic.errors import Place
from abslogic.formula import And, Value
from abslogic.formula.rewrite import attributes
from abslogic.logic.kinds import values_of
from abslogic.script.inputs import Text
from abslogic.script.registry import NameKind, Parameters, Result, keywords, registration
from abslogic.script.runner import answers_of, run_text
from abslogic.script.steps import Step
from abslogic.syntax.source import Source
from abslogic.workspace import Workspace, look_up
lazy from abslogic.dialogue.party import Party
lazy from abslogic.dialogue.private.ledger import Ledger
lazy from abslogic.dialogue.private.party import PrivateParty
lazy from abslogic.io.writers.frames import as_frame
lazy from abslogic.io.writers.tables import table_batches
lazy from abslogic.statements.dialogue import party, private_party

if TYPE_CHECKING:
    from abslogic.statements import (
        adopt,
        argument,
        arguments,
        attacks,
        calibrate,
        check,
        compare,
        concludes,
        conflicts,
        consistent,
        consult,
        count,
        covers,
        decides,
        declare,
        derivable,
        diagnose,
        dialogue,
        distribution,
        drivers,
        entails,
        evaluate,
        example,
        export,
        follows,
        forced,
        forget,
        help,
        include,
        induce,
        know,
        load,
        maximize,
        minimize,
        models,
        normalize,
        path,
        plot,
        predict,
        prob,
        redundant,
        repairs,
        rule,
        rules,
        satisfiable,
        save,
        show,
        status,
        table,
        theory,
        truth,
        undo,
        use,
        why,
    )

    def _typed(
        function: Callable[Concatenate[Workspace, Parameters], Result],
    ) -> Callable[Concatenate[Engine, Parameters], Result]: ...


class Engine:
    """A knowledge base with its tables. Each statement is a method that takes text or formulas.

    Threads may share an engine, and take turns. Every method can raise `OutOfTime`.

    Args:
        time_limit: The seconds that one statement may take. By default there is no limit.
        memory: The budget in gigabytes (by default 1) past which files are read in parts.
        client: A Dask client, or a scheduler's address. Files are then loaded onto its workers.

    Attributes:
        workspace: The state that the statements work on.

    Raises:
        Error: The time limit or the budget is not a positive number.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain -> wet")
        >>> engine.entails("wet", given=["rain"]).verdict
        'entailed'
    """

    def __init__(
        self, *, time_limit: float | None = None, memory: float | None = None, client: Any = None
    ) -> None:
        self.workspace = Workspace(time_limit=time_limit, memory=memory, client=client)

    # The methods for statements are attached at the end of this file, from the registry. This list
    # only tells type checkers and editors of them, so a statement works without its line here.
    if TYPE_CHECKING:
        adopt = _typed(adopt.adopt)
        argument = _typed(argument.argument)
        arguments = _typed(arguments.arguments)
        attacks = _typed(attacks.attacks)
        calibrate = _typed(calibrate.calibrate)
        check = _typed(check.check)
        compare = _typed(compare.compare)
        concludes = _typed(concludes.concludes)
        conflicts = _typed(conflicts.conflicts)
        consistent = _typed(consistent.consistent)
        consult = _typed(consult.consult)
        count = _typed(count.count)
        covers = _typed(covers.covers)
        decides = _typed(decides.decides)
        declare = _typed(declare.declare)
        derivable = _typed(derivable.derivable)
        diagnose = _typed(diagnose.diagnose)
        dialogue = _typed(dialogue.dialogue)
        distribution = _typed(distribution.distribution)
        drivers = _typed(drivers.drivers)
        entails = _typed(entails.entails)
        evaluate = _typed(evaluate.evaluate)
        example = _typed(example.example)
        export = _typed(export.export)
        follows = _typed(follows.follows)
        forced = _typed(forced.forced)
        forget = _typed(forget.forget)
        help = _typed(help.help)
        include = _typed(include.include)
        induce = _typed(induce.induce)
        know = _typed(know.know)
        load = _typed(load.load)
        maximize = _typed(maximize.maximize)
        minimize = _typed(minimize.minimize)
        models = _typed(models.models)
        normalize = _typed(normalize.normalize)
        path = _typed(path.path)
        plot = _typed(plot.plot)
        predict = _typed(predict.predict)
        prob = _typed(prob.prob)
        redundant = _typed(redundant.redundant)
        repairs = _typed(repairs.repairs)
        rule = _typed(rule.rule)
        rules = _typed(rules.rules)
        satisfiable = _typed(satisfiable.satisfiable)
        save = _typed(save.save)
        show = _typed(show.show)
        status = _typed(status.status)
        table = _typed(table.table)
        theory = _typed(theory.theory)
        truth = _typed(truth.truth)
        undo = _typed(undo.undo)
        use = _typed(use.use)
        why = _typed(why.why)

    def run(self, text: str) -> list[Answer]:
        """Run statements in the language. Those before a failing one stay in effect.

        Args:
            text: The statements, one on each line.

        Returns:
            The answers of the queries among them.

        Raises:
            ParseError: Some statements cannot be parsed, and then none has run.
            Error: A statement fails.

        Example:
            >>> Engine().run("know a & b\\nentails a")[0].holds
            True
        """
        return answers_of(self.steps(Source.of("<text>", text), Path()))

    def steps(self, source: Source, folder: Path) -> Iterator[Step]:
        """Run statements one at a time, for a caller that shows each result itself.

        Args:
            source: The text, with a name for it in errors.
            folder: What its paths are relative to.

        Returns:
            A step for each statement that has something to say, with its `text` and `warnings`.

        Raises:
            Error: As for `run`.

        Example:
            >>> steps = Engine().steps(Source.of("<demo>", "entails a | ~a"), Path())
            >>> [step.text for step in steps]
            ['entailed: it holds by logic alone']
        """
        return run_text(self.workspace, source, folder)

    @property
    def missed(self) -> list[Place]:
        """The place of each `expect` that was not met.

        Example:
            >>> engine = Engine()
            >>> answers = engine.run("know a\\nexpect entails b")
            >>> [place.line for place in engine.missed]
            [2]
        """
        return self.workspace.missed

    def party(self, target: Text, table: str | None = None, *, name: str | None = None) -> Party:
        """Offer a table, with this engine's K, to another engine's `dialogue`.

        Args:
            target: What the party agrees to learn rules for.
            table: Its table, by default the current one.
            name: What the others call it, by default the table's name.

        Returns:
            The party, which can stand for a table's name in `between`.

        Raises:
            Error: There is no such table.

        Example:
            >>> north, south = Engine(), Engine()
            >>> report = north.load({"rash": [True], "measles": [True]}, name="north")
            >>> report = south.load({"rash": [False], "measles": [False]}, name="south")
            >>> north.dialogue("measles", ["north", south.party("measles")]).rules
            (rash -> measles,)
        """
        with self.workspace.deadline:
            return party(self.workspace, target, table, name)

    def private_party(
        self,
        target: Text,
        table: str | None = None,
        *,
        ledger: str | os.PathLike[str],
        budget: float | None = None,
        name: str | None = None,
    ) -> PrivateParty:
        """Offer a table to private dialogues alone, up to a total budget, as `abslogic serve` does.

        Args:
            target: What the party agrees to learn a scorecard for.
            table: Its table, by default the current one.
            ledger: The file that keeps the budget and what has been spent.
            budget: The epsilon of all its dialogues together. By default it is the ledger's, or 3.
            name: What the others call it, by default the table's name.

        Returns:
            The party, which can stand for a table's name in `between`.

        Raises:
            Error: The target or the columns are not declared, or the ledger cannot be written.

        Example:
            >>> engine = Engine()
            >>> _ = engine.run("declare rash, measles: yes/no")
            >>> for name in "north", "south":
            ...     _ = engine.load({"rash": [True, False], "measles": [True, False]}, name)
            >>> south = engine.private_party("measles", "south", ledger="south.ledger")
            >>> engine.dialogue("measles", ["north", south]).left
            {'south': 2.0}
        """
        with self.workspace.deadline:
            offered = private_party(self.workspace, target, table, name)
        offered.ledger = Ledger(ledger, budget)
        return offered

    def to_frame(self, table: str | None = None) -> Any:
        """Give a table back, with its titles and its rows in the order in which they were loaded.

        Args:
            table: Its name, by default the current one.

        Returns:
            A pandas data frame, in which an unknown cell is missing.

        Raises:
            Error: There is no such table, it does not fit in memory, or pandas is not installed.

        Example:
            >>> engine = Engine()
            >>> report = engine.load({"age": [30, 41, 19]}, name="people")
            >>> answers = engine.run("table older from people where age > 20")
            >>> engine.to_frame("older")["age"].tolist()
            [30, 41]
        """
        with self.workspace.deadline as deadline:
            rows = self.workspace.table(table).table
            rows.require_room(rows.size, rows.columns, "a frame")
            return as_frame(table_batches(rows, deadline))

    def names(self, kind: NameKind) -> list[str]:
        """List the names of one kind of thing in the state.

        Args:
            kind: "tables", "theories", "arguments", "labels" or "attributes".

        Returns:
            The names. The attributes are the current table's columns, K's and the arguments'.

        Raises:
            Error: There is no such kind.

        Example:
            >>> engine = Engine()
            >>> engine.know("rain -> wet")
            >>> engine.names("attributes")
            ['rain', 'wet']
        """
        workspace = self.workspace
        with workspace.deadline:
            columns = {} if workspace.current is None else workspace.table().table.schema
            argued = attributes(And(*[each.rule.formula for each in workspace.arguments.at()]))
            known: dict[str, Mapping[str, object]] = {
                "tables": workspace.tables,
                "theories": workspace.theories,
                "arguments": workspace.argument_keys,
                "labels": workspace.knowledge.labels,
                "attributes": dict.fromkeys(
                    [*columns, *workspace.knowledge.vocabulary.kinds, *argued]
                ),
            }
            return list(look_up("kind of name", kind, known))

    def values(self, attribute: str) -> list[Value]:
        """List the values that an attribute is known to take.

        Args:
            attribute: Its name.

        Returns:
            The texts that it has in the current table, and then its values in K.

        Example:
            >>> engine = Engine()
            >>> engine.know("colour in {red, blue}")
            >>> engine.values("colour")
            ['red', 'blue']
        """
        workspace = self.workspace
        with workspace.deadline:
            columns = {} if workspace.current is None else workspace.table().table.schema
            atoms = [a for a in workspace.knowledge.vocabulary.atoms() if a.name == attribute]
            stated = [value for atom in atoms for value in values_of(atom)]
            return list(dict.fromkeys([*getattr(columns.get(attribute), "values", ()), *stated]))


class _StatementMethod:
    """Stands in `Engine` for a statement's method until its first use, which imports the module."""

    def __init__(self, keyword: str) -> None:
        self._keyword = keyword

    def __get__(self, engine: Engine | None, owner: type) -> Any:
        registered = registration(self._keyword)

        @wraps(registered.function)
        def method(self: Engine, /, *arguments: Any, **options: Any) -> Any:
            result = registered.run(self.workspace, arguments, options)
            if warnings := getattr(result, "warnings", None):
                warn_of(warnings)
            return result

        declared = signature(registered.function)
        workspace, *rest = declared.parameters.values()
        first = workspace.replace(name="self", annotation=workspace.empty)
        vars(method)["__signature__"] = declared.replace(parameters=[first, *rest])
        setattr(Engine, self._keyword, method)
        return method.__get__(engine, owner)


for _keyword in keywords():
    if _keyword not in ("quit", "reload"):  # which mean something only in a script or the REPL
        setattr(Engine, _keyword, _StatementMethod(_keyword))
