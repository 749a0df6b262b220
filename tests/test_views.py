"""Views are built from an answer, and found from its type."""

import pickle
import subprocess
import sys
from html import unescape

import pytest

import abslogic
from abslogic.answer import Answer, detail, records, summary
from abslogic.errors import OutOfTime
from abslogic.script.steps import Unanswered

CELLS = {"a": ["x -> y", "z", "z"], "c": ["from here", "to -> there", "to -> there"]}


def run_afresh(script):
    """The lines that a script prints in a process that has shown no answer yet."""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.splitlines()


def notes(answer):
    """The lines under the table in a notebook."""
    return unescape(answer._repr_html_().partition("<pre>")[2].removesuffix("</pre>")).splitlines()


def test_a_users_subclass_has_the_views_of_its_base(tmp_path):
    picture = tmp_path / "p.svg"
    printed = run_afresh(f"""
import abslogic
from abslogic.logic.entailment import Entailment
class Mine(Entailment):
    query = "mine"
engine = abslogic.Engine()
engine.know("a")
answer = Mine(True, abslogic.parse("a"), (), engine.workspace.knowledge)
engine.plot({str(picture)!r}, answer)
print(answer, engine.why(answer), answer._repr_html_(), sep="\\n")
""")
    text, why = ["entailed, because", "  a"], ["entailed, because", "  1. a   known"]
    assert printed == [*text, *why, "<pre>entailed, because", "  a</pre>"]
    assert ">entailed<" in picture.read_text(encoding="utf-8")


def test_a_pickled_theory_prints_in_another_process():
    engine = abslogic.Engine()
    engine.load({"p": [True, False], "c": [True, False]})
    theory = engine.induce("c").theory
    script = f"import pickle; print(pickle.loads({pickle.dumps(theory)!r}))"
    assert run_afresh(script) == ["p -> c  # 1 row"]


def test_only_the_views_that_are_needed_are_imported():
    script = "import sys, abslogic; str(abslogic.Engine().entails('a')); print(*sys.modules)"
    loaded = {name for name in run_afresh(script)[0].split() if name.startswith("abslogic.views.")}
    assert loaded == {"abslogic.views.layout", "abslogic.views.logic"}


def test_a_new_type_of_answer_brings_its_own_views(tmp_path):
    class Size(Answer):
        query, fields, size = "size", ("size",), 2

    engine, answer = abslogic.Engine(), Size()
    assert str(answer) == engine.why(answer).text == "size: 2"
    with pytest.raises(abslogic.Error, match="size is no table"):
        answer.to_frame()
    with pytest.raises(abslogic.Error, match="size has nothing to draw"):
        engine.plot(tmp_path / "p.svg", answer)
    summary.register(Size, lambda answer: [f"<{answer.size}>"])
    assert (engine.why(answer).text, answer._repr_html_()) == ("<2>", "<pre>&lt;2&gt;</pre>")
    detail.register(Size, lambda answer: ["one", "two"])
    records.register(Size, lambda answer: [{"size": answer.size}])
    assert (str(answer), engine.why(answer).text) == ("<2>", "one\ntwo")
    assert answer.to_frame().to_dict("list") == {"size": [2]}


def test_notes_under_a_table_do_not_depend_on_how_values_are_spelt():
    engine = abslogic.Engine()
    engine.load(CELLS)
    engine.run('theory t for c default "to -> there"\nrule t: a = "x -> y" -> c = "from here"')
    assert notes(engine.workspace.theories["t"]) == ['otherwise c = "to -> there"']
    assert notes(engine.distribution("c")) == ["from 3 rows"]
    assert notes(engine.induce("c")) == ["2 rules, 2 literals"]
    evaluation = engine.evaluate("t")
    assert notes(evaluation) == str(evaluation).splitlines()


def test_a_table_of_rules_is_not_said_to_be_cut_where_only_the_text_is():
    engine = abslogic.Engine()
    engine.load({"a": [f"a{n}" for n in range(50)] * 2, "c": [f"c{n}" for n in range(50)] * 2})
    answer = engine.induce("c")
    assert "10 more rules" in str(answer)
    assert answer._repr_html_().count("<tr>") == 1 + 50
    assert notes(answer) == ["50 rules, 50 literals"]


def test_a_pickled_answer_keeps_a_frame_only_if_that_holds_no_rows():
    engine = abslogic.Engine()
    engine.load(CELLS)
    for answer in engine.distribution("c"), engine.induce("c"):
        assert pickle.loads(pickle.dumps(answer)).to_frame().equals(answer.to_frame())
    with pytest.raises(abslogic.Error, match="pickled"):
        pickle.loads(pickle.dumps(engine.prob("a = z"))).to_frame()


def test_an_answer_that_ran_out_of_time_shows_in_a_notebook():
    answer = Unanswered("induce", OutOfTime("ran out of time"))
    assert answer._repr_html_() == "<pre>ran out of time</pre>"
    with pytest.raises(OutOfTime):
        answer.to_frame()
