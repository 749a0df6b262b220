"""`concludes`, against enumerated worlds and explicit dialectical trees."""

import json
import pickle
import random
import subprocess
import sys
from collections import Counter
from functools import reduce
from itertools import combinations, permutations, product
from operator import and_

import generate
import oracles
import pytest
from test_arguments import undefeated

import abslogic
from abslogic import parse
from abslogic.argumentation.policy import judge
from abslogic.formula.rewrite import rename_terms
from abslogic.script import debates

FLAGS = "abcde"
WORLDS = [dict(zip([*FLAGS, "n"], v)) for v in product(*[(False, True)] * len(FLAGS), range(3))]
EVERY = (1 << len(WORLDS)) - 1
PENGUINS = """know forall x: penguin(x) -> bird(x)
argument fly: bird -> flies
argument walk: penguin -> ~flies
argument rocket: penguin & jetpack -> flies
argument nests: flies -> nests_high
"""


def extent(text):
    """The worlds in which a formula is true, one bit for each."""
    formula = parse(text)
    return sum(oracles.holds(formula, world) << index for index, world in enumerate(WORLDS))


def meet(extents):
    return reduce(and_, extents, EVERY)


def within(inner, outer):
    return not inner & ~outer


SIZES = ["true", "n = 0", "n = 1", "n = 2", "n > 0", "n < 2", "n != 1"]
OPTIONS = [[EVERY, extent(flag), extent(f"~{flag}")] for flag in FLAGS] + [[*map(extent, SIZES)]]
PARTIAL_CASES = [meet(choice) for choice in product(*OPTIONS)]


class Oracle:
    """The definition, on sets of worlds."""

    def __init__(self, knowledge, rules):
        self.known, self.all = meet(map(extent, knowledge)), range(len(rules))
        self.bodies = [meet(map(extent, body)) & self.known for body, _ in rules]
        self.heads = [extent(head) & self.known for _, head in rules]
        self.named = {
            (b, a)
            for a, b in permutations(self.all, 2)
            if rules[a][1] in rules[b][0] and rules[a][1] != rules[b][1]
        }

    def opposite(self, a, b):
        return not self.heads[a] & self.heads[b]

    def helps(self, a, b):
        """Whether in some case the head of `a` is what makes the body of `b` follow."""
        head, body = self.heads[a], self.bodies[b]
        return any(
            case & head and within(case & head, body) and not within(case & self.known, body)
            for case in [*PARTIAL_CASES, self.bodies[a]]
        )

    def stages(self, depends):
        """The earliest stages, by relaxation, or None for a cycle."""
        level = [0 for _ in self.all]
        for _ in range(len(level) ** 2):
            for a, b in permutations(self.all, 2):
                if (b, a) in depends or self.opposite(a, b):
                    level[b] = max(level[b], level[a] + ((b, a) in depends))
        if max(level) >= len(level):
            return None
        return [[r for r in self.all if level[r] == n] for n in sorted(set(level))]

    def dependence(self):
        pairs = permutations(self.all, 2)
        return self.named | {
            (b, a) for a, b in pairs if not self.opposite(a, b) and self.helps(a, b)
        }

    def run(self, stages, case):
        """The worlds that are left, each rule's fate, and whether the order could have mattered."""
        state, fates, is_delicate = case & self.known, {}, False
        for stage in stages:
            fates |= {r: "unmet" for r in stage if not within(state, self.bodies[r])}
            refuted = [r for r in stage if r not in fates and not state & self.heads[r]]
            fates |= dict.fromkeys(refuted, "refuted")
            live = [r for r in stage if r not in fates]
            attackers = {
                r: [
                    a
                    for a in live
                    if self.opposite(a, r) and within(self.bodies[a], self.bodies[r])
                ]
                for r in live
            }
            accepted = [r for r in live if undefeated([r], attackers)]
            calm = [r for r in accepted if not any(self.opposite(r, o) for o in accepted)]
            clashes = []
            for some in (set(s) for size in self.all for s in combinations(calm, size + 1)):
                if not state & meet(self.heads[r] for r in some):
                    clashes += [] if any(clash <= some for clash in clashes) else [some]
            fired = set(calm).difference(*clashes)
            for r in live:
                fates[r] = "fired" if r in fired else "disagreed" if r in accepted else "defeated"
            state &= meet(self.heads[r] for r in fired)
            is_delicate |= bool(clashes) or any(case & self.heads[r] for r in refuted)
        return state, fates, is_delicate


