"""A statement's arguments, which Python can give as text, as objects or as lists of either."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date
from numbers import Integral
from typing import Any

from abslogic.answer import Answer
from abslogic.errors import Error, listing
from abslogic.formula import IT, TRUE, At, Formula, Predicate
from abslogic.formula.rewrite import attributes, literal, with_quotes
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.logic.scope import Scope
from abslogic.logic.valuation import Variable
from abslogic.script.ambiguity import read_formulas
from abslogic.syntax.parser import parse_as_typed, parse_list
from abslogic.workspace import Workspace, as_name, look_up
lazy from abslogic.induction.theory import Theory

type Text = Formula | str
type Texts = Text | Iterable[Text]


def as_typed(text: Text) -> Formula:
    """The formula, which may still record the quotes that `read_formulas` needs."""
    return text if isinstance(text, Formula) else parse_as_typed(text)


def all_as_typed(texts: Texts | None) -> tuple[Formula, ...]:
    """From a list, one formula, one text in which commas part the formulas, or a dict of values."""
    if isinstance(texts, Mapping):
        return tuple(_stating(name, value) for name, value in texts.items() if value is not None)
    if texts is None:
        return ()
    if isinstance(texts, str):
        return parse_list(texts)
    return tuple(map(as_typed, texts)) if isinstance(texts, Iterable) else (as_typed(texts),)


def _stating(name: object, value: Any) -> Formula:
    if not isinstance(value, str | bool | int | float | date):
        raise Error(f"{name!r} must be yes/no, a number, a date or text, not {value!r}")
    return with_quotes(literal(as_name(name), "=", value), [str(value)])


def read_formula(workspace: Workspace, text: Text) -> Formula:
    return read_formulas(workspace, (as_typed(text),))[0]


def read_evidence(workspace: Workspace, given: Texts | None) -> tuple[Formula, ...]:
    return read_formulas(workspace, all_as_typed(given))


def read_question(
    workspace: Workspace, formula: Text, given: Texts | None
) -> tuple[Formula, tuple[Formula, ...]]:
    """A formula and what is given with it, which are read together."""
    formulas = read_formulas(workspace, (as_typed(formula), *all_as_typed(given)))
    return formulas[0], formulas[1:]


def read_rule(workspace: Workspace, rule: Text | Rule) -> Formula:
    return rule.formula if isinstance(rule, Rule) else read_formula(workspace, rule)


def read_target(workspace: Workspace, target: Text, table: str | None = None) -> Formula:
    """A formula or a column. In Python, a column's name needs no backticks."""
    if isinstance(target, str) and target in workspace.table(table).table.schema:
        return Predicate(target)
    return read_formula(workspace, target)


def read_column(workspace: Workspace, column: Text) -> tuple[str, int | None]:
    """The name and the time in `room` or `room@3`."""
    named, time = read_target(workspace, column), None
    if isinstance(named, At):
        time, named = named.time, named.parts[0]
    if not isinstance(named, Predicate) or named.term != IT:
        raise Error(f"expected a column, not {named}", hint="a formula's chance is its prob")
    return named.name, time


def read_theory(workspace: Workspace, theory: Any) -> Theory:
    """A theory by its name, or as itself, or from the answer that holds it."""
    held = getattr(theory, "theory", theory)
    return held if isinstance(held, Theory) else look_up("theory", theory, workspace.theories)


def as_list(given: Any) -> list[Any]:
    """From one name, from several, or from None."""
    if given is None:
        return []
    return [given] if isinstance(given, str) else list(given)


def whole_number(option: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= 10**9:
        raise Error(f"{option} is a whole number from 1 to a billion, not {value!r}", about=value)
    return int(value)


def read_scope(workspace: Workspace, given: Texts | None, also: Formula = TRUE) -> Scope:
    """K with the given formulas. `also` is the rest of the question, as it was typed."""
    typed = all_as_typed(given)
    *meant, also = read_formulas(workspace, (*typed, also))
    return Scope(workspace.knowledge, meant, typed, also)


def read_variables(workspace: Workspace, scope: Scope, named: Texts | None) -> list[Variable]:
    """The attributes in a list. In Python, a name needs no backticks."""
    listed = [named] if isinstance(named, str | Formula) else list(named or ())
    formulas = [
        formula
        for item in listed
        for formula in (
            [Predicate(item)]
            if item in workspace.knowledge.vocabulary.kinds
            else all_as_typed(item)
        )
    ]
    return list(dict.fromkeys(map(scope.variable, formulas)))


def read_goal_as_typed(workspace: Workspace, goal: Text) -> Formula:
    """In Python, an attribute's name needs no backticks."""
    is_name = isinstance(goal, str) and goal in workspace.knowledge.vocabulary.kinds
    return Predicate(str(goal)) if is_name else as_typed(goal)


def read_goal(workspace: Workspace, given: Texts | None, goal: Text) -> tuple[Scope, Formula]:
    """A scope, and a goal in it: an attribute of any type, or a formula."""
    typed = read_goal_as_typed(workspace, goal)
    if isinstance(typed, Predicate):
        scope = read_scope(workspace, given)
        return scope, scope.variable(typed)
    scope = read_scope(workspace, given, typed)
    return scope, scope.reading(read_formula(workspace, typed))


def about_arguments(workspace: Workspace, goal: Formula | None) -> list[str]:
    """Warn that a question of K alone leaves out the arguments for its goal."""
    names = attributes(goal) if goal is not None else []
    labels = [a.label for a in workspace.arguments.at() if a.rule.head.column in names]
    text = f"this is about the knowledge alone, without {listing(labels, spell=spell_name)}"
    return [f"{text}; concludes also applies the arguments"] * bool(labels)


def with_warnings[Warned: Answer](answer: Warned, scope: Scope, more: Iterable[str] = ()) -> Warned:
    """Pass on to an answer what its scope noticed of mistyped words, and any `more` warnings."""
    vars(answer)["warnings"] = (*scope.warnings, *more)
    return answer
