"""The REPL in a real terminal, and the language in a notebook."""

import os
import sys

import pytest
from conftest import ROOT
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from test_limits import pigeons

import abslogic
from abslogic.cli.editing import Suggester

PENGUINS = ROOT / "examples" / "penguins.csv"


@pytest.fixture
def terminal(tmp_path, write):
    pexpect = pytest.importorskip("pexpect.pty_spawn")

    def start(*arguments, **variables):
        env = {k: v for k, v in os.environ.items() if k != "NO_COLOR"}
        env |= {
            "XDG_STATE_HOME": str(tmp_path),
            "TERM": "xterm",
            "PROMPT_TOOLKIT_NO_CPR": "1",
            **variables,
        }
        child = pexpect.spawn(
            sys.executable, ["-m", "abslogic", *map(str, arguments)], env=env, encoding="utf-8"
        )
        child.expect("abl>")
        return child

    return start


def say(child, keys, reply):
    child.send(keys)
    child.expect(reply)
    shown = child.before + child.after
    child.expect("abl>")
    return shown


def leave(child):
    child.sendeof()
    child.read()
    child.close()
    assert child.exitstatus == 0


def test_a_table_continued_lines_completion_and_history(terminal):
    child = terminal(PENGUINS)
    say(child, "prob sex = male given island = Dream,\rspecies = Adelie\r", "28/55")
    assert "\x1b[1;32mentailed" in say(child, "entails a -> a\r", "by logic alone")
    child.send("distribution isl\t")
    child.expect("and")
    say(child, "\r", "Torgersen")
    leave(child)
    child = terminal(NO_COLOR="1")
    child.send("\x1b[A")
    child.expect("island")
    say(child, "\x03", "cancelled")
    assert "32m" not in say(child, "entails a -> a\r", "by logic alone")
    leave(child)


def test_ctrl_c_keeps_the_state_and_reload_reads_edits(terminal, write):
    write("hard.abl", f"know extra\nsatisfiable {pigeons()}")
    child = terminal(write("kb.abl", "know rule: a -> b"))
    child.send('know a\rinclude "hard.abl"\r')
    child.expect("Ctrl-C stops it")
    say(child, "\x03", "cancelled")
    say(child, "entails b & ~extra\r", "open")
    write("kb.abl", "know rule: a -> (")
    say(child, "reload\r", "never closed")
    write("kb.abl", "know rule: a -> ~b")
    say(child, "reload\r", "repeating 2")
    say(child, "entails b\r", "refuted")
    leave(child)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ent", ["entails"]),
        ("prob bill", ["bill_length_mm", "bill_depth_mm"]),
        ("prob sex = ", ["female", "male"]),
        ("prob island in {Dream, b", ["Biscoe"]),
        ("prob sex = male ", ["by", "mu", "given"]),
        ("know forall x: island(x) = T", ["Torgersen"]),
        ("forget ", ["`my rule`"]),
        ("dialogue sex between penguins, ", ["penguins"]),
        ("help ded", []),
        (f'load "{PENGUINS.parent}/penguins.c', ["sv"]),
    ],
)
def test_completion(typed, offered):
    engine = abslogic.Engine()
    engine.load(PENGUINS)
    engine.know("heavy", label="my rule")
    found = Suggester(lambda: engine).get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in found] == offered


def test_a_notebook_runs_cells_and_renders_text_as_text(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "abslogic")
    shell.run_cell_magic("abl", "kb", 'example a = "<b>" & c\nexample a = x & ~c\ninduce c as t')
    assert "1 rule" in capsys.readouterr().out
    engine = shell.user_ns["kb"]
    for shown in (
        engine.induce("c"),
        engine.distribution("a"),
        engine.workspace.theories["t"],
        abslogic.parse('a = "<b>"'),
    ):
        html = shell.display_formatter.format(shown)[0]["text/html"]
        assert ("&lt;b&gt;" in html, "<b>" in html) == (True, False)
    assert engine.distribution("a").to_frame().to_dict("list") == {
        "value": ["<b>", "x"],
        "probability": [0.5, 0.5],
    }
    with pytest.raises(UsageError, match="<cell>:1:1"):
        shell.run_line_magic("abl", "entials a")
    InteractiveShell.clear_instance()