def literal(chance, among=FLAGS):
    return chance.choice(["", "", "~"]) + chance.choice(among)


def generated(chance):
    """K and rules that mostly lead from earlier letters to later ones."""
    shapes = ["{} -> {}", "{} -> {}", "{} & {} -> {}", "{} <-> {} & {}", "{} | {} | {}"]
    shapes += ["at most 2 of {{{}, {}, {}}}", "n + ({}) + ({}) <= 2", "{} <-> n > 0"]
    knowledge = [
        chance.choice(shapes).format(*[literal(chance, f) for f in chance.sample(FLAGS, 3)])
        for _ in range(chance.randrange(4))
    ]
    rules = []
    for _ in range(chance.randint(3, 7)):
        cut = chance.randint(2, 4)
        body = [literal(chance, FLAGS[: 5 if chance.random() < 0.1 else cut]) for _ in "12"]
        head = literal(chance, FLAGS[cut]) if chance.random() < 0.85 else f"n = {cut - 2}"
        rules.append((body[: chance.randrange(3)], head))
    return knowledge, rules


def verdict(start, state, question):
    if within(state, question):
        return "certain" if within(start, question) else "presumed"
    return "undecided" if state & question else "rejected"


def check_generated(seed, seen):
    chance, engine = random.Random(seed), abslogic.Engine()
    knowledge, rules = generated(chance)
    oracle, term = Oracle(knowledge, rules), chance.choice(["it", "tom"])
    if not all([*oracle.bodies, *oracle.heads]):
        return
    engine.run("declare n: whole from 0 to 2")
    for formula in knowledge:
        engine.know(generate.universal(parse(formula)) if term == "tom" else formula)
    for number, (body, head) in enumerate(rules):
        engine.argument(f"{' & '.join(body) or 'true'} -> {head}", label=f"r{number}")
    stages = oracle.stages(oracle.dependence())
    for _ in range(4):
        given = [
            literal(chance, flag) for flag in FLAGS if chance.random() < 0.8 - FLAGS.index(flag) / 4
        ]
        question = chance.choice(["{}", "{} | {}", "{} & {}"]).format(
            literal(chance, "cde"), literal(chance)
        )
        asked, *facts = [rename_terms(parse(text), {"it": term}) for text in [question, *given]]
        case = meet(map(extent, given)) & oracle.known
        try:
            answer = engine.concludes(asked, facts)
        except abslogic.Error as error:
            assert stages is None if "cycle" in str(error) else not case
            seen["cycle" if "cycle" in str(error) else "impossible"] += 1
            continue
        assert case and oracle.stages(oracle.named)

        # In the order that the engine chose, each argument has the fate that the oracle gives it.
        outcomes = {i.position: o for i, o in answer.outcomes.items() if i.individual == term}
        chosen = [[r for r in outcomes if outcomes[r].stage == n + 1] for n in oracle.all]
        state, fates, is_delicate = oracle.run(chosen, case)
        assert {r: outcome.fate for r, outcome in outcomes.items()} == fates
        assert answer.verdict == verdict(case, state, extent(question))
        assert all(outcomes[a].stage < outcomes[b].stage for b, a in oracle.named)
        for a, b in combinations(oracle.all, 2):
            assert outcomes[a].stage == outcomes[b].stage or not oracle.opposite(a, b)
        if answer.verdict != "undecided":  # the chain is enough, and each link of it applies
            reached = case
            for position, _ in answer.decisive:
                assert within(reached, oracle.bodies[position])
                reached &= oracle.heads[position]
            assert verdict(case, reached, extent(question)) == answer.verdict
        seen.update([answer.verdict, *fates.values()])

        # The oracle's own order gives the same, unless heads clash that are not opposite.
        if stages and not is_delicate and not (second := oracle.run(stages, case))[2]:
            assert second[0] == state
            seen["independent"] += 1


def test_generated_cases_equal_the_oracle():
    seen = Counter()
    for seed in range(250):
        check_generated(seed, seen)
    assert len(seen) == 12 and min(seen.values()) >= 5 and seen["independent"] > 200, seen


def engine_with(text):
    engine = abslogic.Engine()
    engine.run(text)
    return engine


