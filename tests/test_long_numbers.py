"""Whole numbers that floats or 64 bits cannot hold are compared as Python compares them."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import abslogic
from abslogic.formula import Comparison
from abslogic.formula.values import OPERATORS

EDGES = [2**53, 2**63, -(2**63), 2**64, 10**19, 10**40]


def check(engine, cells):
    bounds = {int(cell) + step for cell in cells for step in (-1, 0, 1)} | {0.5, 1e19, 10**299}
    for bound in sorted(bounds):
        for operator, holds in OPERATORS.items():
            share = engine.prob(Comparison("n", operator, bound)).exact
            assert share * len(cells) == sum(holds(c, bound) for c in cells), (operator, bound)


@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize("loaded", [[], [2, 3], [0.5, 2.0**53], [2**53 + 1], [0, 1]])
def test_examples(edge, loaded):
    engine, typed = abslogic.Engine(), [edge + 1, edge, edge - 1, 2.5][: 3 + len(loaded) % 2]
    if loaded:
        engine.load({"n": loaded})
    engine.run("\n".join(f"example n = {cell}" for cell in typed))
    check(engine, [*loaded, *typed])


@pytest.mark.parametrize(
    "cells",
    [
        np.array([2**53 + 1, 2**63 - 1, -(2**63)]),
        np.array([2**64 - 1, 2**63, 5], np.uint64),
        np.array([0.5, 2.0**53, 2.0**63, -1e19]),
        np.array([2, 3], np.int8),
    ],
)
def test_columns(cells):
    engine = abslogic.Engine()
    engine.load({"n": cells})
    check(engine, cells.tolist())


@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize("how", ["", "graded", "smallest"])
def test_rules_tell_neighbours_apart(edge, how):
    engine = abslogic.Engine()
    for step in range(-12, 12):
        engine.run(f"example n = {edge + step} & {'~' * (step < 1)}y")
    engine.run(f"induce y {how} as t")
    assert engine.evaluate("t").accuracy == 1


def test_a_long_example_can_contradict_the_knowledge():
    with pytest.raises(abslogic.Error, match="1 row of examples contradicts the knowledge"):
        abslogic.Engine().run(f"know n > {'9' * 19}\nexample n = {'9' * 19}\nprob n > 5")


@pytest.mark.parametrize("other", ["1.5", "1e3", "9" * 20])
def test_a_file_is_never_rounded(other, write):
    engine = abslogic.Engine()
    engine.load(write("t.csv", f"n\n{2**53}\n{2**53 + 1}\n{other}\n"))
    assert engine.prob(f"n = {2**53 + 1}").exact * 3 == 1
    with pytest.raises(abslogic.Error):
        engine.prob(f"n > {2**53}")


def test_decimals_and_markers_are_never_rounded():
    engine, cells = abslogic.Engine(), [2**53, 2**53 + 1]
    engine.load({"n": pa.array(map(Decimal, cells))})
    check(engine, cells)
    engine.load({"n": cells}, missing=str(2**53 + 1))
    assert engine.prob(f"n = {2**53}").exact == 1


def test_a_save_keeps_them(write):
    engine = abslogic.Engine()
    engine.run(f"example n = {10**30} & y\ntable part from examples where y")
    engine.run("use examples\nexample n = 3 & y")
    engine.save("state.abl")
    again = abslogic.Engine()
    again.run('include "state.abl"\nuse part')
    assert again.prob(f"n = {10**30}").exact == 1
    assert again.prob(f"n = {10**30 + 1}").exact == 0
