"""Awkward tables, each with its knowledge and a script that uses every statement."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Shape(NamedTuple):
    """`rows` is the usual size. `many` is the column that makes the shape awkward, with a `value`."""

    name: str
    rows: int
    make: object
    options: str = ""
    knowledge: str = "know big <-> n > 50"
    many: str = "colour"
    value: str = "red"
    target: str = "y"


def common(size, chance):
    a, b, n = chance.random(size) < 0.5, chance.random(size) < 0.5, chance.integers(100, size=size)
    colour = chance.choice(["red", "green", "blue"], size)
    return {"a": a, "b": b, "n": n, "colour": colour, "y": a & (n > 60) | b & (colour == "red")}


def wide(size, chance):
    flags = {f"f{i}": chance.random(size) < 0.3 for i in range(3000)}
    numbers = {f"n{i}": chance.integers(1000, size=size) for i in range(1000)}
    words = {f"t{i}": chance.choice(list("pqrs"), size) for i in range(995)}
    return common(size, chance) | flags | numbers | words


def many_values(size, chance):
    words = [f"user{number}" for number in chance.permutation(size) % 100_000]
    return common(size, chance) | {"user": words}


def holes(size, chance):
    cells = common(size, chance)
    flags = chance.random((12, size)) < 0.5
    for i in range(10):  # so that each clause of the knowledge holds
        flags[i + 2] |= ~flags[i + 1] & flags[i]
    cells |= {f"f{i}": flag for i, flag in enumerate(flags)}
    return {
        name: own
        if name == "y"
        else pd.Series(own).convert_dtypes().mask(chance.random(size) < 0.5)
        for name, own in cells.items()
    }


def sequences(size, chance):
    order = chance.permutation(size)
    return common(size, chance) | {"who": [f"s{i // 5}" for i in order], "step": order % 5}


def classes(size, chance):
    cells = common(size, chance) | {f"x{i}": chance.integers(10, size=size) for i in range(6)}
    return cells | {"label": [f"k{number}" for number in cells["x0"] * 10 + cells["x1"]]}


NON_HORN = "\n".join(f"know f{i} -> f{i + 1} | f{i + 2}" for i in range(10))
SHAPES = [
    Shape("5,000 columns", 2000, wide),
    Shape("100,000 text values", 200_000, many_values, many="user", value="user7"),
    Shape(
        "half missing, non-Horn K",
        5000,
        holes,
        knowledge=f"know big <-> n > 50\n{NON_HORN}",
        many="f5",
        value="true",
    ),
    Shape(
        "10,000 short sequences",
        50_000,
        sequences,
        "time step sequence who",
        many="who",
        value="s1",
    ),
    Shape("100 classes", 10_000, classes, many="label", value="k11", target="label"),
]

# Each of these should answer at once in a warm REPL. A line that starts with ! is a slip on purpose.
SMALL = """know soak: a & b -> wet
entails wet given a, b
why
follows wet given a, b, ~wet
satisfiable a & ~wet
expect entails a -> a
normalize cnf a & b | wet
diagnose
conflicts
repairs
redundant
forced
models given a, b limit 3
count given a over a, b, wet
truth a -> b
minimize 2 * a + 3 * b given a | b
maximize a + b given ~(a & b)
consult given a
decides wet from a, b
compare "more.abl"
declare level: whole from 0 to 9
forget level
export "k.cnf"
forget soak
know odd: {many} = {value} -> odd
undo
prob y given a, n > 30, {many} = {value}
why
prob {many} = {value} | y given big, b mu 0.9
prob y by colour, n
distribution n
distribution {many} given a
why
distribution colour given {many} = {value}, b mu 0.8
!prob a given colour = rde
!prob {many} = {value}x
!prob colur
covers a & {many} = {value} -> y
why
derivable a & n > 60 -> y
theory hand for y default false
rule hand: a & big -> y
predict hand given a, n = 70
predict learnt given a, n = 70, ~b, x0 = 1, x1 = 2
predict card given a, n = 70
evaluate hand
export hand "hand.sql"
adopt hand
undo
argument usual: a -> y
argument odd: a & ~big -> ~y
arguments from hand
attacks odd, usual
status
why
concludes y given a, big
forget usual
forget odd
forget hand_1
include "more.abl"
undo
use t
show
show t
help prob
save "saved.abl"
example a & ~b & y{place}
prob y given a
undo"""
TIMED = """prob y@2 given a@1, colour = red @2
why
distribution colour@3 given y@1
path colour from 1 to 3 given a@1
why"""
# These must read every row, or every column.
LARGE = """induce {target} graded as learnt
why
evaluate learnt
why
plot "evaluation.svg"
induce {target} scored as card
evaluate card
predict card on t
export "scores.parquet"
drivers y
check
table more from t add big
undo
prob y given a, n > 30, {many} = {value} mu auto
induce {target}
why
consistent {target}
rules y limit 3
calibrate {target}
table left from t where n < 50
table right from t where n >= 50
dialogue y between left, right support 5
use t
argument usual: a -> y
status with rows
undo"""


def script(shape, lines):
    place = " & who = s1 & step = 9" * bool(shape.options)
    return lines.format(many=shape.many, value=shape.value, target=shape.target, place=place).split(
        "\n"
    )


def frame(shape, size):
    return pd.DataFrame(shape.make(size, np.random.default_rng(size)))
