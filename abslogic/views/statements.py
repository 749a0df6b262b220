"""State as the statements that rebuild it."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.formula.rewrite import attributes
from abslogic.formula.values import spell_name, spell_value
from abslogic.induction.theory import Theory
from abslogic.logic.components import components
from abslogic.logic.reasoner import Premise


def theory_statements(name: str, theory: Theory) -> list[str]:
    own = spell_name(name)
    default = "" if theory.default is None else f" default {spell_value(theory.default)}"
    lines = [f"theory {own} for {theory.target}{default}"]
    for rule in theory.rules:
        counts = "" if rule.covers is None else f" covers {rule.covers} wrong {rule.wrong}"
        lines.append(f"rule {own}: {rule}{counts}")
    return lines


def theory_as_abl(name: str, theory: Theory, premises: Sequence[Premise]) -> str:
    """With the part of K that its predictions can depend on."""
    own = [theory.column, *[name for rule in theory for name in attributes(rule.condition)]]
    linked = [attributes(premise.formula) for premise in premises]
    group = components([own, *linked])
    needed = [p for p, names in zip(premises, linked) if names and group[names[0]] == group[own[0]]]
    return "\n".join(
        [*[f"know {p.statement}" for p in needed], *theory_statements(name, theory), ""]
    )
