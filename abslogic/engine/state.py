"""What an engine holds, and how a statement changes all of it or none."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, cast

from abslogic.answer import Answer, DetachedAnswer, Report
from abslogic.clock import Clock
from abslogic.engine.ambiguity import Names, ambiguous
from abslogic.errors import Error, Place, listing, suggest
from abslogic.formula import And, Atom, Comparison, Formula, Predicate
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import unquoted
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.logic.knowledge import Knowledge, bare_comparisons
from abslogic.logic.ledger import Ledger
from abslogic.logic.premise import Premise
from abslogic.syntax.parser import parse_as_typed, parse_list

if TYPE_CHECKING:
    from abslogic.argumentation.framework import Framework
    from abslogic.argumentation.specificity import Generalities
    from abslogic.argumentation.status import Argument
    from abslogic.data.examples import Sheet
    from abslogic.data.questions import Examiner
    from abslogic.induction.theory import Theory

UNDO_STEPS = 100

Text: TypeAlias = Formula | str
Texts: TypeAlias = Text | Iterable[Text]
Method = TypeVar("Method", bound=Callable[..., Any])
Named = TypeVar("Named")


class Mark(NamedTuple):
    """A state to go back to."""

    knowledge: Any
    arguments: Any
    sheets: Mapping[str, Sheet]
    current: str | None
    theories: Mapping[str, Theory]


class State:
    def __init__(
        self, *, time_limit: float | None = None, memory: float | None = None, client: Any = None
    ) -> None:
        if memory is not None and not (isinstance(memory, Real) and 1e-6 <= memory <= 1e6):
            raise Error(f"memory is a number of gigabytes from 0.000001, not {memory!r}")
        self._clock = Clock(time_limit)
        self._memory, self._client = None if memory is None else int(memory * 2**30), client
        self._knowledge = Knowledge(self._clock)
        self._general: tuple[object, Generalities] | None = None
        self._arguments: Ledger[Argument] = Ledger()
        self._argument_keys: dict[str, int] = {}
        # These mappings are replaced and never changed, so a mark can hold them.
        self._sheets: Mapping[str, Sheet] = {}
        self._current: str | None = None
        self._theories: Mapping[str, Theory] = {}
        self._history: deque[Mark] = deque(maxlen=UNDO_STEPS)
        self._last: Answer | None = None
        self._scripted = False
        self._undecided: list[Comparison] | None = None  # bare values that a table may yet settle
        self._sources: set[str] = set()  # every file that was read, which no export may replace
        self.missed: list[Place] = []

    def _mark(self) -> Mark:
        return Mark(
            self._knowledge.ledger.version,
            self._arguments.version,
            self._sheets,
            self._current,
            self._theories,
        )

    @property
    def state(self) -> object:
        """A token that stays equal until a statement changes something."""
        return self._mark()

    def _restore(self, mark: Mark) -> None:
        self._knowledge.restore(mark.knowledge)
        if changes := self._arguments.changed_since(mark.arguments):
            for key, argument in changes.items():
                self._arguments.put(key, argument)
            self._argument_keys = {a.label: key for key, a in self._arguments.entries.items()}
        self._sheets, self._current, self._theories = mark.sheets, mark.current, mark.theories

    def _sheet(self, name: str | None = None) -> Sheet:
        name = self._current if name is None else name
        if name is None:
            raise Error("there is no table yet", hint='load "FILE", or type a row: example a & ~b')
        return look_up("table", name, self._sheets)

    def _read(self, *typed: Formula, known: Container[Formula] = ()) -> list[Formula]:
        """The formulas of one statement, once no bare word in them or in K can be misread.

        `known` are comparisons whose word is a value for certain.
        """
        whole = And(*typed)
        if whole.traits & VALUED:
            names = self._names(whole.atoms())
            is_known = self._knowledge.vocabulary.is_compared
            own = [atom for atom in bare_comparisons(whole) if atom not in known]
            earlier = self._bare(name for name in names.compared if not is_known(name))
            self._refuse_ambiguity([*own, *earlier], names)
        return [unquoted(formula) for formula in typed]

    def _rule(self, rule: Text | Rule) -> Formula:
        return rule.formula if isinstance(rule, Rule) else self._read(as_formula(rule))[0]

    def _names(self, atoms: Iterable[Atom] = ()) -> Names:
        tables = [sheet.columns_with_values for sheet in self._sheets.values()]
        return Names(self._knowledge.vocabulary, tables, atoms)

    def _all_names(self) -> Names:
        """With the attributes of the theories and arguments: the words to quote in a file."""
        rules = [a.rule for a in self._arguments.at()]
        rules += [rule for theory in self._theories.values() for rule in theory]
        return self._names(atom for rule in rules for atom in rule.formula.atoms())

    def _bare(self, words: Iterable[str]) -> list[Comparison]:
        """K's comparisons that have one of these words as a bare value."""
        index = self._knowledge.bare_values
        return [atom for word in words for atom in index.get(word, ())] if index else []

    def _refuse_ambiguity(self, atoms: Iterable[Comparison], names: Names | None = None) -> None:
        for atom in atoms:
            names = names or self._names()
            if names.is_ambiguous(atom):
                if self._undecided is None:
                    raise ambiguous(atom)
                self._undecided.append(atom)

    @contextmanager
    def _as_one_step(self) -> Iterator[None]:
        """Several changes, of which all are made or none, and which one `undo` takes back."""
        with self._clock.lock:
            mark, history = self._mark(), self._history
            self._history = deque(maxlen=UNDO_STEPS)
            try:
                yield
            except BaseException:
                self._restore(mark)
                raise
            finally:
                self._history = history
            if self._differs_from(mark):
                history.append(mark)

    def _differs_from(self, mark: Mark) -> bool:
        """Whether the state is another, and not just one that was changed and changed back."""
        return bool(
            self._knowledge.ledger.changed_since(mark.knowledge)
            or self._arguments.changed_since(mark.arguments)
            or (self._sheets, self._current, self._theories) != mark[2:]
        )

    def _generalities(self, flags: Collection[str] | None = None) -> Generalities:
        from abslogic.argumentation.specificity import Generalities

        ledger = self._knowledge.resolved(flags).ledger
        if self._general is None or self._general[0] is not ledger.version:
            self._general = ledger.version, Generalities(ledger.at(), self._clock)
        return self._general[1]

    def _framework(self, arguments: Sequence[Argument]) -> Framework:
        """The attacks among some arguments, whose types must agree with each other's and K's."""
        from abslogic.argumentation.framework import Framework

        rules = [argument.rule for argument in arguments]
        if flags := self._knowledge.check(And(*[rule.formula for rule in rules])):
            rules = [rule.with_flags(flags) for rule in rules]
        return Framework(rules, self._generalities(flags))

    def _with_derivable(self) -> tuple[list[Argument], Framework]:
        """The framework of the arguments and of the rules that the current table derives."""
        from abslogic.argumentation.specificity import Generalities
        from abslogic.data.spelling import respell_rule
        from abslogic.induction.lifting import with_derivable

        evaluator = self._examiner(whole=True).evaluator
        arguments = [
            a._replace(rule=respell_rule(a.rule, evaluator.table.columns))
            for a in self._arguments.at()
        ]
        knowledge = Generalities(evaluator.background.premises, self._clock)
        evaluator.background.vocabulary.check(And(*[a.rule.formula for a in arguments]).atoms())
        return with_derivable(arguments, evaluator, knowledge)

    def _theory(self, theory: Any) -> Theory:
        """By its name, or as itself, or from the answer that holds it."""
        from abslogic.induction.theory import Theory

        held = getattr(theory, "theory", theory)
        return held if isinstance(held, Theory) else look_up("theory", theory, self._theories)

    def _keep(self, name: str | None, theory: Theory) -> None:
        if name is not None:
            self._theories = {**self._theories, as_name(name): theory}

    def _about(self, answer: Answer | None, keyword: str) -> Answer:
        answer = self._last if answer is None else answer
        if not isinstance(answer, Answer):
            raise Error(f"{keyword} follows a query, and there is no answer yet")
        if isinstance(answer, DetachedAnswer):
            raise answer.detached()
        return answer

    def _target(self, target: Text, table: str | None = None) -> Formula:
        """A formula or a column. In Python, a column's name needs no backticks."""
        if isinstance(target, str) and target in self._sheet(table).table.columns:
            return Predicate(target)
        return self._read(as_formula(target))[0]

    def _examiner(self, *, whole: bool = False) -> Examiner:
        """The current table, ready for a query. One that cannot work on shards asks for it `whole`."""
        examiner = self._sheet().examiner(self._knowledge, whole=whole)
        examiner.refuse_conflicts(self._adopted_from)
        return examiner

    def _adopted_from(self, premise: Premise) -> str | None:
        name = (premise.label or "").rpartition("_")[0]
        rules = self._theories.get(name, ())
        return name if any(rule.formula is unquoted(premise.stated) for rule in rules) else None


