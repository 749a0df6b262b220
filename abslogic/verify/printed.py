"""Six statements of the induction paper as they were published, each of which is false.

The faulty variants need every derivable rule and every line, so they work on small sets here.
K is empty. The engine then confirms each fault, in the script that is shown.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from abslogic.formula import And, Formula
from abslogic.formula.rewrite import conjuncts
from abslogic.verify.cases import Case
from abslogic.verify.checking import claim
from abslogic.verify.transcript import Example

Cube = frozenset[Formula]
Rule = tuple[tuple[Formula, ...], bool]

_EFFORT = 150  # some faults show in one case of a thousand
_MOST_ROUNDS = 20


def _cube(example: Example) -> Cube:
    return frozenset(conjuncts(example.description))


def _covers(rule: Rule, example: Example) -> bool:
    return _cube(example).issuperset(rule[0])


def _attacks(one: Rule, other: Rule) -> bool:
    return one[1] != other[1] and set(one[0]).issuperset(other[0])


def _inducible(rows: Sequence[Example]) -> list[Rule]:
    """List the inducible rules (IR in Definition 4), the most general first."""
    rules = dict.fromkeys(
        (body, row.positive)
        for row in rows
        for size in range(len(_cube(row)) + 1)
        for body in combinations(conjuncts(row.description), size)
    )
    return sorted((r for r in rules if _is_safe(r, rows)), key=lambda rule: len(rule[0]))


def _is_safe(rule: Rule, rows: Sequence[Example]) -> bool:
    return not any(_covers(rule, row) and row.positive != rule[1] for row in rows)


def _is_consistent(rows: Sequence[Example]) -> bool:
    return not any(a.positive != b.positive and _cube(a) <= _cube(b) for a in rows for b in rows)


def _children(line: Sequence[Rule], rules: Sequence[Rule]) -> list[Rule]:
    """List the attackers that may extend a line: no block may follow a block."""
    blocked = len(line) > 1 and _attacks(line[-2], line[-1])
    return [r for r in rules if _attacks(r, line[-1]) and not (blocked and _attacks(line[-1], r))]


def _undefeated(line: list[Rule], rules: Sequence[Rule]) -> bool:
    return not any(_undefeated([*line, child], rules) for child in _children(line, rules))


def _text(case: Case, rule: Rule) -> str:
    return str(And(*rule[0]) >> case.head(rule[1]))


def _two_parties(case: Case) -> list[list[Example]]:
    total = case.choice([True, False])
    parties = [case.several(lambda: case.example(total=total), 2, 1) for _ in range(2)]
    case.assume(_is_consistent([*parties[0], *parties[1]]))
    return parties


def _state(case: Case, parties: Sequence[list[Example]]) -> None:
    """State each party's table and their union, for the script."""
    for number, rows in enumerate(parties, start=1):
        case.table(f"party{number}", rows)
    case.table("pooled", [row for rows in parties for row in rows])
    case.consistent()


def _complete(
    case: Case, theory: list[Rule], rows: Sequence[Example], usable: Sequence[Rule]
) -> list[Rule]:
    """Extend the theory by any choice of usable rules for the positives that it leaves uncovered."""
    theory = list(theory)
    for row in rows:
        if row.positive and not any(_covers(rule, row) for rule in theory):
            options = [rule for rule in usable if rule[1] and _covers(rule, row)]
            case.assume(options)
            theory.append(case.choice(options))
    return theory


def _rounds(
    case: Case, parties: list[list[Example]], said: list[str]
) -> Iterator[list[list[Rule]]]:
    """Play the protocol of section 3.3, in which a block counts as a defeater.

    After each round, it yields both parties' theories and then the rules that each has sent.
    """
    inducible = [_inducible(rows) for rows in parties]
    sent: list[list[Rule]] = [[], []]
    theories: list[list[Rule]] = [[], []]
    for number in range(1, _MOST_ROUNDS):
        before = [list(rules) for rules in sent]
        for i in 0, 1:
            rules = list(dict.fromkeys([*inducible[i], *before[1 - i]]))
            accepted = [rule for rule in inducible[i] if _undefeated([rule], rules)]
            kept = [rule for rule in theories[i] if rule in accepted]
            theories[i] = _complete(case, kept, parties[i], accepted)
            new = list(theories[i])
            for rule in before[1 - i]:
                defeaters = [d for d in _children([rule], rules) if _undefeated([rule, d], rules)]
                usable = [defeater for defeater in defeaters if defeater in inducible[i]]
                if usable and set(defeaters).isdisjoint(before[i]):
                    new.append(case.choice(usable))
            for rule in dict.fromkeys(rule for rule in new if rule not in sent[i]):
                sent[i].append(rule)
                said.append(f"round {number}: party{i + 1} sends {_text(case, rule)}")
        yield [*theories, *sent]
        if sent == before:
            return


@claim("the printed protocol ends in a theory of the union", "Lemma 2", effort=_EFFORT)
def printed_protocol(case: Case) -> bool:
    parties, said = _two_parties(case), list[str]()
    *_, (first, second, _, _) = _rounds(case, parties, said)
    for rule in first + second:
        if not _is_safe(rule, [*parties[0], *parties[1]]):
            _state(case, parties)
            said.append("Each believes that it has sent a defeater, so they stop with this rule:")
            case.note("\n".join(said))
            return case.derivable(And(*rule[0]))
    return True


