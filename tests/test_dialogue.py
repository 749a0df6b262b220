"""Dialogues and the use of theories, against plain loops over the pooled rows."""

import random

import generate
import oracles
import pytest
from conftest import ROOT

import abslogic
from abslogic import parse
from abslogic.formula import Predicate


def parties(seed, size=7):
    """An engine with 2 to 5 tables, and for each table its rows' labels and completions."""
    chance, engine = random.Random(seed), abslogic.Engine()
    leaf = lambda chance: generate.atom(chance, flags="abd")  # noqa: E731
    knowledge = [generate.formula(chance, 1, leaf) >> leaf(chance) for _ in range(seed % 3)]
    models = oracles.worlds(knowledge, flags="abd")
    for rule in knowledge:
        engine.know(rule)
    concept, tables = generate.formula(chance, 2, leaf), {}
    for name in "vwxyz"[: chance.randint(2, 5)]:
        engine.table(name)
        tables[name] = []
        for world in chance.choices(
            [w for w in models if w["size"] in (1, 2, 3, 4)], k=chance.randrange(size)
        ):
            label = oracles.holds(concept, world) ^ (seed % 5 == 0 and chance.random() < 0.2)
            cells = {
                k: v for k, v in world.items() if k != "d" and (seed % 2 or chance.random() < 0.8)
            }
            engine.example(
                " & ".join(f"{k} = {str(v).lower()}" for k, v in (cells | {"c": label}).items())
            )
            tables[name].append((label, oracles.completions(cells, models)))
    return engine, tables


def covers(condition, rows):
    return {index for index, (_, worlds) in enumerate(rows) if oracles.truth(condition, worlds)}


@pytest.mark.parametrize("options", [{}, {"paper": True}, {"support": 2}], ids=str)
@pytest.mark.parametrize("seed", range(60))
def test_the_result_is_a_theory_of_the_union(seed, options):
    engine, tables = parties(seed)
    rows = [row for own in tables.values() for row in own]
    positives = {index for index, (label, _) in enumerate(rows) if label}
    negatives = set(range(len(rows))) - positives

    def entails(one, other):
        return all(world in rows[other][1] for world in rows[one][1])

    hopeless = {p for p in positives if any(entails(n, p) for n in negatives)}
    consistent = not hopeless and not any(entails(p, n) for p in positives for n in negatives)
    try:
        answer = engine.dialogue("c", list(tables), **options)
    except abslogic.Error as error:
        assert (options, consistent, "inconsistent" in str(error)) == ({"paper": True}, False, True)
        return
    covered = [covers(rule.condition, rows) for rule in answer.rules]
    union = set().union(*covered)
    assert not union & negatives
    assert answer.uncovered == len(positives - union)
    assert all(own - set().union(*covered[:i], *covered[i + 1 :]) for i, own in enumerate(covered))
    if not options or (consistent and "paper" in options):
        assert union == positives - hopeless
    for message in answer.messages:
        own = tables[message.sender]
        labels = [own[index][0] for index in covers(message.rule.condition, own)]
        assert message.kind == "veto" or len(labels) == message.rule.covers >= options.get(
            "support", 1
        )
        if "paper" in options:
            assert set(labels) == {message.rule.head.value}
        if "support" in options:
            assert not {part.value for part in message.rule.body if part.column == "size"} & {1, 4}
    assert str(engine.why())


def test_parties_whose_types_differ_still_agree():
    engine = abslogic.Engine()
    engine.load({"doors": [2, 4], "abs": ["n", "n"], "grade": [1, 0]}, name="numbers")
    engine.load({"doors": ["2", "more"], "abs": ["y", "y"], "grade": [2, 0]}, name="words")
    answer = engine.dialogue("grade", ["numbers", "words"], name="joint")
    assert (answer.uncovered, {rule.head.value for rule in answer.rules}) == (0, {0, 1, 2})
    assert [engine.evaluate("joint", on=name).accuracy for name in ("numbers", "words")] == [1, 1]


def test_differing_knowledge_or_targets_are_refused():
    one, other = abslogic.Engine(), abslogic.Engine()
    one.run("table a\nexample p & c\ntable b\nexample p")
    other.run("table z\nexample ~p & ~c")
    assert one.dialogue("c", ["a", other.party("c")]).uncovered == 0
    for between, message in [
        (["a", other.party("p")], "target"),
        (["a", "b"], "no column c"),
        (["a", "a"], "two"),
    ]:
        with pytest.raises(abslogic.Error, match=message):
            one.dialogue("c", between)
    other.know("p -> q")
    with pytest.raises(abslogic.Error, match="different knowledge"):
        one.dialogue("c", ["a", other.party("c")])


def test_the_islands_learn_the_species():
    engine = abslogic.Engine()
    answers = engine.include(ROOT / "examples" / "islands.abl")
    alone, together, discreet, private = (a.accuracy for a in answers if a.query == "evaluate")
    assert alone < 0.5 < 0.9 < discreet <= together == 343 / 344
    assert private > 0.8
    assert [a.value for a in answers if a.query == "predict"] == ["Chinstrap"]


BIRDS = """
theory t for flies
rule t: bird -> flies covers 10 wrong 2
rule t: bird & penguin -> ~flies
rule t: bird & hurt -> ~flies covers 4 wrong 2
rule t: jet -> flies covers 4 wrong 1
rule t: heavy -> ~flies covers 8 wrong 2
know angel -> flies
"""


@pytest.mark.parametrize(
    ("case", "value", "rule"),
    [
        ("bird", True, "bird -> flies"),
        ("bird, hurt", False, "bird & hurt -> ~flies"),  # accepted, despite its confidence
        ("bird, heavy", True, "bird -> flies"),  # by confidence
        ("jet, heavy", False, "heavy -> ~flies"),  # by rows
        ("bird, penguin, angel", True, None),
        ("~bird, ~jet, ~heavy", False, None),
        ("~bird", None, None),
    ],
)
def test_who_decides_a_prediction(case, value, rule):
    engine = abslogic.Engine()
    (answer,) = engine.run(f"{BIRDS}\npredict t given {case}")
    assert (answer.value, answer.rule and answer.rule.text) == (value, rule)
    engine.example(case.replace(",", " &") + " & flies")
    result = engine.evaluate("t")
    assert (result.accuracy, result.undecided) == (value is True, value is None)


@pytest.mark.parametrize("target", ["colour", "~c", "size > 1"])
@pytest.mark.parametrize("seed", range(6))
def test_an_exported_theory_predicts_the_same_case_by_case_and_in_bulk(seed, target, write):
    chance, engine, fresh = random.Random(seed), abslogic.Engine(), abslogic.Engine()
    engine.know(
        Predicate("d")
        ^ ~generate.formula(chance, 1, lambda c: generate.atom(c, flags="ab", valued=False))
    )
    engine.load(generate.frame(generate.rows(chance, 25, 0.1)), number="size")
    engine.run(f'induce {target} as t\nexport t "t.abl"')
    fresh.include("t.abl")
    assert fresh.workspace.theories == engine.workspace.theories
    rows, name = generate.rows(chance, 30), parse(target).atoms()[0].name
    fresh.load(generate.frame(rows), number="size")
    right = []
    for row in rows:
        case = [f"{key} = {str(cell).lower()}" for key, cell in row.items()]
        value = fresh.predict("t", case).value
        assert value == engine.predict("t", case).value
        if name in row:
            right.append(
                value == (row[name] if target == "colour" else oracles.holds(parse(target), row))
            )
    assert fresh.evaluate("t").accuracy == sum(right) / len(right)
    assert str(fresh.why())
