"""Entailment, rule induction, argumentation and probability on one formula AST."""

from importlib import import_module
from typing import Any

from abslogic.answer import Answer
from abslogic.engine import Engine
from abslogic.errors import Caution, DataError, Error, LimitError, OutOfTime, ParseError, PeerError
from abslogic.formula import Formula
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.symbolic import from_sympy, to_sympy
from abslogic.syntax.parser import parse

__version__ = "0.1.0"

# These need libraries that are slow to import.
_LAZY = {
    "AbstractionClassifier": "abslogic.estimators.abstraction",
    "RemoteParty": "abslogic.dialogue.remote",
    "RuleClassifier": "abslogic.estimators.rules",
    "load_ipython_extension": "abslogic.cli.notebook",
    "read_mnist": "abslogic.io.formats.idx",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'abslogic' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


__all__ = [
    "AbstractionClassifier",
    "Answer",
    "Caution",
    "DataError",
    "Engine",
    "Error",
    "Formula",
    "LimitError",
    "Literal",
    "OutOfTime",
    "ParseError",
    "PeerError",
    "Rule",
    "RuleClassifier",
    "from_sympy",
    "parse",
    "read_mnist",
    "to_sympy",
]
