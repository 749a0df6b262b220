"""Bad input gets its place, its cause and a hint, and changes nothing."""

import pytest

import abslogic

PEOPLE = "name,age,sex,vote\nann,70,Female,y\nbob,30,Male,n\ncy,,Male,y\n"
LOAD = 'load "people.csv" id name\n'


@pytest.mark.parametrize(
    ("script", "underlined", "words"),
    [
        ("prob wet | rain", "|", ["given", " or "]),
        ("prob (wet | rain)", "|", ["given", " or "]),
        ("prob wet | rain, cloud", "|", ["given"]),
        ("know bird(X)", "X", ["forall X"]),
        ("know (∀x)(p(x)) -> q(x)", "x", ["forall x"]),
        ("know forall x: penguin(x) -> bird", "bird", ["bird(x)", "bird(it)"]),
        ("know forall x penguin(x)", "penguin", ["colon"]),
        ("know forall x: p(x) | q(x) xor r(it)", "xor", ["brackets"]),
        ("entials a", "entials", ["entails"]),
        ("entails a givn b", "givn", ["given"]),
        ("rain -> wet", "rain", ["know"]),
        ("know p(`\\x00`)", "`\\x00`", ["NUL"]),
        ("know (a & b", "(", ["never closed"]),
        ("know a & b)", ")", ["closes nothing"]),
        ('know c = "red', '"', ["never closed"]),
        ("know likes(ann, bob)", ",", ["unary"]),
        ("know p(f(a))", "(", ["function"]),
        ("know a | b xor c", "xor", ["brackets"]),
        ("know wet :- rain.", ":", ["->"]),
        ("P(wet | rain)", "P", ["prob a given b"]),
        ("know a &", "&", ["formula"]),
        ("know n > 0.10000000000000000001", "0.10000000000000000001", ["digits"]),
        ("know d = 2024-02-30", "2024-02-30", ["not a date"]),
        ("know size(tom) > big", "big", ["order"]),
        ("know n > 3\nknow n = red", "n", ["one type"]),
        ("know k: a\nknow k: b", "k", ["forget k"]),
        ("know rule: a\nforget rules", "rules", ["rule?"]),
        ("entails rain@2", "@", ["prob"]),
        ("normalize cfn a", "cfn", ["cnf"]),
        ('load "peple.csv"', '"peple.csv"', ["people.csv?"]),
        ('include "nothing.abl"', '"nothing.abl"', ["No such file"]),
        ('include "main.abl"', '"main.abl"', ["main.abl -> main.abl"]),
        ('load "people.csv" id nmae', "nmae", ["name?"]),
        ("prob a", "prob a", ["no table"]),
        (LOAD + "prob aeg > 3", "aeg", ["age?"]),
        (LOAD + "prob Male", "Male", ["sex = Male"]),
        (LOAD + "prob sex = female", "female", ["Female?", "mu"]),
        (LOAD + "prob age = old", "age", ["number"]),
        (LOAD + "know age = old", "age", ["number"]),
        (LOAD + "prob sex", "sex", ["Female, Male"]),
        (LOAD + "prob vote = maybe", "vote", ["yes/no"]),
        (LOAD + "prob vote mu 0.3", "0.3", ["0.5"]),
        (LOAD + "prob forall x: vote(x)", "prob forall x: vote(x)", ["given", "scene"]),
        (LOAD + "know age >= 65 -> senior\nprob senior", "senior", ["<->"]),
        (LOAD + "know age > 99 -> old\nprob vote given old", "old", ["<->"]),
        (LOAD + "know k: vote -> sex = Female\nprob vote", "prob vote", ["cy breaks k", "without"]),
        (LOAD + "covers vote & age > 3", "covers vote & age > 3", ["not a rule"]),
        (LOAD + "expect prob vote", "prob", ["yes/no"]),
        ("know p(opus)\nexample opus: p", "opus", ["only a label"]),
        ("example a & ~a", "a", ["two values"]),
        ("example a | b", "example a | b", ["cells"]),
        ("table t\nexample a\ntable t", "t", ["use t"]),
        ("why", "why", ["no answer"]),
    ],
)
def test_error_points_at_its_cause(script, underlined, words, write, cli):
    write("people.csv", PEOPLE)
    write("main.abl", script + "\n")
    result = cli("run", "main.abl")
    head, source, marks, *_ = result.err.splitlines()
    start = marks.index("^")
    assert result.status == 2
    assert head.startswith(f"main.abl:{script.count(chr(10)) + 1}:{start - 3}: ")
    assert source[start : len(marks)] == underlined
    assert [word for word in words if word not in result.err] == []


def test_a_failed_statement_changes_nothing(write):
    write("people.csv", PEOPLE)
    write("half.abl", LOAD + "know b\nforget k\nknow (")
    engine = abslogic.Engine()
    engine.run("know k: a\nexample p")
    before = str(engine.show())
    for statement in ['include "half.abl"', "know c & n > 1 & n = x", "example q & p = 3", "use x"]:
        with pytest.raises(abslogic.Error):
            engine.run(statement)
        assert str(engine.show()) == before
    assert engine.entails("a & (n = x | n != x)").because == ["k"]
    assert not engine.entails("b").holds


def test_what_the_errors_offer_works(write):
    write("people.csv", PEOPLE)
    engine = abslogic.Engine()
    engine.run(LOAD + "know age >= 65 -> senior\nknow vote = y -> sex = Female")
    engine.run("table clean from people without conflicts")
    assert engine.prob("vote", "senior").exact == 1
    assert engine.prob("vote or age > 99").exact == 0.5
    assert engine.prob("sex = other", mu=1).to_dict()["unseen"] == ["sex = other"]
    with pytest.raises(abslogic.Error, match="given"):
        engine.prob("vote | age > 3")
    assert engine.prob(abslogic.parse("vote | age > 3")).exact == 1


def test_control_characters_reach_no_terminal(write, cli):
    write("t.csv", "a\x1b[2J,b\nx\x1b[31m,y\x07\n")
    result = cli("run", "-c", 'load "t.csv"\nshow t\ndistribution b\nwhy\nprob \x1b')
    assert result.status == 2
    assert not {"\x1b", "\x07"} & set(result.out + result.err)


@pytest.mark.parametrize(
    "call",
    [
        lambda engine: engine.know("a", label=1),
        lambda engine: engine.entails("a", given=3),
        lambda engine: engine.load({"a": 1}),
        lambda engine: engine.load({"a": [b"\xff"]}),
        lambda engine: engine.include(None),
        lambda engine: engine.evaluate(["t"]),
        lambda engine: engine.use(["t"]),
        lambda engine: engine.why("x"),
        lambda engine: engine.run("theory t for y\nrule t: c = red -> y\npredict t given c = Red"),
    ],
)
def test_a_wrong_argument_in_python_is_an_error_of_ours(call):
    with pytest.raises(abslogic.Error):
        call(abslogic.Engine())
