import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import abslogic
from abslogic import progress
from abslogic.probability.compiling import compiled
from abslogic.script.manual import help_entry, help_words


def test_penguins(cli):
    result = cli("run", ROOT / "examples" / "penguins.abl", "--json")
    answers = [json.loads(line) for line in result.out.splitlines()]
    assert (result.status, result.err) == (0, "")
    assert answers[0]["because"][:3] == ["gentoo_home", "chinstrap_home", "three_species"]
    assert [a["missed"] for a in answers if a["query"] == "prob"] == [0, 1]
    assert {rule["head"][2] for rule in answers[-1]["rules"]} == {"Adelie", "Chinstrap", "Gentoo"}


def test_expect_sets_the_exit_status(cli):
    assert cli("run", "-c", "expect entails a -> a\nexpect not entails a").status == 0
    result = cli("run", "-c", "expect entails a\nentails b | ~b")
    assert result.status == 1
    assert "<text>:1:1" in result.err
    assert "entailed" in result.out
    engine = abslogic.Engine()
    engine.run("know a\nexpect not satisfiable")
    assert [place.line for place in engine.missed] == [2]


def test_files_share_one_engine_and_paths_follow_their_file(write, cli):
    write(
        "kb/first.abl",
        '\ufeffinclude "second.abl"\r\nknow (a &\r\n  # why not\r\n  b) ->\r\n c.\r\n',
    )
    write("kb/second.abl", "know a")
    result = cli("run", "kb/first.abl", "--json", "-", stdin="entails c given b\nquit\nentails d")
    assert [json.loads(line)["because"] for line in result.out.splitlines()] == [
        ["a", "a & b -> c", "b"]
    ]


def test_the_repl_goes_on_after_an_error(cli):
    result = cli(stdin="know a ->\n b\nknow (c &&& d)\nentails b given a\n")
    assert result.status == 0
    assert "entailed" in result.out
    assert "<repl>:1:" in result.err


@pytest.mark.parametrize("keyword", help_words())
def test_every_help_example_runs_and_can_be_explained_and_drawn(keyword, write, cli):
    write("birds.abl", "know bird")
    write("birds.csv", "name,flies\nopus,no\n")
    write("walk.csv", "step,room\n1,8\n2,9\n3,8\n4,7\n")
    entry, engine = help_entry(keyword), abslogic.Engine()
    result = cli(stdin=f"help {keyword}\n{entry.example}")
    assert (entry.usage in result.out, keyword in entry.example, result.err) == (True, True, "")
    for answer in engine.run(entry.example.replace("reload", ""))[-1:]:
        assert str(engine.why(answer))
        assert answer._repr_html_()
        if answer.query not in (
            "normalize",
            "consistent",
            "diagnose",
            "redundant",
            "count",
            "why",
        ):
            engine.plot("answer.svg", answer)
            assert "<svg" in Path("answer.svg").read_text(encoding="utf-8")
        if answer.query not in ("normalize", "consistent", "diagnose", "predict", "attacks"):
            assert answer.to_frame().ndim == 2


def test_logic_alone_imports_no_heavy_library():
    script = (
        "import sys; from abslogic.cli.main import main; main(['run', '-c', 'entails a -> a']);"
        "print(sorted({'numpy', 'sympy', 'pyarrow', 'prompt_toolkit'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.splitlines()[-1] == "[]"


def test_json_stays_json_where_the_output_is_ascii():
    command = [sys.executable, "-m", "abslogic", "run", "--json", "-c", "normalize nnf ~~`\\xe9`"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.run(command, env=ascii_only, capture_output=True, check=True).stdout
    assert json.loads(printed)["formula"] == "é"


def test_the_spinner_says_when_it_waits_for_the_compiler(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_TICK", 0.001)
    with progress.working("learning"):
        assert compiled()(eval("lambda n: n + 2"))(4) == 6  # with no file, it has no cache
    assert "compiling" in terminal.getvalue() and not progress.compilations
