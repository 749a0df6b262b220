"""What the arguments made of a case."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from abslogic.answer import Records, detail, html, records, summary
from abslogic.argumentation.defaults import Instance
from abslogic.argumentation.presumption import Presumption
from abslogic.errors import counted, listing
from abslogic.formula import IT
from abslogic.formula.rewrite import attributes, constants, rename_terms
from abslogic.formula.values import spell_name
from abslogic.views.layout import SHOWN, cut, indented
from abslogic.views.notebook import html_table

APPLIED = ("fired", "defeated", "disagreed")
_MOST_APPLIED = 40


def name_of(answer: Presumption, instance: Instance) -> str:
    """Spell an argument's label, with the individual unless that is `it`."""
    label = spell_name(answer.policy.arguments[instance.position].label)
    return label if instance.individual == IT else f"{label}({spell_name(instance.individual)})"


def rule_of(answer: Presumption, instance: Instance) -> str:
    """Spell an argument's rule, as it speaks of the individual."""
    rule = answer.policy.arguments[instance.position].rule
    return str(rename_terms(rule.formula, {IT: instance.individual}))


def central(answer: Presumption) -> list[Instance]:
    """List the decisive arguments from the last back, each with all those in its dispute."""
    rivals: dict[Instance, list[Instance]] = {}
    for instance, outcome in answer.outcomes.items():
        for other in outcome.by:
            rivals.setdefault(instance, []).append(other)
            rivals.setdefault(other, []).append(instance)
    chosen: dict[Instance, None] = {}
    for link in reversed(answer.decisive):
        queue = [link]
        for instance in queue:
            if instance not in chosen:
                chosen[instance] = None
                queue += rivals.get(instance, ())
    return list(chosen)


def applied(answer: Presumption) -> list[Instance]:
    """List the arguments that applied, those that bear most on the question first."""
    others = [i for i, outcome in answer.outcomes.items() if outcome.fate in APPLIED]
    return list(dict.fromkeys([*central(answer), *_nearest_first(answer, others)]))


def _nearest_first(answer: Presumption, instances: Iterable[Instance]) -> list[Instance]:
    """Sort by whether an argument is about the question's individuals, and its attributes."""
    individuals, names = constants(answer.formula) or [IT], set(attributes(answer.formula))

    def distance(instance: Instance) -> tuple[bool, bool]:
        head = answer.policy.rules[instance.position].head
        return instance.individual not in individuals, head.column not in names

    return sorted(instances, key=distance)


def _stated(answer: Presumption, instance: Instance) -> str:
    return f"{name_of(answer, instance)}: {rule_of(answer, instance)}"


def _lead(answer: Presumption) -> str:
    if answer.decisive:
        return f"{answer.verdict}{', by a disagreement of' if answer.verdict == 'undecided' else ', by'}"
    return {
        "certain": "certain: it follows with no argument",
        "rejected": "rejected: its negation follows with no argument",
        "undecided": "undecided: neither it nor its negation follows",
    }[answer.verdict]


def _deciding(answer: Presumption) -> list[Instance]:
    """The chain that gave the verdict, or the arguments whose disagreement left it undecided."""
    rivals = [other for i in answer.decisive for other in answer.outcomes[i].by]
    return list(dict.fromkeys([*answer.decisive, *rivals]))


@summary.register
def _(answer: Presumption) -> list[str]:
    shown = _deciding(answer)
    # The end of a chain is what decides.
    lines = [_stated(answer, instance) for instance in shown[-SHOWN:]]
    earlier = [f"... {counted(len(shown) - SHOWN, 'earlier argument')}"] * (len(shown) > SHOWN)
    return [_lead(answer), *indented([*earlier, *lines])]


def _fate(answer: Presumption, instance: Instance) -> str:
    outcome = answer.outcomes[instance]
    others = listing(name_of(answer, other) for other in outcome.by)
    if outcome.fate == "defeated":
        blockers = answer.policy.framework.blockers[instance.position]
        blocked = all(blockers >> other.position & 1 for other in outcome.by)
        return f"{'blocked' if blocked else 'defeated'} by {others}"
    return {
        "fired": "fired",
        "disagreed": f"disagreed with {others}",
        "refuted": "its head is refuted",
        "unmet": f"lacks {listing(outcome.lacks)}",
    }[outcome.fate]


@detail.register
def _(answer: Presumption) -> list[str]:
    def said(instances: Iterable[Instance]) -> list[str]:
        return [f"{_stated(answer, i)}  # {_fate(answer, i)}" for i in instances]

    lead = _lead(answer)
    if answer.decisive:
        names = [name_of(answer, instance) for instance in _deciding(answer)]
        lead += f" {'..., ' * (len(names) > SHOWN)}{', '.join(names[-SHOWN:])}"
    every, lines = applied(answer), [lead]
    chosen = set(every[:_MOST_APPLIED])
    in_order = [instance for instance in answer.outcomes if instance in chosen]
    stages: list[str] = []
    for stage, instances in groupby(in_order, lambda i: answer.outcomes[i].stage):
        stages += [f"stage {stage}", *indented(said(instances))]
    lines += indented(cut(stages, len(every), "argument", len(chosen)))
    # Most arguments have nothing to say of most individuals.
    about = {*(constants(answer.formula) or [IT]), *[i.individual for i in answer.decisive]}
    idle = [
        i for i, o in answer.outcomes.items() if o.fate not in APPLIED and i.individual in about
    ]
    if idle:
        shown = said(_nearest_first(answer, idle)[:SHOWN])
        lines += indented(["did not apply", *indented(cut(shown, len(idle), "argument"))])
    return lines if answer.outcomes else [lead, "  there is no argument"]


@records.register
def _(answer: Presumption) -> Records:
    return [
        {
            "stage": outcome.stage,
            "label": answer.policy.arguments[instance.position].label,
            "individual": instance.individual,
            "rule": answer.policy.arguments[instance.position].rule.text,
            "outcome": outcome.fate,
            "by": ", ".join(map(answer.name, outcome.by)),
            "lacks": ", ".join(map(str, outcome.lacks)),
        }
        for instance, outcome in answer.outcomes.items()
    ]


html.register(Presumption, lambda answer: html_table(answer, *summary(answer)))
