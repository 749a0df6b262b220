"""Subgroups, with their rates beside the base rate."""

from __future__ import annotations

from abslogic.answer import Records, detail, html, records, summary
from abslogic.errors import amount, counted, listing
from abslogic.formula import And
from abslogic.formula.rewrite import conjuncts
from abslogic.induction.drivers import Driver, Drivers
from abslogic.table import bits
from abslogic.views.layout import grid, indented
from abslogic.views.notebook import html_table


def percent(share: float) -> str:
    """Spell a share, but never as 0% or 100% by rounding."""
    digits = 1
    while 0 < share < 1 and digits < 12 and min(share, 1 - share) < 0.5 / 10 ** (digits + 1):
        digits += 1
    return f"{share:.{digits}%}"


def lift_text(rule: Driver) -> str:
    return f"{rule.lift:,.2f}"


def heading(answer: Drivers) -> str:
    """Say what was asked of which rows, and the base rate if there is just one."""
    rows = counted(answer.rows, "row")
    rows += f" with {', '.join(map(str, answer.given))}" if answer.given else ""
    if len(answer.bases) != 1:
        return f"{answer.target} in {rows}"
    ((head, base),) = answer.bases.items()
    return f"{head} in {percent(base)} of {rows}"


def _is_dependent(answer: Drivers) -> bool:
    rows = answer.searched if answer.is_sample else max(answer.searched, answer.rows)
    return answer.independent < 0.8 * rows


def _worth(answer: Drivers) -> list[str]:
    if not _is_dependent(answer):
        return []
    rows = counted(max(round(answer.independent), 1), "independent row")
    return [f"the rows repeat, have weights or hang together, and are worth about {rows}"]


def _nothing(answer: Drivers) -> str:
    if not answer.rows:
        return "too few rows: none " + "meets the evidence and " * bool(answer.given) + "settles it"
    if answer.too_few:
        return "too few rows with each outcome to tell a subgroup from chance"
    if not answer.searched:
        return "no subgroup can differ, since all these rows agree"
    if not answer.literals:
        return "no other column tells these rows apart"
    return "no subgroup differs by more than chance explains"


@summary.register
def _(answer: Drivers) -> list[str]:
    if not answer.rules:
        return [heading(answer), *indented([_nothing(answer), *_worth(answer)])]
    several = len(answer.bases) > 1
    rows = [["lift", "rate", "95% interval", *["base"] * several, "rows", "subgroup"]]
    for rule in answer.rules:
        rates = [percent(rule.confidence), " to ".join(map(percent, rule.interval))]
        rates += [percent(rule.base)] * several
        text = rule.text if several else str(rule.condition)
        rows.append([lift_text(rule), *rates, amount(rule.covers or 0), text])
    return [heading(answer), *indented([*grid(rows, range(len(rows[0]) - 1)), *_worth(answer)])]


def _explained(answer: Drivers, rule: Driver) -> list[str]:
    task, covers = answer.tasks[rule.head], rule.covers or 0
    low, high = map(percent, rule.interval)
    lines = [
        f"{percent(rule.confidence)} ({amount(covers - rule.wrong)}/{amount(covers)}) against "
        f"{percent(rule.base)} in all; expect {low} to {high} on new rows"
    ]
    parts = conjuncts(rule.condition)
    for part in parts if len(parts) > 1 else ():
        wider, wrong = answer.counts(And(*[p for p in parts if p is not part]), rule.head)
        lines.append(f"without {part}: {percent(1 - wrong / wider)} of {counted(wider, 'row')}")
    side = task.positives if rule.lift > 1 else task.negatives
    examples = task.table.rows(bits.rows(side & task.evaluator.where(rule.condition), 3), ())
    return [rule.text, *indented([*lines, f"such as {listing(examples)}"])]


@detail.register
def _(answer: Drivers) -> list[str]:
    lines = [heading(answer)] if answer.rules else [heading(answer), f"  {_nothing(answer)}"]
    lines += [line for rule in answer.rules for line in _explained(answer, rule)]
    if answer.literals:
        sample = f", in a sample of {answer.searched:,} rows" * answer.is_sample
        lines += [
            f"a subgroup has up to {answer.longest:,} of {counted(answer.literals, 'literal')}"
            f"{sample}; noise would give one in under 5% of tables",
            *_worth(answer),
        ]
    return lines


@records.register
def _(answer: Drivers) -> Records:
    return [
        {"if": str(rule.condition), "then": str(rule.head), "covers": rule.covers}
        | {"wrong": rule.wrong, "rate": rule.confidence, "low": rule.interval[0]}
        | {"high": rule.interval[1], "base": rule.base, "lift": rule.lift}
        for rule in answer.rules
    ]


html.register(Drivers, lambda answer: html_table(answer, heading(answer), *_worth(answer)))
