"""The one formula AST, its printer and its rewrites."""

from abslogic.formula.nodes import (
    FALSE,
    IT,
    TRUE,
    And,
    At,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Iff,
    Implies,
    Membership,
    Not,
    Or,
    Predicate,
    Quantifier,
    Truth,
    Xor,
)
from abslogic.formula.printer import spell
from abslogic.formula.values import Value

__all__ = [
    "FALSE",
    "IT",
    "TRUE",
    "And",
    "At",
    "Atom",
    "Comparison",
    "Exists",
    "Forall",
    "Formula",
    "Iff",
    "Implies",
    "Membership",
    "Not",
    "Or",
    "Predicate",
    "Quantifier",
    "Truth",
    "Value",
    "Xor",
    "spell",
]
