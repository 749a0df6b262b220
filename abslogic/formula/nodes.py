"""Every kind of formula node, and the closed unions of them.

A new kind of node is a class in `base`, `atoms` or `relations`, and a member of a union here. mypy
then lists each place that has to handle it.
"""

from __future__ import annotations

from abslogic.formula.atoms import Comparison as Comparison
from abslogic.formula.atoms import Day as Day
from abslogic.formula.atoms import Membership as Membership
from abslogic.formula.atoms import Missing as Missing
from abslogic.formula.atoms import Predicate as Predicate
from abslogic.formula.atoms import Quantity as Quantity
from abslogic.formula.atoms import QuotedComparison as QuotedComparison
from abslogic.formula.atoms import Whole as Whole
from abslogic.formula.base import FALSE as FALSE
from abslogic.formula.base import IT as IT
from abslogic.formula.base import MAX_DEPTH as MAX_DEPTH
from abslogic.formula.base import NAMED as NAMED
from abslogic.formula.base import QUANTIFIED as QUANTIFIED
from abslogic.formula.base import QUOTED as QUOTED
from abslogic.formula.base import RELATED as RELATED
from abslogic.formula.base import TIMED as TIMED
from abslogic.formula.base import TRUE as TRUE
from abslogic.formula.base import VALUED as VALUED
from abslogic.formula.base import And as And
from abslogic.formula.base import At as At
from abslogic.formula.base import AttributeTest as AttributeTest
from abslogic.formula.base import Exists as Exists
from abslogic.formula.base import Forall as Forall
from abslogic.formula.base import Formula as Formula
from abslogic.formula.base import Iff as Iff
from abslogic.formula.base import Implies as Implies
from abslogic.formula.base import Not as Not
from abslogic.formula.base import Or as Or
from abslogic.formula.base import Quantifier as Quantifier
from abslogic.formula.base import Truth as Truth
from abslogic.formula.base import Xor as Xor
from abslogic.formula.base import as_text as as_text
from abslogic.formula.relations import Count as Count
from abslogic.formula.relations import Distinct as Distinct
from abslogic.formula.relations import Linear as Linear

# These unions are closed: each class of node must be in one. Code that tells kinds apart ends in
# `assert_never`, so that mypy lists every place that has to learn of a new kind.
Atom = Predicate | Comparison | Membership | Missing | Whole | Quantity
Connective = Not | And | Or | Xor | Implies | Iff
Relation = Linear | Count | Distinct
# What propositional logic does not look into.
Leaf = Truth | Atom | Relation | Forall | Exists | At
Node = Connective | Leaf


def as_node(formula: Formula) -> Node:
    """Give mypy the formula as a member of the closed union, for an exhaustive match."""
    return formula  # type: ignore[return-value]
