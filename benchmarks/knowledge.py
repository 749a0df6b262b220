"""Large and hard knowledge bases: loading, reasons, diagnosis and the outside suites."""

import tempfile
from pathlib import Path

import abslogic
from abslogic.syntax.tptp import read_tptp
from benchmarks.entailment import random_rules, rule, universal
from benchmarks.harness import apart, line, outside, timed


def included(name):
    engine = abslogic.Engine()
    engine.include(outside(f"suites/feature-models/{name}.dimacs"))
    return engine


def loading():
    with tempfile.TemporaryDirectory() as folder:
        for count, kind in (10_000, "rules"), (100_000, "rules"), (100_000, "quantified rules"):
            path = Path(folder) / "rules.abl"
            rules = enumerate(
                map(rule if kind == "rules" else universal, random_rules(count, count // 2))
            )
            path.write_text("".join(f"know r{n}: {text}\n" for n, text in rules) + "satisfiable")
            seconds, peak = apart(f"import abslogic; abslogic.Engine().include({str(path)!r})")
            work = f"a process that loads {count:,} {kind} and asks `satisfiable`"
            yield line(work, seconds, note=f"{peak} MB")


def many_queries():
    for count in 100_000, 1_000_000:
        seconds, peak = apart(
            "import abslogic; from abslogic.formula import Predicate as P\n"
            "engine = abslogic.Engine(); engine.know('a -> b')\n"
            f"for n in range({count}): engine.entails(P('a') & P(f'new{{n}}') >> P('b')).holds"
        )
        yield line(f"{count:,} queries, each with a new atom", seconds, note=f"{peak} MB")


def reasons():
    name = "linux-2.6.33.3"
    yield line("`include` of the Linux model", timed(lambda _: included(name))[0])
    literals = included(name).forced().literals[-3:]

    def asked():
        engine = included(name)
        return [engine.entails(literal) for literal in literals]

    seconds, because = timed(lambda answers: [answer.because for answer in answers], asked)
    sizes = ", ".join(str(len(reason)) for reason in because)
    yield line("a minimal reason on Linux", seconds / len(because), note=f"of {sizes} clauses")


def diagnosis():
    name = "automotive01"
    seconds, answer = timed(lambda engine: engine.forced(), lambda: included(name))
    yield line(f"`forced` on {name}", seconds, note=f"{len(answer.literals)} found")
    seconds, spare = timed(lambda engine: engine.redundant(), lambda: included(name), repeat=1)
    yield line(f"`redundant` on {name}", seconds, note=f"{len(spare.redundant):,} found")

    def broken():
        engine = included(name)
        for literal in answer.literals[::60]:
            engine.know(~literal)
        return engine

    for keyword in "conflicts", "repairs":
        seconds, found = timed(lambda engine, keyword=keyword: getattr(engine, keyword)(), broken)
        yield line(f"`{keyword}` on {name} with faults", seconds, note=f"{len(found.sets)} found")


def suites():
    def solve(path):
        engine = abslogic.Engine()
        return (engine.include(path) or [engine.satisfiable()])[0].to_dict()

    for suite, pattern in ("tptp", "*.p"), ("dimacs", "*.cnf"):
        paths = sorted(outside(f"suites/{suite}").glob(pattern))
        seconds, path = max((timed(solve, lambda p=p: p, repeat=1)[0], p) for p in paths)
        work = f"the slowest of {len(paths)} {suite} files, read, solved and explained"
        yield line(work, seconds, note=path.name)

    def prove(formulas):
        engine = abslogic.Engine()
        for annotated in formulas:
            if not annotated.is_goal:
                engine.know(annotated.formula)
        goals = [annotated.formula for annotated in formulas if annotated.is_goal]
        return engine.entails(goals[0] if goals else "false").verdict

    paths = [p for p in outside("suites/tptp").glob("*.p") if "Pelletier Problem" in p.read_text()]
    seconds, path = max((timed(prove, lambda p=p: read_tptp(p), repeat=1)[0], p) for p in paths)
    yield line(f"the slowest of {len(paths)} Pelletier files, once parsed", seconds, note=path.name)


CASES = [loading, many_queries, reasons, diagnosis, suites]
