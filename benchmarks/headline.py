"""The README's figures, taken from the tables that are in the docs."""

import re

from benchmarks.accuracy import HELD_BACK
from benchmarks.harness import ROOT

HEADER = ["| work | result |", "|---|---|"]


def headlines():
    lines = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8").split("\n")

    def cells(start):
        return next(line for line in lines if line.startswith(f"| {start}")).split(" | ")

    def faster(start, *peers):
        _, ours, others = cells(start)
        ratios = [re.search(rf"{peer} [^(]*\(\*\*([\d.,]+)", others)[1] for peer in peers]
        times = ", ".join(f"{ratio} times as fast as {peer}" for ratio, peer in zip(ratios, peers))
        return f"{ours.split(', ')[0]}: {times}"

    _, tables, ours, ripper, *_, size = (cell.strip("| ") for cell in cells(HELD_BACK))
    _, binary, auc, boosting, *_, conditions = (c.strip("| ") for c in cells("**two classes, held"))
    again = "`prob y given t0 = b, n0 > 50, f0`, again"
    first = cells(again.removesuffix(", again"))[1].split(", ")[0]
    for work, result in {
        "`entails` on the Linux feature model": faster("linux", "PySAT CaDiCaL 3.0", "z3"),
        "`prob` on 10M rows of text": faster("10M rows of text", "Polars Enum", "DuckDB"),
        "`prob` on 100M rows of Parquet, under a 4 GB cap": (
            f"{first} at first, and then {cells(again)[1].split(', ')[0]}"
        ),
        f"graded rules on {tables} public tables that they were not tuned on": (
            f"{ours} right where RIPPER gets {ripper}, at a median of {size} times its size"
        ),
        f"scorecards on the {binary} of those with two classes": (
            f"AUC {auc} where boosted trees get {boosting}, with {conditions} conditions on average"
        ),
        "`RuleClassifier.fit` on adult": faster(
            "`RuleClassifier.fit` on four fifths of adult", "scikit-learn's tree"
        ),
    }.items():
        yield f"| {work} | {result} |"


CASES = [headlines]