def look_up(noun: str, name: str, known: Mapping[str, Named]) -> Named:
    if as_name(name) not in known:
        names = [spell_name(other) for other in known]
        hint = suggest(name, names, f"the choice is {listing(names)}" if names else "")
        raise Error(f"there is no {noun} called {spell_name(name)}", hint=hint, about=name)
    return known[name]


def as_name(name: object) -> str:
    if not isinstance(name, str):
        raise Error(f"a name or label is text, not {name!r}")
    return name


def as_list(given: Any) -> list[Any]:
    """From one name, from several, or from None."""
    return [given] if isinstance(given, str) else [] if given is None else list(given)


def whole_number(option: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= 10**9:
        raise Error(f"{option} is a whole number from 1 to a billion, not {value!r}", about=value)
    return int(value)


def as_formula(text: Text) -> Formula:
    return text if isinstance(text, Formula) else parse_as_typed(text)


def as_formulas(texts: Texts | None) -> tuple[Formula, ...]:
    """From a list, one formula, or one text in which commas part the formulas."""
    if isinstance(texts, str):
        return parse_list(texts)
    if isinstance(texts, Iterable):
        return tuple(map(as_formula, texts))
    return () if texts is None else (as_formula(texts),)


def query(method: Method) -> Method:
    """A statement with an answer, which `why` can then explain."""

    @wraps(method)
    def ask(self: State, *arguments: Any, **options: Any) -> Any:
        with self._clock:
            self._last = answer = method(self, *arguments, **options)
            if answer.warnings and not self._scripted:
                Report("", answer.warnings).warn()
        return answer

    return cast(Method, ask)


def reading(method: Method) -> Method:
    """A method that looks at the state, and so waits for another thread's statement to end."""

    @wraps(method)
    def look(self: State, *arguments: Any, **options: Any) -> Any:
        with self._clock:
            return method(self, *arguments, **options)

    return cast(Method, look)


def change(method: Method) -> Method:
    """A statement that can be undone, and that changes nothing if it fails."""

    @wraps(method)
    def apply(self: State, *arguments: Any, **options: Any) -> Any:
        with self._clock:
            mark = self._mark()
            try:
                result = method(self, *arguments, **options)
            except BaseException:
                self._restore(mark)
                raise
            if self._mark() != mark:
                self._history.append(mark)
            if isinstance(result, Report) and not self._scripted:
                result.warn()
        return result

    return cast(Method, apply)
