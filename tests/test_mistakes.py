"""What is probably a slip never gives an answer in silence."""

import threading
import warnings

import pytest

import abslogic


@pytest.mark.parametrize(
    "script",
    [
        "know billing = shipping\nknow shipping = uk",
        "know shipping = uk\nknow billing != shipping",
        "know billing = shipping\nentails billing = uk given shipping = uk",
        "entails billing = uk given billing = shipping, shipping = uk",
        "know forall x: billing(x) = shipping\nknow shipping(bob) > 3",
        'know billing != shipping\nload "t.csv"',
        "know billing = shipping\nexample billing = uk & shipping = uk",
    ],
)
@pytest.mark.parametrize("from_file", [False, True])
def test_a_bare_value_that_could_be_an_attribute_is_refused(script, from_file, write):
    write("t.csv", "billing,shipping,late\nuk,uk,no\nuk,fr,yes\n")
    engine = abslogic.Engine()
    with pytest.raises(abslogic.Error, match="could be a value") as caught:
        engine.include(write("main.abl", script)) if from_file else engine.run(script)
    assert '= "shipping"' in caught.value.hint and "shipping(" in caught.value.hint
    assert caught.value.place is not None


@pytest.mark.parametrize(
    "script",
    [
        'know purpose = "education" -> ok\nknow education = basic',
        "know purpose in {car, education}\nknow purpose = education -> ok\nknow education = basic",
        "know purpose = education -> ok\nknow education",
        'load "t.csv"\nknow purpose = education -> ok\nknow education = basic | ok',
        'load "t.csv"\ninduce ok as t\nadopt t\nknow purpose != car | ~ok\nknow ok | purpose = car',
    ],
)
def test_quotes_a_set_a_column_or_the_types_settle_it(script, write):
    write("t.csv", "purpose,education,ok\neducation,basic,yes\ncar,basic,no\n")
    engine, reopened = abslogic.Engine(), abslogic.Engine()
    engine.run(script)
    engine.save("state.abl")
    reopened.include("state.abl")
    for own in engine, reopened:
        assert own.entails("ok", 'purpose = "education"').holds


def test_a_file_that_only_states_may_settle_a_value_with_a_later_table(write):
    write("t.csv", "purpose,education\neducation,basic\ncar,high\n")
    engine = abslogic.Engine()
    engine.include(write("s.abl", 'know purpose = education -> education = basic\nload "t.csv"'))
    assert engine.entails("education = basic", "purpose = education").holds


@pytest.mark.parametrize("negation", ["", "not "])
def test_an_impossible_case_meets_no_expect(negation, cli):
    result = cli(
        "run", "-c", f"know r in {{citizen, visitor}}\nexpect {negation}entails ok given r = vistor"
    )
    assert result.status == 1
    assert "the case is impossible" in result.err and "did you mean visitor?" in result.err


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("entails refused given ~setled", "settled"),
        ("satisfiable Refused & x", "refused"),
        ("follows refused given kind = vsiitor", "visitor"),
        ("entails old(twety)", "tweety"),
    ],
)
def test_a_mistyped_word_in_a_query_gets_a_warning(query, meant, cli):
    known = "know ~settled -> refused\nknow kind = visitor -> old(tweety)\n"
    assert f"did you mean {meant}?" in cli("run", "--json", "-c", known + query).err
    with pytest.warns(abslogic.Caution, match=meant):
        abslogic.Engine().run(known + query)


def test_python_warns_of_it_each_time_and_not_of_other_new_names():
    engine = abslogic.Engine()
    engine.know("~settled -> refused & q1")
    for _ in range(2):
        with pytest.warns(abslogic.Caution, match="settled"):
            engine.entails("refused", "~setled")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert engine.entails("refused", "~settled, q2, abroad").holds


def test_a_file_reports_all_its_syntax_errors_and_runs_nothing(write, cli):
    lines = [
        "entails a",
        "know a &",
        "know c",
        'save "s.abl"',
        "know (b",
        "know d ->",
        "why",
        "prob",
    ]
    result = cli("run", write("main.abl", "\n".join(lines)).name)
    places = [line.split(": ")[0] for line in result.err.splitlines() if line.startswith("main")]
    assert places == ["main.abl:2:8", "main.abl:5:6", "main.abl:6:8", "main.abl:8:1"]
    assert (result.status, result.out) == (2, "")
    assert not write("x", "").with_name("s.abl").exists()


def test_a_continued_line_may_start_with_a_name_that_is_a_keyword():
    engine = abslogic.Engine()
    engine.run("know a &\nstatus = open &\n  show\nknow (b |\nload\n)")
    assert engine.entails("status = open & show").holds


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        ("know a\n  & b", "end of that line", "'know'"),
        ("describe t", "did you mean show?", "derivable"),
    ],
)
def test_a_hint_names_the_real_cause(text, said, unsaid):
    with pytest.raises(abslogic.Error) as caught:
        abslogic.Engine().run(text)
    assert said in str(caught.value) and unsaid not in str(caught.value)


def test_a_failed_include_undoes_no_other_threads_change(write):
    engine, done = abslogic.Engine(), []
    path = write("bad.abl", "".join(f"know b{i}\n" for i in range(3000)) + "forget nothing\n")

    def include():
        with pytest.raises(abslogic.Error):
            engine.include(path)

    thread = threading.Thread(target=include)
    thread.start()
    while thread.is_alive():
        done.append(f"m{len(done)}")
        engine.know(done[-1], label=done[-1])
    assert engine.names("labels") == done


@pytest.mark.parametrize("text", ["entails a", "know k: b\nforget k", "know b\nundo"])
def test_undo_passes_over_an_include_that_changed_nothing(text, write):
    engine = abslogic.Engine()
    engine.know("a")
    engine.include(write("asks.abl", text))
    engine.undo()
    assert not engine.entails("a").holds
    with pytest.raises(abslogic.Error, match="nothing to undo"):
        engine.undo()


def test_a_statement_that_is_no_query_can_run_out_of_time_and_the_run_goes_on(cli, monkeypatch):
    def slow(*_):
        raise abslogic.OutOfTime("ran out of time")

    monkeypatch.setattr("abslogic.workspace.Knowledge.forget", slow)
    result = cli("run", "--json", "-c", "know k: a\nforget k\nentails a")
    assert result.status == 3 and "changed nothing" in result.err
    assert [line[:36] for line in result.out.splitlines()] == [
        '{"query": "entails", "holds": true, '
    ]
