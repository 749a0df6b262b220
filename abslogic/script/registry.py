"""The one registration of each statement, which feeds dispatch, `Engine`, `help` and completion.

The statement `entails` is the function `entails` in `abslogic/statements/entails.py`, under the
decorator `statement`. It takes the workspace, then the values of its grammar rule in their order,
then each `with_X` of that rule as the keyword `X`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from abslogic.workspace import Workspace

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
type NameKind = Literal["tables", "theories", "arguments", "labels", "attributes"]

_PACKAGE = "abslogic.statements"
_registered: dict[str, Registration] = {}


class Topic(Enum):
    """The headings of `help`, in order."""

    LOGIC = "knowledge and logic"
    MODELS = "models and policies"
    TABLES = "tables"
    PROBABILITY = "probability"
    RULES = "rules"
    ARGUMENTS = "arguments and dialogues"
    GENERAL = "files and housekeeping"


@dataclass(frozen=True, kw_only=True)
class statement:
    """Decorator that registers a function as the statement of its name.

    Attributes:
        topic: Where `help` lists it.
        usage: Its syntax, for `help`.
        purpose: A few words on what it is for.
        example: Statements that show it. Tests run them in a fresh engine.
        answers: It is a query, so `why` and `plot` are then about its result.
        yes_no: Its answer is a `Decision`, so `expect` can test it.
        changes: It runs in a transaction, and `undo` takes it back.
        timed: The time limit holds for it. If not, it takes the lock itself.
        takes_path: A string in it is a path, for completion.
        names: For completion, the kinds of name that can follow each of its words.
        choices: Likewise, the fixed words that can.
    """

    topic: Topic
    usage: str
    purpose: str
    example: str
    answers: bool = False
    yes_no: bool = False
    changes: bool = False
    timed: bool = True
    takes_path: bool = False
    names: Mapping[str, Sequence[NameKind]] = field(default_factory=dict)
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __call__(
        self, function: Callable[Concatenate[Workspace, Parameters], Result]
    ) -> Callable[Concatenate[Workspace, Parameters], Result]:
        _registered[function.__name__] = Registration(self, function)
        return function


@dataclass(frozen=True)
class Registration:
    """A statement's function, and what its decorator says `about` it."""

    about: statement
    function: Callable[..., Any]

    def run(
        self, workspace: Workspace, arguments: Sequence[Any], options: Mapping[str, Any]
    ) -> Any:
        """Call the function under the lock, the time limit and, if it changes, a transaction."""
        about = self.about
        if workspace.is_apart and not (about.changes or self.function.__name__ in ("undo", "quit")):
            return None
        if not about.timed:
            return self.function(workspace, *arguments, **options)
        with workspace.deadline:
            if about.changes:
                with workspace.transaction():
                    result = self.function(workspace, *arguments, **options)
            else:
                result = self.function(workspace, *arguments, **options)
            if about.answers:
                workspace.last_answer = result
        return result


@cache
def keywords() -> tuple[str, ...]:
    """The keywords of all statements, found without importing their modules."""
    return tuple(module.name for module in iter_modules(import_module(_PACKAGE).__path__))


def registration(keyword: str) -> Registration:
    """The statement with this keyword. Its module is imported on first use."""
    if keyword not in _registered:
        import_module(f"{_PACKAGE}.{keyword}")
    return _registered[keyword]
