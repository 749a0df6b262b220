"""Users' text shows in every picture as it was written, by an XML parser's reading of the SVG."""

import doctest
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import matplotlib
import pytest

import abslogic
from abslogic.formula.values import spell_name, spell_value
from abslogic.views.plots import labels

# Each text, and a part of it that the picture must show.
TEXTS = {
    "$5_to_$9": "$5_to_$9",
    "$a$ or $b^$": "$a$ or $b^$",
    "_a": "_a",
    "<b>&amp;]]>": "<b>&amp;]]>",
    "up, down": "up, down",
    "a\x01\x1b[2J\x0b\ufffez": "[2J",
}
QUERIES = [
    "prob y = {value} given g = {value}",
    "distribution y given g = {value}",
    "path y from 1 to 2",
    "covers g = {value} -> y = {value}",
    "induce y ignore step as theory",
    "predict theory given g = {value}",
    "evaluate theory",
    "dialogue y between {name}, other",
    "entails g = {value} given p",
    "status",
    "concludes q given g = {value}, r",
    "conflicts",
]


def engine_with(text):
    engine, value = abslogic.Engine(), spell_value(text)
    cells = {"g": [text, "plain"] * 4, "y": [text, "plain"] * 4, "step": range(8)}
    for name in text, "other":
        engine.load(cells, name, time="step")
    engine.run(f"argument for: g = {value} -> q\nargument against: g = {value} & r -> ~q")
    return engine


def shown(svg):
    """All the text, without the spaces that wrapping may turn into new lines."""
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return "".join("".join(node.itertext()) for node in texts).replace(" ", "")


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_text_stays_text(text, tmp_path):
    engine, value, file = engine_with(text), spell_value(text), tmp_path / "p.svg"
    before = {"entails": f"know p -> g = {value}", "conflicts": f"know p\nknow g != {value}"}
    for query in QUERIES:
        engine.run(before.get(query.split()[0], ""))
        engine.run(query.format(value=value, name=spell_name(text)))
        engine.plot(file)
        assert TEXTS[text].replace(" ", "") in shown(file.read_bytes()), query


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_text_stays_text_in_graphviz(text, tmp_path):
    engine = engine_with(text)
    engine.run("status")
    engine.plot(file := tmp_path / "p.dot")
    svg = subprocess.run(["dot", "-Tsvg", file], capture_output=True, check=True).stdout
    assert TEXTS[text].replace(" ", "") in shown(svg)


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_a_users_own_settings_make_no_formula(suffix, tmp_path):
    engine = engine_with("$5_to_$9")
    engine.prob('y = "$5_to_$9"')
    with matplotlib.rc_context({"text.usetex": True}):
        engine.plot(file := tmp_path / f"p.{suffix}")
    assert file.stat().st_size


def test_the_axis_of_mu_tells_the_truth(tmp_path):
    engine = abslogic.Engine()
    engine.load({"y": [True] * 9 + [False], "g": [True, False] * 5})
    assert engine.prob("y", "g", mu=0.5).value == 0.5  # without the evidence it is 0.9
    engine.plot(file := tmp_path / "p.svg")
    assert "at 0.5 every answer is 1/2".replace(" ", "") in shown(file.read_bytes())


def test_a_dialogue_shows_who_attacked_what(tmp_path):
    engine = abslogic.Engine()
    engine.load({"fever": [True, False], "rash": [True, False], "ill": [True, False]}, "north")
    engine.load({"fever": [True, True], "rash": [False, True], "ill": [False, True]}, "south")
    engine.dialogue("ill", ["north", "south"])
    engine.plot(file := tmp_path / "p.svg")
    expected = """1. north proposes in round 1: fell  fever -> ill
        2. south attacks 1 in round 1  fever & ~rash -> ~ill
        3. south proposes in round 1: stands  rash -> ill"""
    assert "".join(expected.split()) in shown(file.read_bytes())
    assert "Leftout" not in shown(file.read_bytes())


def test_a_long_dialogue_folds_and_cuts_no_rule(tmp_path):
    chance, engine = random.Random(0), abslogic.Engine()
    names = [f"a_column_with_a_long_name_{number}" for number in range(8)]
    for party in "north", "south":
        engine.load({n: [chance.random() < 0.5 for _ in range(40)] for n in [*names, "y"]}, party)
    log = engine.dialogue("y", ["north", "south"]).messages
    engine.plot(file := tmp_path / "p.svg")
    text = shown(file.read_bytes())
    drawn = [int(number) - 1 for number in re.findall(r"(\d+)\.(?:north|south)", text)]
    assert f"Leftout:{len(log) - len(drawn)}of{len(log)}messages" in text
    assert all(log[number].rule.text.replace(" ", "") in text for number in drawn)
    assert {log[number].against for number in drawn} - {None} <= set(drawn)
    assert max(len(log[number].rule.text) for number in drawn) > 200
    assert ":stands" in text and ":fell" in text


def test_labels():
    assert doctest.testmod(labels) == (0, 1)
    assert labels.label("x" * 99, most=9) == "xxxxxx..."