def test_the_worked_case(shared):
    path = shared / "cases" / "defaults.abl"
    lines = path.read_text(encoding="utf-8").splitlines()
    expected = [json.loads(line.partition("#=>")[2]) for line in lines if "#=>" in line]
    answers = [answer.to_dict() for answer in abslogic.Engine().include(path)]
    assert [
        {k: got[k] for k in want} for got, want in zip(answers, expected, strict=True)
    ] == expected


@pytest.mark.parametrize(
    "knowledge, head, body, given",
    [
        ("know flies -> ~grounded", "flies", "~grounded", ""),
        ("know grounded -> ~flies", "flies", "~grounded", ""),
        ("know fit <-> flies & young", "flies", "fit", ", young"),
        ("know exactly 1 of {u, v, w}", "~u", "w", ", ~v"),
        ("know total = base + bonus", "bonus = 50", "total > 120", ", base = 100"),
        ("know distinct {here, there}", "here = 1", "there != 1", ""),
        ("declare age: whole", "age > 17", "age >= 18", ""),
        ("know (exists x: flies(x)) -> noisy", "flies", "noisy", ""),
        ("know vote -> keen", "vote = y", "keen", ""),
        ("", "vote = y", "vote", ""),
        ("", "due = 2024-03-31", "due - paid > 30", ", paid = 2024-01-01"),
    ],
)
def test_an_exception_waits_for_the_head_that_k_links_to_its_body(knowledge, head, body, given):
    engine = engine_with(f"{knowledge}\nargument usual: p -> z\nargument odd: p & {body} -> ~z")
    engine.argument(f"p -> {head}", label="first")
    answer = engine.concludes("z", f"p{given}")
    assert (answer.verdict, answer.because) == ("rejected", ["first", "odd"])
    policy, _ = debates.policy_of(engine.workspace)
    assert policy.stages == [[2], [0, 1]]


@pytest.mark.parametrize(
    "more",
    [
        "flies -> bird",
        "flies -> winged & bird",
        "flies <-> bird & able",
        "flies -> ~grounded",
        "penguin -> ~nests_high | jetpack",
    ],
)
def test_what_k_says_of_flying_makes_no_cycle(more):
    engine = engine_with(f"{PENGUINS}know {more}")
    cases = "bird", "penguin", "penguin, jetpack"
    assert [engine.concludes("flies", case).holds for case in cases] == [True, False, True]


def test_sums_that_link_everything_are_read_as_definitions():
    engine = engine_with(
        """know gross = base + bonus
        know net = gross - tax
        argument high: gross > 100 -> tax = 30
        argument low: gross > 0 -> tax = 10
        argument reward: base > 50 -> bonus = 20
        argument help: net < 90 -> aided"""
    )
    assert debates.policy_of(engine.workspace)[0].stages == [[2], [0, 1], [3]]
    assert engine.concludes("net = 80 & aided", "base = 90").because == ["reward", "high", "help"]


def test_links_both_ways_are_ordered_by_the_case():
    engine = engine_with(
        """know a & u -> q
        know b & v -> p
        argument one: p -> a
        argument two: q -> b"""
    )
    assert engine.concludes("b", "p, u").because == ["one", "two"]
    assert engine.concludes("a", "q, v").because == ["two", "one"]


@pytest.mark.parametrize(
    "text, steps",
    [
        ("argument one: p -> q\nargument two: q -> p", "one depends on the head of two"),
        (
            "argument one: p -> q\nknow q -> r\nargument two: r -> p",
            "two depends on the head of one",
        ),
        ("argument one: p -> q\nargument two: q & r -> ~q", "one and two have opposite heads"),
        ("argument one: p -> q\nargument via: q -> r\nargument two: r -> ~q", "head of via"),
        ("argument one: p -> n = 1\nargument two: n + m > 3 -> n = 2", "head of one"),
        (
            "argument one: p -> q\nargument two: q -> r\nknow r -> p",
            "one depends on the head of two",
        ),
        # Only the case shows this one.
        (
            "know r & s -> t\nargument one: p -> q\nargument via: q -> r\nargument two: t -> ~q",
            "via",
        ),
    ],
)
def test_a_cycle_is_refused_by_name(text, steps):
    with pytest.raises(abslogic.Error, match=f"form a cycle.*{steps}") as caught:
        engine_with(text).concludes("q", "p, s")
    assert "one" in caught.value.message and "two" in caught.value.message


