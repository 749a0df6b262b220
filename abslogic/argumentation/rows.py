"""Applying a policy to every row of a table, stage by stage.

Each argument gets a yes/no column that says in which rows it fired, and K gets the formula
`fired -> head`. Bodies are then evaluated as any formula is. The few rows that show a clash or a
further need are judged one by one, by `Trial`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from operator import itemgetter, or_
from typing import NamedTuple

import numpy as np

from abslogic.argumentation.defaults import Instance, Trial
from abslogic.argumentation.framework import Framework, members
from abslogic.argumentation.influence import reached
from abslogic.argumentation.policy import Policy, judge
from abslogic.formula import IT, And, Formula, Implies, Predicate
from abslogic.formula.rewrite import attributes, constants, rename_terms
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.premise import Premise
from abslogic.rows.background import Background
from abslogic.rows.completion import description
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.settling import settled_columns, with_columns
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.codes import kinds_of
from abslogic.table.columns import Column, YesNoColumn


class _Plan(NamedTuple):
    """What a part needs of a policy. The formulas are in the table's terms."""

    framework: Framework
    stages: Sequence[Sequence[int]]
    bodies: Sequence[Formula]
    heads: Sequence[Formula]


class _Judged(NamedTuple):
    fired: list[Bits]  # for each argument
    doubtful: Bits  # the rows that need a trial of their own


def presumed_columns(
    evaluator: Evaluator, policy: Policy, knowledge: Knowledge, names: Sequence[str]
) -> dict[str, Column]:
    """Find what K, and then the arguments, settle for some attributes. The result is `Table.lazily`'s."""
    table, rules, individuals = evaluator.table, policy.rules, [IT]
    named = constants(And(*[premise.formula for premise in evaluator.background.premises]))
    individuals += named if evaluator.background.entangled else []
    tested = And(*[rule.formula for rule in rules])
    for name in filter(table.schema.__contains__, attributes(tested)):
        table.require(name)
    instances = [Instance(p, individual) for individual in individuals for p in range(len(rules))]
    links = [
        Implies(_flag(index), rename_terms(rules[position].head.formula, {IT: individual}))
        for index, (position, individual) in enumerate(instances)
    ]
    background = Background(knowledge, table, links)
    bodies = [background.read(rule.condition, table) for rule in rules]
    heads = [background.read(rule.head.formula, table) for rule in rules]
    evaluator = Evaluator(table, background)
    # Where K ties its individuals to the row, each row needs a trial.
    stages = [] if background.entangled else policy.stages
    judged = table.lazily(_judged, evaluator, _Plan(policy.framework, stages, bodies, heads))
    doubtful = table.row_set(itemgetter(1), judged)
    # What is concluded of K's individuals can bear on the order of the stages.
    strict = Knowledge.of([p for p in background.premises if p.serial >= 0], knowledge.deadline)
    trial = partial(Trial, policy, strict, spelling=cache(lambda f: background.read(f, table)))
    if named and trial([]).stages != policy.stages:
        doubtful = table.everything
    indices = bits.rows(doubtful & table.present)
    fired = _tried(evaluator, indices, trial, tested, instances)
    return table.lazily(_columns, evaluator, judged, indices, fired, names)


def _flag(index: int) -> Predicate:
    return Predicate(f"\0fired {index}")


def _concluding(evaluator: Evaluator, fired: Iterable[Bits]) -> Evaluator:
    size = evaluator.table.size
    flags = {_flag(p).name: YesNoColumn(size=size, true=rows) for p, rows in enumerate(fired)}
    return with_columns(evaluator, flags)


def _judged(evaluator: Evaluator, plan: _Plan) -> _Judged:
    """Run the stages on all the rows of a part."""
    nothing = evaluator.nothing
    fired, met = [nothing] * len(plan.heads), [nothing] * len(plan.heads)
    current = _concluding(evaluator, fired)
    for stage in plan.stages:
        applicable = {}
        for p in stage:
            evaluator.background.deadline.check()
            met[p] = current.where(plan.bodies[p])
            applicable[p] = met[p] & ~current.where(plan.heads[p], False)
        for p, rows in _fired(plan.framework, applicable, evaluator).items():
            fired[p] = rows
        current = _concluding(evaluator, fired)
    if not plan.stages:
        return _Judged(fired, evaluator.table.everything)
    # Heads that clash only in this row, and bodies that a later conclusion has met.
    doubtful = current.conflicts
    for before, body, head in zip(met, plan.bodies, plan.heads):
        if bits.some(late := current.where(body) & ~before):
            doubtful = doubtful | late & ~current.where(head)
    return _Judged(fired, doubtful)


def _fired(
    framework: Framework, applicable: dict[int, Bits], evaluator: Evaluator
) -> dict[int, Bits]:
    """Judge each group of opponents once for each set of them that applies to some row."""
    fired: dict[int, Bits] = {}
    for position in applicable:
        if position in fired:
            continue
        group = list(members(reached(framework.opponents, 1 << position)))
        fired |= {p: applicable[p] for p in group}
        disputes = (
            applicable[p] & applicable[q] for p in group for q in members(framework.opponents[p])
        )
        contested = reduce(or_, disputes, evaluator.nothing)
        if not len(rows := bits.rows(contested)):
            continue
        first, kinds = kinds_of((bits.at(applicable[p], rows), 2) for p in group)
        patterns = np.array([bits.at(applicable[p], rows[first]) for p in group]).T
        wins = np.zeros_like(patterns)
        for pattern, winners in zip(patterns, wins):
            evaluator.background.deadline.check()
            ruling = judge(framework, np.array(group)[pattern].tolist())
            winners[np.searchsorted(group, ruling.fired)] = True
        for p, winning in zip(group, wins.T):
            fired[p] = applicable[p] & ~bits.of(rows[~winning[kinds]], evaluator.table.size)
    return fired


def _tried(
    evaluator: Evaluator,
    rows: Array,
    trial: Callable[[list[Premise]], Trial],
    tested: Formula,
    instances: Sequence[Instance],
) -> Array:
    """Judge some rows one by one. The result has a line for each, and a column for each instance."""
    table, background = evaluator.table, evaluator.background
    fired = np.zeros((len(rows), len(instances)), bool)
    if not len(rows):
        return fired
    atoms = [*background.vocabulary.atoms(), *tested.atoms()]
    names = list(filter(evaluator.has_cells, dict.fromkeys(atom.name for atom in atoms)))
    table.require_room(len(rows), names, "add")

    @cache
    def concluding(case: Formula) -> list[int]:
        concluded = {*trial(premises_of([case], background.deadline)).concluded.values()}
        return [index for index, instance in enumerate(instances) if instance in concluded]

    for line, row in zip(fired, table.rows(rows, names)):
        line[concluding(description(row.cells, atoms))] = True
    return fired


def _columns(
    evaluator: Evaluator, judged: _Judged, rows: Array, tried: Array, names: Sequence[str]
) -> dict[str, Column]:
    """Settle the attributes on a part. For some `rows` of the whole table, `tried` says what fired."""
    table = evaluator.table
    inside = (table.start <= rows) & (rows < table.start + table.size)
    rows, tried = rows[inside] - table.start, tried[inside]
    kept = ~bits.of(rows, table.size)
    fired = [bits.of(rows[again], table.size) for again in tried.T]
    for position, where in enumerate(judged.fired):
        fired[position] = fired[position] | where & kept
    return settled_columns(_concluding(evaluator, fired), names)
