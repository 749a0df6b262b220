"""The manual's examples run, and print what it shows.

In an `abl` block, lines after `>` are typed into one engine for each page, and the rest is output.
`ABSLOGIC_WRITE_DOCS=1 pytest tests/test_docs.py` writes the output into the pages.
"""

import doctest
import importlib
import os
import pkgutil
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import abslogic
from abslogic.syntax.source import Source

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*.png")
    )
    monkeypatch.chdir(tmp_path)


@each_page
def test_transcripts(page):
    engine, text = abslogic.Engine(), page.read_text(encoding="utf-8")

    def replay(block):
        lines = []
        for typed in re.findall(r"(?m)^> (.*)", block[1]):
            lines.append(f"> {typed}")
            try:
                steps = engine.steps(Source.of("<repl>", typed), Path())
                lines += filter(None, [step.text for step in steps])
            except abslogic.Error as error:
                lines.append(str(error))
        return "```abl\n" + "\n".join(lines) + "\n```"

    replayed = re.sub(r"(?s)```abl\n(.*?)```", replay, text)
    if os.environ.get("ABSLOGIC_WRITE_DOCS"):
        page.write_text(replayed, encoding="utf-8")
    assert replayed == page.read_text(encoding="utf-8")
    assert not engine.missed


# The architecture's one example is a whole module, which test_registry.py runs.
@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.stem != "architecture"], ids=lambda p: p.name
)
def test_python_examples(page):
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.failed == 0


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ("dialogue", "agreed in"),
        ("private", "has 2 left"),
        ("large-tables", r"shards? on \d worker"),
    ],
)
def test_commands_that_start_servers(page, said):
    text = (ROOT / "docs" / "how-to" / f"{page}.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"(?s)```sh\npip install .*?\n(.*?)```", text)
    script = script.replace(
        "sleep 3", "until (: </dev/tcp/127.0.0.1/8750) 2>&-; do sleep 0.2; done"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        script = re.sub("8750|8786", str(free.getsockname()[1]), script)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with open("out", "w") as out:
        options = {"env": os.environ | {"PATH": path}, "start_new_session": True}
        shell = subprocess.Popen(["bash", "-c", script], stdout=out, **options)
    try:
        assert shell.wait(60) == 0
    finally:
        os.killpg(shell.pid, signal.SIGKILL)
    assert re.search(said, Path("out").read_text())


MODULES = [own.name for own in pkgutil.walk_packages(abslogic.__path__, "abslogic.")]


@pytest.mark.parametrize("name", [name for name in MODULES if name != "abslogic.__main__"])
def test_examples_in_docstrings(name):
    module = importlib.import_module(name)
    names = {name: getattr(abslogic.formula, name) for name in abslogic.formula.__all__}
    names = names | vars(module) | {"Engine": abslogic.Engine}
    assert doctest.testmod(module, extraglobs=names).failed == 0


@pytest.mark.parametrize("name", ["weather", "robot"])
def test_the_papers_examples_give_their_answers_and_pictures(name):
    answers = abslogic.Engine().include(f"examples/{name}.abl")
    exact = [answer.to_dict()["exact"] for answer in answers if answer.query == "prob"]
    assert exact[:2] == {"weather": ["1/12", "1/6"], "robot": [None, "1"]}[name]
    assert Path(f"examples/{name}.png").stat().st_size


@pytest.mark.parametrize(
    ("student", "status"),
    [
        ("know answer <-> ~(rain & ~wet)", 0),
        ("know answer <-> wet", 1),
        ("know answer <-> wet\nknow rain", 1),
        ("know answer\nknow rain -> wet", 1),
        ("know answer & ~answer", 1),
    ],
)
def test_the_marking_recipe_passes_only_a_right_answer(student, status, cli):
    page = (ROOT / "docs" / "how-to" / "logic-course.md").read_text(encoding="utf-8")
    Path("marking.abl").write_text(re.search(r"(?s)```text\n(# marking.abl.*?)```", page)[1])
    Path("student.abl").write_text(student)
    assert cli("run", "marking.abl").status == status
