"""Entailment, rule induction, argumentation and probability on one formula AST."""

from abslogic.answer import Answer
from abslogic.engine import Engine
from abslogic.errors import DataError, Error, LimitError, OutOfTime, ParseError
from abslogic.formula import Formula
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.symbolic import from_sympy, to_sympy
from abslogic.syntax.parser import parse

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "DataError",
    "Engine",
    "Error",
    "Formula",
    "LimitError",
    "Literal",
    "OutOfTime",
    "ParseError",
    "Rule",
    "from_sympy",
    "parse",
    "to_sympy",
]
