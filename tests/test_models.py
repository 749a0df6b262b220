"""Models, counts, optima and policies, against enumeration of every world."""

import json
import random
from fractions import Fraction
from itertools import product

import generate
import oracles
import pytest

import abslogic
from abslogic import parse
from abslogic.formula import And, Comparison, Quantity, compare
from abslogic.formula.nodes import TRUE
from abslogic.logic import clauses, counter, counting

WORLDS = generate.declared_worlds()
NAMES = list(generate.DOMAINS)


def engine_after(text, **options):
    engine = abslogic.Engine(**options)
    engine.run(text)
    return engine


def knowing(seed, size=2):
    """An engine with a satisfiable K, and the worlds that are left."""
    chance, engine, worlds = random.Random(seed), engine_after(generate.DECLARED), WORLDS
    for _ in range(size):
        formula = generate.arithmetic(chance)
        if fitting := where(worlds, formula):
            engine.know(formula)
            worlds = fitting
    return chance, engine, worlds


def where(worlds, formula):
    return [world for world in worlds if oracles.holds(formula, world)]


def projected(worlds, names):
    return {tuple(world[name] for name in names) for world in worlds}


@pytest.fixture(params=["clauses", "z3"])
def either_solver(request, monkeypatch):
    if request.param == "z3":
        for limit in "VALUES_IN_SUMS", "VALUES_IN_EQUATIONS":
            monkeypatch.setattr(clauses, f"_MOST_{limit}", 0)


@pytest.mark.parametrize("seed", range(8))
def test_models_and_counts(seed):
    chance, engine, worlds = knowing(seed)
    given, over = generate.relation(chance), chance.sample(NAMES, 3)
    worlds = where(worlds, given)
    assert engine.count(given).count == len(worlds)
    assert engine.count(given, over).count == len(projected(worlds, over))
    listed = engine.models(given, over, limit=100)
    assert listed.complete and len(listed.models) == len(projected(listed.models, over))
    assert projected(listed.models, over) == projected(worlds, over)
    assert engine.satisfiable(given=given).model in (worlds or [None])


@pytest.mark.parametrize("seed", range(4))
def test_the_counter_agrees_with_enumeration(seed, monkeypatch):
    monkeypatch.setattr(counting, "_FEW_MODELS", 0)
    chance, engine, worlds = knowing(seed)
    over = chance.sample(NAMES, 5)
    assert engine.count(over=over).count == len(projected(worlds, over))
    assert engine.count().count == len(worlds)


@pytest.mark.parametrize("few", [0, 200])
@pytest.mark.parametrize(
    ("script", "number"),
    [
        ("declare n: whole from 1 to 1000000\nknow n > 1000 -> a\nknow n != 7", 999 * 2 + 999000),
        ("know c in {red, blue}\nknow c = red -> a", 3),
        ("declare n: whole\nknow 0.5 < n < 4 | n = 9", 4),
        ("know 2024-01-01 <= d <= 2024-01-31 & d != 2024-01-02", 30),
        ("declare a, b: whole from 0 to 3\nknow half = 0.5 * a + b", 16),
        ("know forall x: p(x) -> q(x)\nknow p(tom)", 3),
        ("know exists x: p(x)\nknow p -> q", 3),
        ("know at least 0 of {a, b} & c", 4),
        ("know a\nknow ~a", 0),
        ("", 1),
    ],
)
def test_count(script, number, few, monkeypatch):
    monkeypatch.setattr(counting, "_FEW_MODELS", few)
    assert engine_after(script).count().count == number


@pytest.mark.parametrize(
    "script",
    [
        "know x > 3",
        "know c != red",
        "know 0 < x < 1",
        "declare x: whole from 0",
        "know 0 < x < y < 1",
    ],
)
def test_endless_values_cannot_be_counted(script):
    engine = engine_after(f"{script}\nknow a | b")
    with pytest.raises(abslogic.Error, match="endless") as caught:
        engine.count()
    assert "over" in caught.value.hint and "declare" in caught.value.hint
    assert engine.count(over="a, b").count == 3


def test_endless_values_give_a_model_for_each_way_to_make_the_atoms_true():
    answer = engine_after("know x > 1 | x > 5 | c = red").models(limit=100)
    ways = [(m["x"] > 1, m["x"] > 5, m["c"] == "red") for m in answer.models]
    assert answer.complete and len(ways) == len(set(ways)) == 5


