"""The worked cases: each `#=>` comment holds fields that its query's answer must have."""

import json

import pytest

import abslogic

CASES = [
    "logic",
    "weather",
    "orders",
    "unknowns",
    "contradiction",
    "robot",
    "scenes",
    "arguments",
    "dialogue",
    "arithmetic",
    "bicycle",
    "policy",
    "puzzles",
    "defaults",
]


@pytest.mark.parametrize("case", CASES)
def test_case_gives_its_answers_from_the_command_line_and_python(case, shared, cli):
    path = shared / "cases" / f"{case}.abl"
    lines = path.read_text(encoding="utf-8").splitlines()
    expected = [json.loads(line.partition("#=>")[2]) for line in lines if "#=>" in line]
    result = cli("run", path, "--json")
    printed = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 0
    assert len(printed) == len(expected)
    assert [{key: got[key] for key in fields} for got, fields in zip(printed, expected)] == expected
    assert [answer.to_dict() for answer in abslogic.Engine().include(path)] == printed


@pytest.mark.parametrize("case", CASES)
def test_every_answer_of_a_case_reads_and_explains(case, shared):
    engine = abslogic.Engine()
    for answer in engine.include(shared / "cases" / f"{case}.abl"):
        assert str(answer).strip()
        assert str(engine.why(answer)).strip()
