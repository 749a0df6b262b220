"""Derivations as text. A long one is folded, but never over its deciding rule or a `given`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from abslogic.answer import Records, summary
from abslogic.deadline import Deadline
from abslogic.errors import counted, display_width, listing
from abslogic.formula import FALSE, TRUE, Formula
from abslogic.formula.values import spell_name
from abslogic.logic.derivation import MOST_SECONDS, Derivation, Step, derive_each
from abslogic.logic.derivation_branch import MOST_STEPS
from abslogic.logic.derivation_facts import opposite
from abslogic.logic.entailment import Question
from abslogic.logic.premise import Premise
from abslogic.views import Derived
from abslogic.views.layout import SHOWN, brief, indented
from abslogic.views.logic import likewise, quoted, verdict

MOST_LINES = 40
_WIDEST_CLAIM = 48  # a longer one pushes only its own reason to the right

NO_STEPS = (
    f"no step-by-step derivation was found within {MOST_STEPS:,} steps and {MOST_SECONDS} s "
    "(or the time limit)"
)


def is_given(step: Step) -> bool:
    """Whether a step uses a given formula."""
    return step.premise is not None and step.premise.serial < 0


def folded(steps: Sequence[Step], most: int, *, shows_given: bool = True) -> list[list[Step]]:
    """Group the steps for showing about `most`: a group of several is folded.

    Those that stay are the first and last few, the deciding rule, which is the last formula of K to
    be applied, the first use of each given formula, and the suppositions of the last steps.
    """
    if len(steps) <= most:
        return [[step] for step in steps]
    from_k = [s for s in steps if s.premise and not is_given(s) and not s.premise.declaration]
    rules = [
        s for s in from_k if s.earlier or (s.premise and s.conclusion is not s.premise.formula)
    ]
    kept = [*steps[: most // 4], *steps[-most // 3 :], *from_k[-1:], *rules[-1:]]
    if shows_given:
        kept += {step.premise: step for step in reversed(steps) if is_given(step)}.values()
    shown = {step.number for step in kept}
    shown.update(number for step in kept for number in step.scope[-most // 8 :])
    groups: list[list[Step]] = []
    for is_shown, run in groupby(steps, lambda step: step.number in shown):
        members = list(run)
        groups += [[step] for step in members] if is_shown else [members]
    return groups


def claim(step: Step) -> str:
    """Say what a step concludes or supposes."""
    if step.individual and step.conclusion is TRUE:
        return f"take any {spell_name(step.individual)}"
    if step.individual:
        return f"take {spell_name(step.individual)} such that {step.conclusion}"
    if step.is_supposition:
        return f"suppose {step.conclusion}"
    return "contradiction" if step.conclusion is FALSE else str(step.conclusion)


def citation(step: Step, *, is_repeat: bool = False) -> str:
    """Name the premise of a step. One that has been quoted already is named briefly."""
    premise = step.premise
    if premise is None:
        return "" if step.earlier or step.is_supposition else "by logic alone"
    if premise.label is None and claim(step) == premise.statement:
        return "given" if is_given(step) else "known"
    if is_repeat and not is_given(step):
        return f"by {spell_name(premise.label) if premise.label else brief(premise.statement)}"
    return f"by {quoted(premise)}"


def fold_note(group: Sequence[Step]) -> str:
    """Say what a group of folded steps holds."""
    premises = dict.fromkeys(step.premise for step in group if step.premise)
    names = listing(premises, 3)
    names = names if len(names) <= _WIDEST_CLAIM else counted(len(premises), "premise")
    by = f", by {names}" if premises else ""
    return f"steps {group[0].number} to {group[-1].number}{by}"


def _earlier(step: Step, steps: Sequence[Step]) -> str:
    """Cite the earlier steps. A supposition that is closed and its last step make a range."""
    cited: list[str] = []
    first = steps[0].number
    for number in step.earlier:
        closed = [outer for outer in steps[number - first].scope if outer not in step.scope]
        if closed and closed[0] != number and cited[-1:] == [str(closed[0])]:
            cited[-1] += f"-{number}"
        else:
            cited.append(str(number))
    return f"from {', '.join(cited)}" if cited else ""


def _is_next_case(step: Step, steps: Sequence[Step]) -> bool:
    """Whether a supposition takes the place of the one before it, which bars alone do not show."""
    index = step.number - steps[0].number
    return step.is_supposition and index > 0 and len(steps[index - 1].scope) >= len(step.scope)


def derivation_lines(derivation: Derivation, most: int = MOST_LINES) -> list[str]:
    """Write a derivation as indented lines, folded if it has more than `most` steps."""
    steps = derivation.steps
    if not derivation.is_stepwise:
        return indented([*map(quoted, derivation.premises), NO_STEPS])
    digits, seen = len(str(steps[-1].number)), set()
    groups = folded(steps, most)
    rows = []
    for step, *others in groups:
        if others:
            rows.append((f"{'':{digits}}  ... {fold_note([step, *others])}", ""))
            continue
        reason = [_earlier(step, steps), citation(step, is_repeat=step.premise in seen)]
        seen.add(step.premise)
        bars, alternative = "| " * len(step.scope), "or " * _is_next_case(step, steps)
        left = f"{step.number:{digits}}. {bars}{alternative}{claim(step)}"
        rows.append((left, " ".join(filter(None, reason))))
    widths = (display_width(left) for left, reason in rows if reason)
    column = max((width for width in widths if width <= _WIDEST_CLAIM), default=0)
    lines = [f"{a}{' ' * (column - display_width(a))}   {b}".rstrip() for a, b in rows]
    if len(groups) < len(steps):
        lines.append(f"the JSON and the frame of why list all {counted(len(steps), 'step')}")
    return indented(lines)


def _under(lead: str, derivation: Derivation) -> list[str]:
    """Put a derivation under its lead, unless it is one step that uses nothing."""
    is_bare = derivation.is_stepwise and len(derivation.steps) == 1 and not derivation.premises
    return [lead] if is_bare else [lead, *derivation_lines(derivation)]


def derive_verdict(answer: Question) -> Derived:
    """Derive a question's formula, its negation or a contradiction, as the verdict says."""
    goals = {"entailed": answer.formula, "inconsistent": FALSE}
    goal = goals[verdict(answer)] if verdict(answer) in goals else opposite(answer.formula)
    derivations = derive_each([(answer.premises, goal)], answer.deadline)
    return Derived(_under(summary(answer)[0], derivations[0]), derivations)


def derive_conflicts(conflicts: Sequence[Sequence[Premise]]) -> list[Derivation]:
    """Derive a contradiction from each set of premises."""
    return derive_each([(premises, FALSE) for premises in conflicts], Deadline())


def derive_findings(
    findings: Sequence[Formula], reason: Callable[[Formula], Sequence[Premise]], deadline: Deadline
) -> Derived:
    """Derive the first findings, each from its `reason`, and then name the rest."""
    derivations = derive_each([(reason(goal), goal) for goal in findings[:SHOWN]], deadline)
    lines = []
    for goal, derivation in zip(findings, derivations):
        lead = f"{goal}, {'because' if derivation.premises else 'by logic alone'}"
        lines += _under(lead, derivation)
    return Derived([*lines, *likewise(findings[SHOWN:])], derivations)


def step_records(steps: Iterable[Step]) -> Records:
    """List steps as the rows of a frame."""
    return [
        {
            "step": step.number,
            "formula": str(step.formula),
            "premise": str(step.premise) if step.premise else None,
            "from": list(step.earlier),
        }
        for step in steps
    ]
