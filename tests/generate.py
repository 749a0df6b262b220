"""Seeded random formulas and tables."""

from itertools import product

from abslogic.formula import (
    FALSE,
    TRUE,
    And,
    Comparison,
    Count,
    Distinct,
    Exists,
    Forall,
    Iff,
    Implies,
    Membership,
    Not,
    Or,
    Predicate,
    Quantity,
    Xor,
    compare,
)
from abslogic.formula.rewrite import rename_terms

COLOURS = ["red", "blue", "green"]
SIZES = [1, 2, 4]


def atom(chance, term="it", flags="abc", valued=True):
    roll = chance.random()
    if roll < 0.02:
        return chance.choice([TRUE, FALSE])
    if roll < 0.65 or not valued:
        return Predicate(chance.choice(flags), term)
    if roll < 0.75:
        return Comparison("colour", chance.choice(["=", "!="]), chance.choice(COLOURS), term)
    if roll < 0.8:
        return Membership("colour", chance.sample(COLOURS, 2), term)
    if roll < 0.83:
        return Membership("size", chance.sample(SIZES, 2), term)
    operator = chance.choice(["=", "!=", "<", "<=", ">", ">="])
    return Comparison("size", operator, chance.choice([*SIZES, 3]), term)


def formula(chance, depth=2, leaf=atom):
    if depth == 0 or chance.random() < 0.15:
        return leaf(chance)
    kind = chance.choice([Not, Not, And, And, Or, Or, Implies, Implies, Iff, Xor])
    arity = 1 if kind is Not else 2 if kind in (Implies, Iff) else chance.choice([2, 2, 3])
    return kind(*[formula(chance, depth - 1, leaf) for _ in range(arity)])


def sentence(chance, depth=2, bound=(), constants=("it", "tom", "ann"), **options):
    """A closed first-order formula whose quantifiers nest and shadow."""

    def leaf(chance):
        if depth and chance.random() < 0.45:
            variable = chance.choice("xyz")
            body = sentence(chance, depth - 1, (*bound, variable), constants, **options)
            return chance.choice([Forall, Exists])(variable, body)
        terms = bound if bound and (chance.random() < 0.85 or not constants) else constants
        return atom(chance, chance.choice(terms), **options) if terms else leaf(chance)

    return formula(chance, 1 + (chance.random() < 0.3), leaf)


def universal(formula):
    """A formula on the case at hand, said of everything."""
    return Forall("x", rename_terms(formula, {"it": "x"}))


def rows(chance, count, unknown=0.25, flags="abc"):
    """Rows as dicts, without their unknown cells. The first is complete, which fixes the types."""
    domains = dict.fromkeys(flags, (False, True)) | {"colour": COLOURS, "size": SIZES}
    return [
        {
            name: chance.choice(values)
            for name, values in domains.items()
            if not index or chance.random() >= unknown
        }
        for index in range(count)
    ]


def frame(rows):
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


# Attributes with few values, so that an oracle can list every world.
DECLARED = """declare m: whole from 0 to 3
declare n: whole from -1 to 2
declare r: {0.1, 0.2, 0.3}
declare a, b: yes/no
declare home, work: {north, south, east}
"""
DOMAINS = {
    "m": range(4),
    "n": range(-1, 3),
    "r": [0.1, 0.2, 0.3],
    "a": [False, True],
    "b": [False, True],
    "home": ["north", "south", "east"],
    "work": ["north", "south", "east"],
}
SIGNS = ["=", "!=", "<", "<=", ">", ">="]


def relation(chance, numbers="mnr", depth=1):
    """An atom, a sum, a count or an equation on the declared attributes."""
    roll = chance.random()
    if roll < 0.15:
        return Predicate(chance.choice("ab"))
    if roll < 0.27:
        return Comparison(chance.choice("mn"), chance.choice(SIGNS), chance.choice([0, 1, 1.5, 2]))
    if roll < 0.32:
        return Comparison(chance.choice(["home", "work"]), "=", chance.choice(DOMAINS["home"]))
    if roll < 0.38:
        return compare([(1, Quantity("home"))], chance.choice(SIGNS[:2]), [(1, Quantity("work"))])
    if roll < 0.42:
        return Distinct(*map(Quantity, numbers))

    def inner():
        return formula(chance, 1, lambda chance: relation(chance, numbers, depth - 1))

    if roll < 0.55 and depth:
        parts = [inner() for _ in range(chance.randint(2, 4))]
        return Count(chance.choice(["<=", ">=", "="]), chance.randint(0, 3), *parts)

    def summand():
        operand = Quantity(chance.choice([*numbers, *numbers, "a", "b"]))
        weight = chance.choice([1, 1, 1, -1, 2, -3, 0.5, 10])
        return weight, inner() if depth and chance.random() < 0.15 else operand

    left = [summand() for _ in range(chance.randint(2, 3))]
    right = [(chance.choice([0, 1, 2, 0.3, 2.5]), TRUE) if chance.random() < 0.6 else summand()]
    return compare(left, chance.choice(SIGNS), right)


def arithmetic(chance, depth=1, numbers="mnr"):
    return formula(chance, depth, lambda chance: relation(chance, numbers))


def declared_worlds():
    return [dict(zip(DOMAINS, values)) for values in product(*DOMAINS.values())]
