"""Every statement on awkward tables of three sizes, through each interface."""

import io
import subprocess
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import abslogic
from abslogic.cli.repl import Repl
from abslogic.script.manual import help_words
from benchmarks import shapes
from benchmarks.harness import duration, timed
from benchmarks.startup import COMMAND

HEADER = [
    "| table | rows | `load` | slowest small statement, warm | slowest other | all: REPL "
    "| `Engine` | file | `RuleClassifier` | `AbstractionClassifier` |",
    "|---" * 10 + "|",
]
SIZES = (0.01, 1, 10)


def each(lines, execute):
    def once(line):
        try:
            execute(line.lstrip("!"))
        except abslogic.Error:
            if not line.startswith("!"):
                raise

    return [(timed(once, lambda line=line: line, 1, collect=False)[0], line) for line in lines]


def slowest(times):
    seconds, line = max(times)
    return f"{duration(seconds)}, `{line.split()[0].lstrip('!')}`"


def estimate(model, frame, target):
    X, y = frame.drop(columns=target), frame[target]
    return timed(lambda _: model.fit(X, y).predict(X[:1000]), repeat=1)[0]


def measure(shape, size):
    frame = shapes.frame(shape, size)
    frame.to_parquet("t.parquet")
    Path("more.abl").write_text("know a -> damp\n")
    start = [f'load "t.parquet" {shape.options}', *shape.knowledge.split("\n")]
    large = shapes.script(shape, shapes.LARGE)
    small = shapes.script(shape, shapes.SMALL + f"\n{shapes.TIMED}" * bool(shape.options))
    lines = [*start, *large, *small]

    repl = Repl(abslogic.Engine)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        cold, warm = each(lines, repl.execute), each(small, repl.execute)
    del repl
    python = each(lines, abslogic.Engine().run)
    Path("all.abl").write_text("\n".join(line for line in lines if not line.startswith("!")))
    command = [COMMAND, "run", "all.abl"]
    file, _ = timed(lambda _: subprocess.run(command, check=True, capture_output=True), repeat=1)
    models = abslogic.RuleClassifier(knowledge=shape.knowledge), abslogic.AbstractionClassifier()
    totals = [sum(seconds for seconds, _ in own) for own in (cold, python)]
    return [
        duration(cold[0][0]),
        slowest(warm),
        slowest(cold[len(start) :][: len(large)]),
        *map(duration, [*totals, file, *[estimate(m, frame, shape.target) for m in models]]),
    ]


def every_statement():
    said = f"{shapes.SMALL}\n{shapes.TIMED}\n{shapes.LARGE}".split("\n")
    assert set(help_words()) - {line.split()[0] for line in said} == {"load", "reload", "quit"}
    with TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings(action="ignore"):
        measure(shapes.SHAPES[-1], 500)  # imports and compiled kernels are not what is timed
        for shape in shapes.SHAPES:
            for size in (round(shape.rows * factor) for factor in SIZES):
                yield f"| {shape.name} | {size:,} | {' | '.join(measure(shape, size))} |"


CASES = [every_statement]