@claim("rules accepted in the last round can be kept", "step 2(a)", effort=_EFFORT)
def printed_step(case: Case) -> bool:
    parties, said = _two_parties(case), list[str]()
    for theory, _, _, received in _rounds(case, parties, said):
        for rule in theory:
            if not _undefeated([rule], [*_inducible(parties[0]), *received]):
                _state(case, parties)
                said.append("party1 must keep this rule, yet use only accepted ones:")
                case.note("\n".join(said))
                case.use("party1")
                case.say(f"argument kept: {_text(case, rule)}")
                for number, other in enumerate(received, start=1):
                    case.say(f"argument received{number}: {_text(case, other)}")
                status = case.say("status kept with rows")
                case.note(str(status))
                return bool(status.accepted)
    return True


def _accepted_by_inclusion(root: Rule, rules: Sequence[Rule]) -> bool:
    """Mark the root of the tree whose lines are those that are no subset of another."""
    lines = [[root]]
    for line in lines:  # it grows
        lines += [[*line, child] for child in _children(line, rules)]
    sets = [frozenset(line) for line in lines]
    kept = [line for line in lines if not any(set(line) < other for other in sets)]

    def undefeated(line: list[Rule]) -> bool:
        nexts = {other[len(line)] for other in kept if other[: len(line)] == line and other != line}
        return not any(undefeated([*line, child]) for child in nexts)

    return undefeated([root])


@claim("lines maximal as sets accept no refuted rule", "footnote 3", effort=_EFFORT)
def printed_footnote(case: Case) -> bool:
    parties = _two_parties(case)
    rules = list(dict.fromkeys(rule for rows in parties for rule in _inducible(rows)))
    for rule in rules:
        if not _is_safe(rule, [*parties[0], *parties[1]]) and _accepted_by_inclusion(rule, rules):
            _state(case, parties)
            case.note(
                "By set inclusion, the pooled framework accepts this rule, which has a counterexample:"
            )
            case.ask("covers", And(*rule[0]) >> case.head(rule[1]))
            return case.derivable(And(*rule[0]), rule[1])
    return True


@claim("a theory never entails c for a negative", "after Def. 5", effort=_EFFORT)
def printed_entailment(case: Case) -> bool:
    case.atoms = case.atoms[:2]  # the fault needs rules that exhaust a case between them
    negative = case.example(positive=False)
    rows = [*case.several(lambda: case.example(positive=True), 3, 2), negative]
    case.assume(_is_consistent(rows))
    theory = _complete(case, [], rows, _inducible(rows))
    rules = [And(*rule[0]) >> case.target for rule in theory]
    if not case.engine.entails(case.target, [*rules, negative.description]).holds:
        return True
    case.table("delta", rows)
    case.assume(case.consistent() and all(case.derivable(And(*rule[0])) for rule in theory))
    case.note("These rules cover every positive and no negative. Yet for the negative:")
    return not case.entails(case.target, *rules, negative.description)


@claim("neither of two conflicting examples has a rule", "after Def. 2", effort=_EFFORT)
def printed_conflict(case: Case) -> bool:
    rows = [case.example(positive=True), case.example(positive=False)]
    case.assume(not _is_consistent(rows))
    case.table("delta", rows)
    case.consistent()
    return not any(case.derivable(And(*body), side) for body, side in _inducible(rows))


@claim("T' with T2 is a minimal theory", "section 3.3", effort=_EFFORT)
def printed_minimality(case: Case) -> bool:
    parties = _two_parties(case)
    pooled = [*parties[0], *parties[1]]

    def suffices(theory: Sequence[Rule], rows: Sequence[Example]) -> bool:
        return all(any(_covers(rule, row) for rule in theory) for row in rows if row.positive)

    def spare(theory: Sequence[Rule], rows: Sequence[Example]) -> list[Rule]:
        return [rule for rule in theory if suffices([r for r in theory if r != rule], rows)]

    first, second = (_complete(case, [], rows, _inducible(pooled)) for rows in parties)
    case.assume(not spare(first, parties[0]) and not spare(second, parties[1]))
    subsets = (list(part) for size in range(len(first) + 1) for part in combinations(first, size))
    joint = next(part for part in subsets if suffices([*part, *second], parties[0])) + second
    for rule in spare(joint, pooled):
        _state(case, parties)
        for name, theory in ("T1", first), ("T2", second), ("T' with T2", joint):
            case.note(f"{name}: {'; '.join(_text(case, r) for r in theory)}")
        case.note(f"Without {_text(case, rule)}, it still covers every positive:")
        case.say(f"theory rest for {case.target} default false")
        for other in joint:
            if other != rule:
                case.say(f"rule rest: {_text(case, other)}")
        answer = case.say("evaluate rest")
        case.note(str(answer))
        return bool(answer.accuracy < 1)
    return True


CLAIMS = [
    *(printed_protocol, printed_step, printed_footnote),
    *(printed_entailment, printed_conflict, printed_minimality),
]
