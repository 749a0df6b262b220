"""The tree of a feature model as labelled formulas, and reading it back from them.

K keeps nothing else of the tree, so it survives `save`, `undo` and `forget` as any formula does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from abslogic.formula import And, Count, Formula, Iff, Implies, Or, Predicate

GROUPS = ("mandatory", "optional", "or", "alternative")

# The label may go on with a number and a file's name, which keep it unique.
_KIND = re.compile(rf": (root|{'|'.join(GROUPS)}|\[[0-9.*]+\])(?: [0-9]+)?(?: \(.*\))?")


class Cardinality(NamedTuple):
    """How many features of a group go with their parent. None is no limit."""

    low: int
    high: int | None

    def __str__(self) -> str:
        if self.low == self.high:
            return f"[{self.low}]"
        return f"[{self.low}..{'*' if self.high is None else self.high}]"


class Branch(NamedTuple):
    """What one formula says of the tree. The root is the child of no parent."""

    kind: str
    parent: Predicate | None
    children: Sequence[Predicate]


def root_formula(root: Predicate) -> tuple[str, Formula]:
    return f"{root.name}: root", root


def group_formulas(
    parent: Predicate, kind: str | Cardinality, children: Sequence[Predicate]
) -> list[tuple[str, Formula]]:
    """Give a group's labels and formulas: one for each child if they are independent, or else one."""
    if kind in ("mandatory", "optional"):
        link = Iff if kind == "mandatory" else Implies
        return [(f"{child.name}: {kind}", link(child, parent)) for child in children]
    low, high = kind if isinstance(kind, Cardinality) else (1, None if kind == "or" else 1)
    some = Or(*children)
    parts: list[Formula] = [Iff(parent, some) if low == 1 else Implies(some, parent)]
    if low > 1:
        parts.append(Implies(parent, Count("=" if low == high else ">=", low, *children)))
    if high is not None and high < len(children) and not low == high > 1:
        parts.append(Count("<=", high, *children))
    return [(f"{parent.name}: {kind}", And(*parts))]


def branch_of(label: str | None, formula: Formula) -> Branch | None:
    """Recognise what `root_formula` or `group_formulas` made."""
    if label is None or ": " not in label:
        return None
    if isinstance(formula, Predicate):
        return Branch("root", None, [formula]) if _kind(label, formula) == "root" else None
    link = formula.parts[0] if isinstance(formula, And) else formula
    if not isinstance(link, Iff | Implies):
        return None
    left, right = link.parts
    if (kind := _kind(label, left)) in ("mandatory", "optional") or isinstance(link, Implies):
        parent, some = right, left
    else:
        parent, some = left, right
    kind = kind or _kind(label, parent)
    members = some.parts if isinstance(some, Or) else [some]
    children = [member for member in members if isinstance(member, Predicate)]
    if kind is None or not isinstance(parent, Predicate) or len(children) < len(members):
        return None
    return Branch(kind, parent, children)


def _kind(label: str, subject: Formula) -> str | None:
    """Give the word after the feature's name, if the label is about this feature."""
    if not (isinstance(subject, Predicate) and label.startswith(subject.name)):
        return None
    match = _KIND.fullmatch(label, len(subject.name))
    return match[1] if match else None
