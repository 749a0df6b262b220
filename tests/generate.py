"""Seeded random formulas and tables."""

from abslogic.formula import (
    FALSE,
    TRUE,
    And,
    Comparison,
    Exists,
    Forall,
    Iff,
    Implies,
    Membership,
    Not,
    Or,
    Predicate,
    Xor,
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
