"""Any input gives an answer or an `abslogic.Error`."""

import random
import re
import subprocess
import sys

import pytest
from conftest import rounds

import abslogic
from abslogic.script.manual import help_entry, help_words

TABLE = "name,step,room,flies,bird,day,w,none\na,1,8,no,1,2024-01-01,1,\n"
TABLE += "b,2,9,yes,0,,2.5,\nc,3,8,,1,2024-03-01,0,\n"
ODD = [
    "\n",
    '"',
    "`",
    "`\\x00`",
    "1e999",
    "-1",
    "0",
    "2.5",
    "@",
    "@0",
    "@2",
    "∀",
    "(",
    ")",
    "{",
    ",",
    ":",
    "\0",
    "\ud800",
]
ODD += [
    '""',
    "9" * 30,
    "2024-02-30",
    "2024-01-01",
    "day",
    "w",
    "none",
    "name",
    "(x)",
    "forall x:",
    "in {1, a}",
    "true",
    "it",
]
ODD += [
    "mu symbolic",
    "mu 0.5",
    "weight w",
    "scene room",
    "time day",
    "cyclic",
    "given",
    "=",
    "<",
    "!=",
    "xor",
    "paper",
    "support 2",
]
SAMPLES = {
    "abl": [
        f'load "birds.csv"\n{entry.example}\nwhy'
        for key, entry in zip(help_words(), map(help_entry, help_words()))
        if key not in ("plot", "calibrate", "induce")
    ],
    "p": [
        "fof(a, axiom, ! [X] : (p(X) => ? [Y] : (q(Y) <~> 'r s'(X)))). % c\n"
        "fof(g, conjecture, ~ p(a) | $true).",
        "cnf(1, plain, (~p(X) | q), file('x', [a, b])). /* c */ include('birds.csv', [a]).",
    ],
    "cnf": ["c 1 a\np cnf 3 2\n1 -2 0\n3 2 0\n%\n0\n"],
    "csv": [TABLE, 'T\n\na;b\n"1,5";31/03/2024\n2;1 Mar 24\n'],
    "arff": ["@attribute a {x,y}\n@attribute 'b c' real\n@data\nx,1\n'y',?\n"],
    "jsonl": ['{"a": 1, "b": "x"}\n{"a": [2.5], "c": null}\n'],
}


def mutated(chance, samples):
    pieces = re.findall(r"\w+|\s+|.", chance.choice(samples))
    spare = [*re.findall(r"\w+|\S", " ".join(samples)), *ODD * 8]
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(pieces) + 1)
        pieces[at : at + chance.randrange(2)] = [f" {chance.choice(spare)} "] * (
            chance.random() < 0.85
        )
    return "".join(pieces)


@pytest.mark.parametrize("suffix", SAMPLES)
def test_mutated_input(suffix, write):
    write("birds.csv", TABLE)
    write("walk.csv", TABLE)
    chance, outcomes = random.Random(suffix), set()
    for _ in rounds(600 if suffix == "abl" else 100):
        text, engine = mutated(chance, SAMPLES[suffix]), abslogic.Engine()
        path = write(f"fuzz.{suffix}", text.encode(errors="replace"))
        try:
            if suffix in ("abl", "p", "cnf"):
                answers = engine.run(text) if suffix == "abl" else engine.include(path)
                outcomes.add(all(str(answer) and answer.to_dict() for answer in answers))
            else:
                outcomes.add(bool(engine.show(str(engine.load(path)).split(":")[0])))
        except abslogic.Error as error:
            outcomes.add(not str(error))
        except Exception as error:
            pytest.fail(f"{error!r} on:\n{text!r}")
    assert outcomes == {True, False}


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with a Linux limit")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("deep.abl", "know " + "~(" * 200_000 + "a" + ")" * 200_000),
        ("deep.p", "fof(a, axiom, " + "~" * 200_000 + "p)."),
        ("claims.cnf", "p cnf 999999999999 999999999999\n1 0\n"),
        ("parity.abl", "normalize dnf " + " xor ".join(f"a{i}" for i in range(5000))),
        ("digits.abl", "know n > " + "9" * 1_000_000),
        ("endless.abl", 'include "/dev/zero"'),
    ],
    ids=lambda value: value[:12],
)
def test_input_past_a_limit_is_refused_within_a_cap_on_memory(name, content, write):
    import resource

    result = subprocess.run(
        [sys.executable, "-m", "abslogic", "run", write(name, content)],
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    )
    assert (result.returncode, "Traceback" in result.stderr, "memory" in result.stderr) == (
        2,
        False,
        False,
    )
