"""A theory as a program that predicts as it does: JSON, SQL and Prolog."""

from __future__ import annotations

import json

from abslogic.answer import plain
from abslogic.induction.decision import Verdict
from abslogic.induction.shares import probability
from abslogic.induction.theory import Theory
from abslogic.views.programs.program import Program
from abslogic.views.programs.prolog import as_prolog
from abslogic.views.programs.sql import as_sql

__all__ = ["Program", "as_json", "as_prolog", "as_sql"]


def as_json(name: str, theory: Theory) -> str:
    rules = [
        rule.to_dict()
        | {"confidence": rule.confidence}
        | {"probability": probability(theory, Verdict(theory.values[index], "rule", index))}
        for index, rule in enumerate(theory)
    ]
    content = {
        "name": name,
        "target": str(theory.target),
        "default": theory.default,
        "default_probability": probability(theory, Verdict(theory.default, "otherwise")),
        "rules": rules,
    }
    return json.dumps(plain(content), ensure_ascii=False, indent=2) + "\n"