def test_a_contradiction_is_an_error():
    engine = engine_with(PENGUINS)
    with pytest.raises(abslogic.Error, match=r"case is impossible.*given penguin, given ~bird"):
        engine.run("expect not concludes flies given penguin, ~bird")
    engine.run("know p\nknow ~p")
    with pytest.raises(abslogic.Error, match="contradicts itself"):
        engine.concludes("flies", "bird")


def test_heads_that_clash_only_together_are_all_withheld():
    engine = engine_with("know at most 2 of {a, b, c}\nknow ~(d(ann) & d(bob))")
    for head in "abcd":
        engine.argument(f"p -> {head}", label=head)
    answer = engine.concludes("a", "p, p(ann), p(bob)")
    assert (answer.verdict, answer.disagreed["a"]) == ("undecided", ["b", "c"])
    assert answer.disagreed["d(ann)"] == ["d(bob)"]
    assert answer.fired == ["d", *[f"{head}({who})" for who in ("ann", "bob") for head in "abc"]]


def test_arguments_apply_to_the_constants_of_k_and_of_the_question():
    engine = engine_with(
        f"{PENGUINS}know bird(tweety) & penguin(opus)\nargument any: true -> alive"
    )
    assert engine.concludes("exists x: nests_high(x)").because == ["fly(tweety)", "nests(tweety)"]
    assert engine.concludes("forall x: bird(x) -> flies(x)").because == ["walk(opus)"]
    assert engine.concludes("alive(zed)").verdict == "presumed"
    assert engine.concludes("forall x: alive(x)").verdict == "undecided"


def test_the_policy_follows_every_change():
    engine = engine_with(PENGUINS)
    answer = engine.concludes("flies", "penguin")
    verdicts = []
    for change in "forget walk", "undo", "know bird -> penguin", "undo":
        engine.run(change)
        verdicts.append(engine.concludes("flies", "penguin").verdict)
    assert verdicts == ["presumed", "rejected", "undecided", "rejected"]
    engine.forget("walk")
    assert "defeated by walk" in engine.why(answer).text


def test_the_functions_for_other_statements():
    workspace = engine_with(PENGUINS).workspace
    assert debates.conclusions(workspace, [parse("penguin & bird(tom)")]) == [
        *map(parse, ["~flies", "flies(tom)", "nests_high(tom)"])
    ]
    policy, _ = debates.policy_of(workspace)
    assert policy.stages == [[0, 1, 2], [3]]
    fired = [judge(policy.framework, applicable).fired for applicable in ([], [0, 1], [0, 1, 2])]
    heads = [{str(policy.rules[position].head) for position in some} for some in fired]
    assert heads == [set(), {"~flies"}, {"flies"}]


def test_with_no_arguments_nothing_heavy_is_imported():
    code = """import sys, abslogic
from abslogic.script.debates import conclusions
print(conclusions(abslogic.Engine().workspace, []), "numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] False\n"


def test_the_views():
    engine = engine_with(f"{PENGUINS}argument q: quaker -> calm\nargument r: republican -> ~calm")
    answer = engine.concludes("flies", "penguin, quaker, republican")
    assert engine.why().text.splitlines() == [
        "rejected, by walk",
        "  stage 1",
        "    fly: bird -> flies  # defeated by walk",
        "    walk: penguin -> ~flies  # fired",
        "    q: quaker -> calm  # disagreed with r",
        "    r: republican -> ~calm  # disagreed with q",
        "  did not apply",
        "    rocket: penguin & jetpack -> flies  # lacks jetpack",
        "    nests: flies -> nests_high  # lacks flies",
    ]
    outcomes = ["defeated", "fired", "unmet", "disagreed", "disagreed", "unmet"]
    assert answer.to_frame()["outcome"].tolist() == outcomes
    copy = pickle.loads(pickle.dumps(answer))
    assert not copy and copy.to_dict() == json.loads(json.dumps(answer.to_dict()))
    assert "did you mean jetpack?" in engine.concludes("flies", "jetpak").warnings[0]


def test_a_long_chain_folds_and_keeps_the_deciding_rule(tmp_path):
    engine = engine_with("\n".join(f"argument r{n}: p{n} -> p{n + 1}" for n in range(200)[::-1]))
    answer = engine.concludes("p200", "p0")
    assert len(answer.because) == 200
    engine.plot(file := tmp_path / "p.svg")
    for text in str(answer), engine.why().text, file.read_text(encoding="utf-8"):
        assert "p199 -" in text and text.count("r1") < 60
