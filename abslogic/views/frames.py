"""Answers that are tables, as records and as notebook output."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from abslogic.errors import Error, printable
from abslogic.formula.values import value_text

Records = list[dict[str, Any]]
_SHOWN_ROWS = 60


def _rules(rules: Iterable[Any]) -> Records:
    return [
        {
            "if": str(r.condition),
            "then": str(r.head),
            "covers": r.covers,
            "wrong": r.wrong,
            "confidence": r.confidence,
        }
        for r in rules
    ]


def _row(row: Any) -> dict[str, Any]:
    return {"row": row.number if row.label is None else row.label, **row.cells}


def _posterior(answer: Any) -> Records:
    return [
        {**_row(row), "outcome": d.outcome, "share": float(d.share)}
        for d in answer.posterior()
        for row in d.rows
    ]


def _covered(answer: Any) -> Records:
    return [{**_row(row), "positive": side} for side in (True, False) for row in answer.rows(side)]


def _sets(answer: Any) -> Records:
    numbered = enumerate(answer.sets, start=1)
    return [
        {answer.query[:-1]: n, **_premise(premise)}
        for n, premises in numbered
        for premise in premises
    ]


def _premise(premise: Any) -> dict[str, Any]:
    return {"label": premise.label, "formula": str(premise.formula)}


_RECORDS: dict[str, Callable[[Any], Records]] = {
    "distribution": lambda a: [{"value": k, "probability": v} for k, v in a.values.items()],
    "prob": _posterior,
    "path": lambda a: [
        {"path": " ".join(path), "probability": float(p)} for path, p in a.best(1000)
    ],
    "calibrate": lambda a: [{"mu": mu, "log_likelihood": score} for mu, score in a.curve.items()],
    "evaluate": lambda a: [{"actual": actual, **row} for actual, row in a.confusion.items()],
    "status": lambda a: [
        {
            "label": a.arguments[i].label,
            "rule": a.arguments[i].rule.text,
            "accepted": a.marks.undefeated(i, False),
        }
        for i in a.asked
    ],
    "forced": lambda a: [{"literal": str(literal)} for literal in a.literals],
    "why": lambda a: _posterior(a.answer) if hasattr(a.answer, "posterior") else records(a.answer),
    **dict.fromkeys(["covers", "derivable"], _covered),
    **dict.fromkeys(["conflicts", "repairs"], _sets),
    **dict.fromkeys(
        ["entails", "follows", "satisfiable", "redundant"],
        lambda a: list(map(_premise, a.premises)),
    ),
}


def records(subject: Any) -> Records:
    """What `to_frame` holds: rules, values, arguments, premises, or the rows behind a probability."""
    if hasattr(subject, "rules"):
        return _rules(subject.rules)
    if subject.query not in _RECORDS:
        raise Error(f"an answer to {subject.query} is no table", hint="to_dict() has its fields")
    return _RECORDS[subject.query](subject)


def html(subject: Any) -> str:
    """A table where the answer is one, above the lines that it does not repeat; otherwise its text."""
    text, query = str(subject), getattr(subject, "query", "")
    if query not in ("distribution", "status", "evaluate") and not hasattr(subject, "rules"):
        return _block(text)
    found = records(subject)
    if not found:
        return _block(text)
    head = "".join(f"<th>{escape(printable(name))}</th>" for name in found[0])
    body = "".join(
        f"<tr>{''.join(map(_cell, record.values()))}</tr>" for record in found[:_SHOWN_ROWS]
    )
    lines = text.split("\n")
    if query == "distribution":
        basis = max(i for i, line in enumerate(lines) if line.startswith("from "))
        notes = lines[basis:]
    else:
        notes = [line for line in lines if " -> " not in line and query != "status"]
    notes += [f"the first {_SHOWN_ROWS} of {len(found):,} are shown"] * (len(found) > _SHOWN_ROWS)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return table + _block("\n".join(notes))


def _block(text: str) -> str:
    return f"<pre>{escape(text)}</pre>" if text else ""


def _cell(value: Any) -> str:
    text = (
        "" if value is None else f"{value:.4g}" if isinstance(value, float) else value_text(value)
    )
    side = "left" if isinstance(value, str) else "right"
    return f'<td style="text-align: {side}"><code>{escape(printable(text))}</code></td>'