def test_small_counts_need_no_counter_and_huge_ones_print(monkeypatch, cli):
    monkeypatch.setattr(counter, "is_installed", lambda: False)
    assert engine_after("know " + " | ".join("abcdefghij")).count().count == 1023
    script = (
        "declare " + ", ".join(f"n{i}" for i in range(20)) + f": whole from 1 to {10**250}\ncount"
    )
    assert json.loads(cli("run", "--json", "-c", script).out)["count"] == "1" + "0" * 5000


def test_a_hard_count_stops_at_the_time_limit():
    chance, engine = random.Random(0), abslogic.Engine(time_limit=1)
    for _ in range(900):
        engine.know(
            " | ".join(f"{chance.choice(['', '~'])}v{n}" for n in chance.sample(range(400), 3))
        )
    with pytest.raises(abslogic.OutOfTime):
        engine.count()


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("most_steps", [0, 200])
def test_optima(seed, most_steps, monkeypatch):
    monkeypatch.setattr("abslogic.logic.optimum._MOST_STEPS", most_steps)
    chance, engine, worlds = knowing(seed)
    operands = [*map(Quantity, "mnra"), generate.relation(chance)]
    summands = [(chance.choice([1, -1, 3, 50, -7, 0.5]), o) for o in chance.sample(operands, 4)]
    total = compare(summands, "<", [(0, TRUE)])

    def value(world):
        return sum(weight * oracles.amount(operand, world) for weight, operand in total.sides[0])

    for answer, best in (engine.minimize, min), (engine.maximize, max):
        answer = answer(str(total).removesuffix(" < 0"))
        assert answer.optimal and answer.model in worlds
        assert Fraction(str(answer.value)) == value(answer.model) == best(map(value, worlds))


@pytest.mark.parametrize(
    ("query", "outcome", "value", "bound"),
    [
        ("minimize x given 3 * x >= 1", "optimal", Fraction(1, 3), None),
        ("minimize x + y given x > 1, y >= 2", "not reached", None, 3),
        ("maximize x given x > 1", "unbounded", None, None),
        ("maximize n given n > 1, n is whole", "unbounded", None, None),
        ("maximize n given n < 1000000.5, n is whole", "optimal", 1000000, None),
        ("minimize x given x > 1, x < 0", "no model", None, None),
        ("minimize x given x > 5 | x = 5 | x > 1 & x < y & y < 1", "optimal", 5, None),
        (
            "minimize e given e - s > 30, s >= 2024-01-01",
            "optimal",
            parse("e = 2024-02-01").value,
            None,
        ),
        ("maximize 2 * (forall x: p(x)) + (q) given ~p(a) | ~q", "optimal", 2, None),
    ],
)
def test_outcomes_of_an_optimum(query, outcome, value, bound):
    engine = abslogic.Engine()
    (answer,) = engine.run(query)
    assert (answer.outcome, answer.value, answer.bound) == (outcome, value, bound)
    assert answer.optimal == (outcome == "optimal") and str(engine.why())


def test_an_optimum_at_the_time_limit_is_the_best_so_far():
    chance, engine = random.Random(0), abslogic.Engine(time_limit=0.5)
    for _ in range(2000):
        engine.know(" | ".join(f"v{n}" for n in chance.sample(range(300), 2)))
    answer = engine.minimize(" + ".join(f"v{n}" for n in range(300)))
    assert (
        not answer.optimal
        and answer.value == sum(answer.model.values())
        and "so far" in str(answer)
    )


@pytest.mark.parametrize("seed", range(10))
def test_truth_tables(seed):
    formula = generate.formula(random.Random(seed), 3)
    answer = engine_after("know a").truth(formula)
    columns = [parse(title) for title in answer.rows[0]]
    assert {part for part in formula.walk() if part.parts} <= set(columns)
    expected = {
        tuple(oracles.holds(column, world) for column in columns) for world in oracles.worlds()
    }
    assert sorted(tuple(row.values()) for row in answer.rows) == sorted(expected)


