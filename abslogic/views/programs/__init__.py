"""A theory as a program that predicts as it does: JSON, SQL and Prolog."""

from __future__ import annotations

import json
from typing import Any

from abslogic.answer import plain
from abslogic.induction.decision import Verdict
from abslogic.induction.scorecard import DOUBLING, Scorecard
from abslogic.induction.shares import probability
from abslogic.induction.theory import Theory
from abslogic.rows.background import Background
from abslogic.table.table import Table
from abslogic.views.programs import prolog, sql
from abslogic.views.programs.program import Program, ScoreProgram
from abslogic.views.programs.sql_scores import scores_as_sql


def as_sql(theory: Theory, background: Background, table: Table) -> str:
    spelt = theory.for_columns(table.schema)
    if isinstance(spelt, Scorecard):
        return scores_as_sql(ScoreProgram(spelt, background, table.schema), table.name)
    return sql.as_sql(Program(spelt, background, table.schema), table.name)


def as_prolog(theory: Theory, background: Background, table: Table) -> str:
    spelt = theory.for_columns(table.schema)
    if isinstance(spelt, Scorecard):
        return prolog.scores_as_prolog(ScoreProgram(spelt, background, table.schema))
    return prolog.as_prolog(Program(spelt, background, table.schema))


def as_json(name: str, theory: Theory) -> str:
    content = {"name": name, "target": str(theory.target), "default": theory.default}
    content |= _scores(theory) if isinstance(theory, Scorecard) else _decisions(theory)
    return json.dumps(plain(content), ensure_ascii=False, indent=2) + "\n"


def _scores(card: Scorecard) -> dict[str, Any]:
    rules = [rule.to_dict() | {"class": value} for rule, value in zip(card.rules, card.values)]
    numbers = {"base": card.base, "cutoff": card.cutoff, "points_to_double_odds": DOUBLING}
    return {"classes": card.classes, **numbers, "rules": rules}


def _decisions(theory: Theory) -> dict[str, Any]:
    rules = [
        rule.to_dict()
        | {"confidence": rule.confidence}
        | {"probability": probability(theory, Verdict(theory.values[index], "rule", index))}
        for index, rule in enumerate(theory)
    ]
    otherwise = probability(theory, Verdict(theory.default, "otherwise"))
    return {"default_probability": otherwise, "rules": rules}
