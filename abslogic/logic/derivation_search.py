"""Natural deduction: forward steps first, then the goal's form, and only then cases."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice

from abslogic.errors import LimitError
from abslogic.formula import FALSE, TRUE, Comparison, Formula, Iff, Implies, Or, Quantifier
from abslogic.formula.arithmetic import quantities
from abslogic.logic.derivation_branch import Branch
from abslogic.logic.derivation_facts import Inference, opposite, without_negations
from abslogic.logic.derivation_quantifiers import instance, is_universal, untangled
from abslogic.logic.monadic import operands

_DEEPEST_GOAL = 12  # levels of a goal that are taken apart
_DEEPEST_SCOPE = 60  # the search recurses on Python's stack
_MOST_CASES = 4
_MOST_PROBES = 8
_DEEPEST_PROBE = 3


def prove(branch: Branch, goal: Formula, depth: int = 0) -> Inference:
    """Infer a goal that follows from what the branch knows, and that lies `depth` levels deep.

    Raises:
        LimitError: That takes too many steps.
    """
    if len(branch.scope) > _DEEPEST_SCOPE:
        raise LimitError("too many suppositions")
    plain = untangled(goal, branch.deadline)
    if plain is not goal:
        inference = _by_form(branch, goal, depth)
        return inference or branch.infer(goal, prove(branch, plain, depth + 1))
    branch.watch(goal)
    while True:
        inference = (
            _forward(branch, goal)
            or _by_form(branch, goal, depth)
            or (None if goal is FALSE else branch.show_from_one(goal))
            or _by_witness(branch, goal, depth)
        )
        if inference:
            return inference
        if goal is not FALSE:
            return _by_cases(branch, goal) or _by_refutation(branch, goal)
        if inference := _rule_out_a_case(branch):
            return inference


def _forward(branch: Branch, goal: Formula) -> Inference | None:
    """Take forward steps until they reach the goal, or none is left."""
    while not (inference := branch.show(goal)):
        if contradiction := branch.contradiction:
            return contradiction if goal is FALSE else branch.infer(goal, contradiction)
        if not (branch.advance() or branch.combine_relations(goal)):
            return None
    return inference


def _discharge(branch: Branch, conclusion: Formula, inner: Branch, last: Inference) -> Inference:
    """Conclude from a supposition and from what it led to."""
    return branch.infer(conclusion, None, lambda: [inner.scope[-1], last])


def _by_form(branch: Branch, goal: Formula, depth: int) -> Inference | None:
    """Prove an implication, a universal or a conjunction by its parts."""
    if depth >= _DEEPEST_GOAL:
        return None
    for formula, source in branch.constraints:
        if formula is goal:
            is_same = isinstance(source, Inference) and source.conclusion is goal
            return (
                source if isinstance(source, Inference) and is_same else branch.infer(goal, source)
            )
    node, value = without_negations(goal)
    if isinstance(node, Implies) and value:
        inner = branch.suppose(node.parts[0])
        return _discharge(branch, goal, inner, prove(inner, node.parts[1], depth + 1))
    if isinstance(node, Quantifier) and is_universal(node, value):
        body, inner = (
            instance(node, value, branch.next_witness),
            branch.suppose(TRUE, has_witness=True),
        )
        return _discharge(branch, goal, inner, prove(inner, body, depth + 1))
    if isinstance(node, Iff) and value:
        parts: list[Formula] = [Implies(*node.parts), Implies(*node.parts[::-1])]
    else:
        parts = [p if sign else opposite(p) for p, sign in operands(goal, True, conjunctive=True)]
    if len(parts) == 1:
        return None
    proofs = []
    for part in parts:
        proofs.append(prove(branch, part, depth + 1))
        branch.add(part, proofs[-1])
    return branch.infer(goal, None, lambda: proofs)


def _by_witness(branch: Branch, goal: Formula, depth: int) -> Inference | None:
    """Name an individual that is known to exist, and prove the goal with its help."""
    for done, (quantified, value, existence) in enumerate(branch.existentials, 1):
        assert isinstance(quantified, Quantifier)
        if not branch.example(quantified, value):
            body = instance(quantified, value, branch.next_witness)
            inner = branch.suppose(body, has_witness=True)
            del inner.existentials[:done]
            last = prove(inner, goal, depth)
            if inner.scope[-1] not in last.ancestry():
                return last
            return branch.infer(goal, existence, [inner.scope[-1], last].copy)
    return None


def _by_cases(branch: Branch, goal: Formula) -> Inference | None:
    """Split a short disjunction, if each of its cases leads to the goal by forward steps."""
    disjunctions = (
        rest
        for rest in branch.constraints.values()
        if isinstance(rest, Or) and len(rest.parts) <= _MOST_CASES and goal not in rest.parts
    )
    for disjunction in list(islice(disjunctions, _MOST_PROBES)):
        # Inferred first so that it reads first. It is dropped if a case fails.
        split = branch.show_from_one(disjunction)
        uses: list[Inference] = []
        for case in disjunction.parts:
            inner = branch.suppose(case)
            if not (last := _forward(inner, goal)):
                break
            uses += inner.scope[-1], last
        else:
            if split:
                return branch.infer(goal, split, uses.copy)
    return None


def _by_refutation(branch: Branch, goal: Formula) -> Inference:
    inner = branch.suppose(opposite(goal))
    return _discharge(branch, goal, inner, prove(inner, FALSE))


def _rule_out_a_case(branch: Branch) -> Inference | None:
    """Suppose a literal, reach a contradiction, and learn the opposite.

    Returns:
        The contradiction, if it turned out not to need the supposition.
    """
    cases = _cases(branch)
    if not cases:
        raise LimitError("no case is left to try")
    refuted = []
    for case in cases[: _MOST_PROBES if len(branch.scope) <= _DEEPEST_PROBE else 0]:
        inner = branch.suppose(case)
        if last := _forward(inner, FALSE):
            refuted.append((inner, last))
    if refuted:
        inner, last = min(refuted, key=lambda pair: len(pair[1].ancestry()))
    else:
        inner = branch.suppose(cases[0])
        last = prove(inner, FALSE)
    if inner.scope[-1] not in last.ancestry():
        return last
    lemma = opposite(inner.scope[-1].conclusion)
    branch.add(lemma, _discharge(branch, lemma, inner, last))
    return None


def _cases(branch: Branch) -> list[Formula]:
    """List literals to suppose, first those in many short constraints (Jeroslow and Wang)."""
    scores: dict[Formula, float] = defaultdict(float)
    for rest in branch.constraints.values():
        branch.deadline.check()
        undecided = branch.open_propositions(rest)
        for leaf in undecided:
            scores[leaf] += 0.5 ** len(undecided)
        for quantity in quantities(without_negations(rest)[0]):
            if len(values := branch.values(quantity) or ()) > 1:
                scores[Comparison(quantity.name, "=", values[0], quantity.term)] += 0.5 ** len(
                    values
                )
    ranked = sorted(scores, key=lambda leaf: -scores[leaf])
    return [literal for leaf in ranked[:_MOST_PROBES] for literal in (leaf, opposite(leaf))]
