"""The claims of the induction paper, as repaired."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

from abslogic.formula import Formula
from abslogic.formula.rewrite import as_literal, conjoin, conjuncts
from abslogic.logic.monadic import operands, signed
from abslogic.verify.cases import Case
from abslogic.verify.checking import claim
from abslogic.verify.transcript import Example

_PAPER = "Ontañón"


def _generalised(case: Case, body: Formula) -> Formula:
    return conjoin([part for part in conjuncts(body) if case.choice([False, True])])


def _likely_body(case: Case, examples: Sequence[Example]) -> Formula:
    """Draw a body, most often one that generalises a row, as that is more often derivable."""
    if case.size > 1 and case.choice([True, True, False]):
        row = case.choice([e for e in examples if e.positive] or examples)
        true = [x for atom in case.atoms for x in (atom, ~atom) if case.covered(x, [row])]
        return conjoin([part for part in true if case.choice([True, False, True])])
    return case.body()


def _derivable_body(case: Case) -> Formula:
    body = _likely_body(case, case.theory())
    case.assume(case.derivable(body))
    return body


def _without_facts(case: Case) -> None:
    """Draw a K with no plain facts, as in the paper: attacks ignore them, and covering does not."""
    parts = [signed(*part) for f in case.knowledge() for part in operands(f, True, True)]
    case.assume(not any(map(as_literal, parts)))


@claim("a rule covers the rows that entail its body", f"{_PAPER} Def. 1-2", effort=1.5)
def covering(case: Case) -> bool:
    examples, body = case.theory(), case.formula()
    labels = [example.positive for example in case.covered(body, examples)]
    answer = case.ask("covers", body >> case.target)
    counts = labels.count(True), labels.count(False)
    case.note(f"by entailment it covers {counts[0]} and {counts[1]}")
    only_positives = set(labels) == {True}
    return (answer.positives, answer.negatives) == counts and case.derivable(body) == only_positives


@claim("consistent rows entail none across the classes", f"{_PAPER} Def. 3")
def consistency(case: Case) -> bool:
    examples = case.theory()
    clash = any(
        o.positive != e.positive for e in examples for o in case.covered(e.description, examples)
    )
    return case.consistent() != clash


@claim("a consistent example lifts to a derivable rule", f"{_PAPER} Lemma 1.1")
def reflexivity(case: Case) -> bool:
    example = case.choice(case.theory())
    case.assume(case.consistent())
    return case.derivable(example.description, example.positive)


@claim("a new positive keeps a rule derivable", f"{_PAPER} Lemma 1.2")
def positive_monotonicity(case: Case) -> bool:
    body = _derivable_body(case)
    case.add(case.example(positive=True))
    return case.derivable(body)


@claim("a new negative can undo a derivation", f"{_PAPER} Lemma 1.3", witness=True, effort=8)
def negative_nonmonotonicity(case: Case) -> bool:
    body = _derivable_body(case)
    case.add(case.example(positive=False))
    return not case.derivable(body)


@claim("a specialisation need not be derivable", f"{_PAPER} Lemma 1.4", witness=True, effort=8)
def specialisation(case: Case) -> bool:
    body = _derivable_body(case)
    narrower = conjoin([body, case.literal()])
    case.assume(case.ask("satisfiable", narrower))
    return not case.derivable(narrower)


@claim("no generalisation derives the opposite", f"{_PAPER} Lemma 1.5")
def wider_opposite(case: Case) -> bool:
    return not case.derivable(_generalised(case, _derivable_body(case)), positive=False)


@claim("no specialisation derives the opposite", f"{_PAPER} Lemma 1.6")
def narrower_opposite(case: Case) -> bool:
    return not case.derivable(conjoin([_derivable_body(case), case.body()]), positive=False)


@claim("a rule with a counterexample stays underivable", f"{_PAPER} Lemma 1.7")
def falsity(case: Case) -> bool:
    case.theory()
    rule = _generalised(case, case.body())
    case.assume(case.ask("covers", rule >> case.target).negatives)
    case.add(case.example())
    return not case.derivable(rule)


@claim("what a union derives, one of its parts does", f"{_PAPER} Lemma 1.8")
def union(case: Case) -> bool:
    examples = case.theory()
    case.assume(len(examples) > 1)
    body, cut = _likely_body(case, examples), case.choice(range(1, len(examples)))
    case.assume(case.derivable(body))
    parts = {"first": examples[:cut], "second": examples[cut:]}
    return any(case.table(name, rows) and case.derivable(body) for name, rows in parts.items())


def _is_theory(case: Case, answer: Any, examples: Sequence[Example]) -> bool:
    """Check that the rules cover just the positives that no negative entails, none spare."""
    rules = answer.rules
    case.note("\n".join(rule.text for rule in rules) or "no rules")
    covered = [set(case.covered(rule.condition, examples)) for rule in rules]
    positives = [example for example in examples if example.positive]
    wanted = {e for e in positives if set(case.covered(e.description, examples)) <= set(positives)}
    others = [set().union(*covered[:i], *covered[i + 1 :]) for i in range(len(covered))]
    spare = any(rows <= rest for rows, rest in zip(covered, others))
    return set().union(*covered) == wanted and not spare


@claim("induce gives a minimal inductive theory", f"{_PAPER} Def. 5")
def inductive_theory(case: Case) -> bool:
    examples = case.theory()
    return _is_theory(case, case.ask("induce", case.target), examples)


@claim("lines are finite, and their trees give the marks", f"{_PAPER} Def. 6-7")
def lines(case: Case) -> bool:
    _without_facts(case)
    bodies = [b for b in case.several(case.body, case.size, 1) if case.engine.satisfiable(b).holds]
    case.assume(bodies)
    sides = True, False
    drawn = case.several(lambda: (case.choice(bodies), case.choice(sides)), 2 * case.size, 2)
    for number, (body, positive) in enumerate(drawn):
        case.say(f"argument r{number}: {body >> case.head(positive)}")

    def attacks(one: tuple[Formula, bool], other: tuple[Formula, bool]) -> bool:
        return one[1] != other[1] and case.engine.entails(other[0], one[0]).holds

    attackers = [[n for n, rule in enumerate(drawn) if attacks(rule, target)] for target in drawn]

    def undefeated(line: list[int]) -> bool:
        if len(line) > 2 * len(drawn):
            raise RecursionError("an argumentation line does not end")
        last = line[-1]
        blocked = len(line) > 1 and line[-2] in attackers[last]
        replies = [r for r in attackers[last] if not (blocked and last in attackers[r])]
        return not any(undefeated([*line, reply]) for reply in replies)

    status, expected = case.say("status"), [f"r{n}" for n in range(len(drawn)) if undefeated([n])]
    case.note(f"{status}\nthe trees accept: {', '.join(expected)}")
    nodes = islice((node for n in range(len(drawn)) for node in status.tree(n)), 500)
    return status.accepted == expected and all(len(node.line) <= len(drawn) + 1 for node in nodes)


def _parties(case: Case, count: int, least: int = 0) -> tuple[list[str], list[Example]]:
    """State tables whose union is consistent, and then that union. Return its rows too."""
    total = case.choice([False, True])
    parts = [
        case.several(lambda: case.example(total=total), case.size, least) for _ in range(count)
    ]
    pooled = [example for part in parts for example in part]
    case.assume(pooled)
    names = [f"party{number}" for number in range(1, count + 1)]
    for name, part in zip([*names, "pooled"], [*parts, pooled]):
        case.table(name, part)
    case.assume(case.consistent())
    return names, pooled


@claim("pooled arguments accept what the union derives", f"{_PAPER} section 3.3", effort=0.5)
def pooled_framework(case: Case) -> bool:
    _without_facts(case)
    names, pooled = _parties(case, 2, least=1)
    case.atoms = case.atoms[:3]
    bodies = dict.fromkeys([*case.bodies(), *[example.description for example in pooled]])
    candidates = [(body, side) for body in bodies for side in (True, False)]
    rules: dict[tuple[Formula, bool], None] = {}
    for name in names:
        case.use(name)
        rules |= {rule: None for rule in candidates if case.quietly(case.derivable, *rule)}
    case.use("pooled")
    for number, (body, side) in enumerate(rules):
        case.say(f"argument r{number}: {body >> case.head(side)}")
    expected = [f"r{n}" for n, rule in enumerate(rules) if case.quietly(case.derivable, *rule)]
    case.note(f"the union derives: {', '.join(expected)}")
    return bool(case.say("status").accepted == expected)


def _converse(case: Case, count: int, protocol: str) -> bool:
    if protocol:
        _without_facts(case)
    else:
        case.knowledge()
    names, pooled = _parties(case, count)
    case.assume(any(example.positive for example in pooled))
    answer = case.say(f"dialogue {case.target} between {', '.join(names)} {protocol}")
    return _is_theory(case, answer, pooled) and not answer.uncovered


@claim("two parties reach a theory of their union", f"{_PAPER} Lemma 2")
def dialogue(case: Case) -> bool:
    return _converse(case, 2, "")


@claim("so they do by the paper's repaired protocol", f"{_PAPER} Lemma 2")
def paper_dialogue(case: Case) -> bool:
    return _converse(case, 2, "paper")


@claim("so do three or more, by either protocol", f"{_PAPER} Lemma 2")
def many_parties(case: Case) -> bool:
    return _converse(case, case.choice(range(3, 3 + case.size)), case.choice(["", "paper"]))


CLAIMS = [
    *(covering, consistency, reflexivity, positive_monotonicity, negative_nonmonotonicity),
    *(specialisation, wider_opposite, narrower_opposite, falsity, union, inductive_theory),
    *(lines, pooled_framework, dialogue, paper_dialogue, many_parties),
]