@pytest.mark.parametrize("seed", range(8))
def test_consult_and_forced(seed, either_solver):
    chance, engine, worlds = knowing(seed)
    given = generate.relation(chance)
    if not (worlds := where(worlds, given)):
        with pytest.raises(abslogic.Error, match="impossible"):
            engine.consult(given=given)
        return
    left = {name: sorted({world[name] for world in worlds}) for name in NAMES}
    answer = engine.consult(given=given)
    assert answer.settled == {name: values[0] for name, values in left.items() if not values[1:]}
    assert {name: sorted(values) for name, values in answer.remaining.items()} == {
        name: [values[0], values[-1]] if name in "mn" else values
        for name, values in left.items()
        if values[1:]
    }
    forced = engine.forced(given).literals
    assert all(
        where(worlds, literal) == worlds and where(WORLDS, literal) != WORLDS for literal in forced
    )
    assert all(
        where(WORLDS, And(*forced, Comparison(n, "!=", v))) == []
        for n, v in answer.settled.items()
        if n not in "ab"
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_consultation_of_many_steps(seed):
    chance, engine, names = random.Random(seed), abslogic.Engine(), "abcdefghij"
    worlds = [dict(zip(names, values)) for values in product([False, True], repeat=10)]
    engine.declare(list(names), "yes/no")
    for _ in range(14):
        clause = parse(
            " | ".join(
                chance.choice(["", "~"]) + n for n in chance.sample(names, chance.choice([2, 3]))
            )
        )
        if fitting := where(worlds, clause):
            engine.know(clause)
            worlds = fitting
    case = {}
    for _ in range(25):
        name = chance.choice(names)
        case = dict(list(case.items())[: chance.randint(0, 4)])
        case[name] = chance.choice(oracles.completions(case, worlds))[name]
        left = oracles.completions(case, worlds)
        answer = engine.consult(given=[f"{'~' * (not value)}{n}" for n, value in case.items()])
        assert answer.settled == {n: left[0][n] for n in names if len(projected(left, n)) == 1}


def policy(seed):
    """Rules for `home` and the hidden `b` and `n`, from the inputs `m`, `r` and `a`."""
    chance, rules = random.Random(seed), []
    heads = [
        "home = north",
        "home = south",
        "home = east",
        "b",
        "~b",
        "n = m - 1",
        "n = 0",
        "home != east",
    ]
    tests = ["a", "~a", "m > 1", "m <= 1", "m = 0", "r < 0.3", "m + 10 * r > 3", "b", "~b", "n > 0"]
    for _ in range(chance.randint(1, 5)):
        rules.append(
            parse(
                f"{' & '.join(chance.sample(tests, chance.randint(1, 2)))} -> {chance.choice(heads)}"
            )
        )
    rules += [
        parse(
            chance.choice(
                ["m < 3 | a", "true", "home = north | home = south & a", "home = east <-> ~a"]
            )
        )
    ]
    return rules


INPUTS = ["m", "r", "a"]


def outcomes(rules, goal=lambda world: world["home"]):
    """For each case that the rules on the inputs allow, the goal's values."""
    on_inputs = [rule for rule in rules if {atom.name for atom in rule.atoms()} <= set(INPUTS)]
    cases = {case: set() for case in projected(where(WORLDS, And(*on_inputs)), INPUTS)}
    for world in where(WORLDS, And(*rules)):
        cases[tuple(world[name] for name in INPUTS)].add(goal(world))
    return cases


def stating(rules):
    return generate.DECLARED + "".join(f"know {rule}\n" for rule in rules)


@pytest.mark.parametrize("seed", range(20))
def test_gaps_clashes_and_next_questions(seed, either_solver):
    rules = policy(seed)
    engine, goal = engine_after(stating(rules)), ["home", "home = north", "b"][seed % 3]
    cases = (
        outcomes(rules)
        if goal == "home"
        else outcomes(rules, lambda w: oracles.holds(parse(goal), w))
    )
    answer = engine.decides(goal, INPUTS)
    for example, is_faulty in (answer.gap, lambda v: len(v) > 1), (answer.clash, lambda v: not v):
        assert (
            is_faulty(cases[tuple(example.values())])
            if example
            else not any(map(is_faulty, cases.values()))
        )
    assert answer.holds == all(len(values) == 1 for values in cases.values()) and str(engine.why())
    if any(cases.values()):
        changing = {
            name
            for (one, ours), (other, theirs) in product(cases.items(), repeat=2)
            for name in [n for n, x, y in zip(INPUTS, one, other) if x != y]
            if sum(x != y for x, y in zip(one, other)) == 1 and len(ours) == 1 and theirs - ours
        }
        assert set(engine.consult(goal, INPUTS).next) == changing


@pytest.mark.parametrize("seed", range(14))
def test_compare(seed, write):
    ours = [*policy(seed), parse("home != east")]
    theirs = [*ours[seed % 2 :], *policy(seed + 50)[: seed % 3]]
    write("old.abl", stating(theirs) + 'save "never.abl"\nexpect entails false\nwhy')
    engine = engine_after(stating(ours))
    one, other = ({id(w) for w in where(WORLDS, And(*rules))} for rules in (ours, theirs))
    relations = {(1, 1): "equivalent", (1, 0): "stronger", (0, 1): "weaker", (0, 0): "incomparable"}
    answer = engine.compare("old.abl")
    assert answer.relation == relations[one <= other, other <= one] and answer.holds == (
        one == other
    )
    assert answer.holds or {id(w) for w in oracles.completions(answer.example, WORLDS)} & (
        one ^ other
    )
    one, other = outcomes(ours), outcomes(theirs)
    unlike = {
        c for c in one.keys() & other if one[c] != other[c] and 1 in (len(one[c]), len(other[c]))
    }
    answer = engine.compare("old.abl", "home", INPUTS)
    assert tuple(answer.example.values()) in unlike if unlike else answer.holds
    assert str(answer) and not engine.missed and not write("x", "").with_name("never.abl").exists()


def test_a_policy_with_amounts_and_many_definitions():
    engine = engine_after(
        "declare income, rent: number from 0\n"
        + "".join(f"know d{n} <-> income > {100 * n} xor rent > {70 * n}\n" for n in range(25))
        + "know eligible <-> income - rent < 1000 & at most 3 of {d1, d4, d9, d20}\n"
        "know taper: eligible -> benefit = 500 - 0.25 * income\n"
        "know none: ~eligible -> benefit = 0\n"
    )
    assert engine.decides("benefit", "income, rent").holds
    engine.know("benefit >= 0", label="floor")
    answer = engine.decides("benefit", "income, rent")
    assert (
        answer.gap is None
        and answer.clash["income"] > 2000
        and {"taper", "floor"} <= set(answer.because)
    )
    left = engine.consult("benefit", "income, rent", "income = 50")
    assert left.next == ["rent"] and left.remaining["benefit"] == [0, 487.5]


def test_the_most_telling_question_comes_first():
    engine = engine_after("know a -> c = red\nknow ~a & b -> c = blue\nknow ~a & ~b -> c = green")
    assert engine.consult("c", "b, a").next == ["a", "b"]


def test_a_text_that_can_be_anything_is_given_no_invented_values():
    engine = abslogic.Engine()
    engine.run("declare name, copy: text\ndeclare tone: {dark, pale}\nknow copy = tone")
    assert "name: any value but bob" in str(engine.consult(given="name != bob"))
    remaining = engine.consult().remaining
    assert remaining["name"] == [None, None]
    assert sorted(remaining["copy"]) == ["dark", "pale"]


def test_a_gap_says_when_it_lists_only_some_values():
    engine = abslogic.Engine()
    engine.run("declare n: whole\nknow a -> n = 1")
    assert "or another value" in str(engine.decides("n", "a"))


def test_a_case_can_be_a_dict():
    engine = abslogic.Engine()
    engine.run("declare tone: {dark, pale}\nknow n > 1 & tone = dark & ~dark -> ok")
    case = {"n": 2, "tone": "dark", "dark": False, "other": None}
    assert engine.consult(given=case).settled["ok"]


def test_questions_of_the_knowledge_alone_name_the_arguments_left_out(tmp_path):
    engine = abslogic.Engine()
    engine.run("declare a, b, p: yes/no\nargument usual: a -> p\nargument odd: a & b -> ~p")
    engine.save(tmp_path / "old.abl")
    engine.forget("odd")
    assert engine.compare(tmp_path / "old.abl").unshared == ["odd"]
    for ask in engine.decides, engine.consult:
        with pytest.warns(Warning, match="without usual"):
            ask("p", "a")


@pytest.mark.parametrize(
    ("name", "message"), [("prise", "did you mean price"), ("tone", "is text")]
)
def test_only_a_known_number_can_be_minimized(name, message):
    engine = abslogic.Engine()
    engine.run("know price > 1 & tone = dark")
    with pytest.raises(abslogic.Error, match=message):
        engine.minimize(name)
