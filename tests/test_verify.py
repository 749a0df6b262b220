"""`verify` passes on the engine, finds the published errors, and catches planted bugs."""

import inspect
import json
import pkgutil
import runpy
import textwrap

import pytest
from conftest import ROOT, rounds

import abslogic
from abslogic.verify import check, claim, induction, probability

CLAIMS = {item.name: item for item in (*induction.CLAIMS, *probability.CLAIMS)}


def verdicts(result):
    return {row["name"]: row for row in map(json.loads, result.out.splitlines())}


def test_the_papers_claims_hold(cli):
    result = cli("verify", "--json")
    assert {row["verdict"] for row in verdicts(result).values()} == {"unrefuted", "witnessed"}
    assert (result.status, list(verdicts(result))) == (0, list(CLAIMS))


def test_the_six_published_errors_are_found_and_their_scripts_run(cli):
    result = cli("verify", "--as-printed", "--json")
    found = verdicts(result).values()
    assert (result.status, [row["verdict"] for row in found]) == (1, ["refuted"] * 6)
    for row in found:
        engine = abslogic.Engine()
        assert "# error" not in row["script"]
        assert engine.run(row["script"])
        assert not engine.missed


@pytest.mark.parametrize("file", ["penguins.abl", "weather.abl"])
def test_the_claims_hold_on_a_users_file(file, cli, write):
    text = (ROOT / "examples" / file).read_text().replace("plot", "#")
    write("penguins.csv", (ROOT / "examples" / "penguins.csv").read_bytes())
    result = cli("verify", write("own.abl", text), "--cases", len(rounds(20)), "--json")
    assert "refuted" not in {row["verdict"] for row in verdicts(result).values()}
    assert sum(row["passed"] for row in verdicts(result).values()) > 15


def test_verdicts_tell_proof_from_search_and_vacuity():
    @claim("a formula entails itself")
    def sound(case):
        formula = case.formula()
        return case.entails(formula, formula)

    @claim("nothing satisfies this premise")
    def vacuous(case):
        case.assume(case.entails(case.literal() & case.formula()))

    @claim("a disjunction entails its first part")
    def wrong(case):
        one, other = case.formula(), case.formula()
        return case.entails(one, one | other)

    searched, counted = check(sound, vacuous, wrong), check(sound, exhaustive=True)
    assert [result.verdict for result in searched] == ["unrefuted", "untested", "refuted"]
    assert searched[2].script.splitlines()[-1] == "expect not entails p given p | ~p"
    assert (counted[0].tried, counted[0].wording) == (2 + 5 * 4, "holds on every case up to size 1")
    assert check(sound, exhaustive=True, cases=10)[0].verdict == "unrefuted"


def test_the_example_conjectures(capsys):
    runpy.run_path(str(ROOT / "examples" / "conjectures.py"))
    table = capsys.readouterr().out.split("\n\n")[0].splitlines()[1:]
    assert ["REFUTED" in line for line in table] == [True, True, True, False, False, False]
    assert "NOT TESTED" not in "".join(table)


# The function, the text to replace, its replacement, and the claims that should notice.
BUGS = {
    "attacks point the wrong way": (
        "argumentation.framework:Framework.__init__",
        "self.blockers = _mutual(attackers)",
        "attackers = [sum((a >> t & 1) << i for i, a in enumerate(attackers)) for t in range(len(rules))]"
        "; self.blockers = _mutual(attackers)",
        "lines",
    ),
    "a block may answer a block": (
        "argumentation.framework:Framework.children",
        "0 if after_block else self.blockers[rule]",
        "self.blockers[rule]",
        "lines",
    ),
    "blocks are ignored": ("argumentation.framework:_mutual", "forward & backward", "0", "lines"),
    "unknown reads as false": (
        "table.table:Table.where",
        "self.known(atom.name) ^",
        "self.everything ^",
        "covering",
    ),
    "truth tables stand in for entailment": (
        "rows.evaluator:Evaluator._compound",
        "if sum(map(len, links)) ==",
        "if True or 0 ==",
        "covering",
    ),
    "K is ignored on rows": (
        "rows.evaluator:Evaluator._atom",
        "if atom.name not in self._groups[0] or",
        "if True or",
        "covering",
    ),
    "a window is off by one": (
        "table.timeline:Timeline.starts",
        "if length > 1 else",
        "if length > 2 else",
        "markov",
    ),
    "a shift is off by one": (
        "table.timeline:Timeline.shifted",
        "shift(rows, steps)",
        "shift(rows, steps + 1)",
        "markov",
    ),
    "derivable needs no positive": (
        "induction.definitions:derivable",
        "coverage.positives > 0 and ",
        "",
        "covering",
    ),
    "consistency looks one way": (
        "induction.definitions:consistent",
        ", (task.negatives, task.positives)]",
        "]",
        "consistency",
    ),
    "the count of misses drops its carry": (
        "probability.tally:by_misses",
        "carry &= ~digit",
        "carry &= digit",
        "paraconsistency",
    ),
    "the outcome has no noise": (
        "probability.tally:Tally.probability",
        "+ miss * shares[1]",
        "",
        "limit",
    ),
    "follows is classical": (
        "logic.repairs:follows",
        "if reasoner.possible(And(*given)):",
        "if True:",
        "paraconsistency",
    ),
    "redundant rules are kept": (
        "dialogue.protocol:_joint_theory",
        "if not spare:",
        "if True:",
        "dialogue many-parties",
    ),
    "a party never objects": (
        "dialogue.strategies:Cooperative.speak",
        "if number in self._standing and",
        "if False and",
        "dialogue",
    ),
    "the paper's party keeps a defeated rule": (
        "dialogue.strategies:Paper.speak",
        "if rule in accepted]",
        "if True]",
        "paper-dialogue",
    ),
}


# With these a statement fails, which is an error and no refutation.
CRASHING = ["blocks are ignored", "unknown reads as false", "a party never objects"]
CRASHING += ["the paper's party keeps a defeated rule"]


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(bug, monkeypatch):
    place, right, wrong, names = BUGS[bug]
    function = pkgutil.resolve_name(f"abslogic.{place}")
    source = "from __future__ import annotations\n" + textwrap.dedent(inspect.getsource(function))
    assert right in source
    mutant = {}
    exec(source.replace(right, wrong), function.__globals__.copy(), mutant)
    monkeypatch.setattr(function, "__code__", mutant[function.__name__].__code__)
    results = check(*[CLAIMS[name] for name in names.split()])
    assert ("error" if bug in CRASHING else "refuted") in [result.verdict for result in results]
