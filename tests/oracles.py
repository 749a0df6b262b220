"""What the answers should be, worked out without the engine."""

import operator
from fractions import Fraction
from functools import reduce
from itertools import combinations, product

import z3

from abslogic import formula as f

COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
THING = z3.DeclareSort("Thing")
_codes = {}


def to_z3(node):
    if isinstance(node, f.Truth):
        return z3.BoolVal(node.value)
    if isinstance(node, f.Atom):
        term = z3.Const(node.term, THING)
        if isinstance(node, f.Predicate):
            return z3.Function(node.name, THING, z3.BoolSort())(term)
        # z3 can search for ever among reals under quantifiers. The generated bounds are small
        # whole numbers, so halves are as good.
        cell = z3.Function(node.name, THING, z3.BitVecSort(5))(term)

        def number(value):
            return _codes.setdefault(value, len(_codes)) if isinstance(value, str) else 2 * value

        if isinstance(node, f.Membership):
            return z3.Or(*[cell == number(value) for value in node.values])
        return COMPARE[node.operator](cell, number(node.value))
    parts = [to_z3(part) for part in node.parts]
    if isinstance(node, f.Quantifier):
        bind = z3.ForAll if isinstance(node, f.Forall) else z3.Exists
        return bind([z3.Const(node.variable, THING)], parts[0])
    if isinstance(node, f.Xor):
        return reduce(z3.Xor, parts)
    join = {f.Not: z3.Not, f.And: z3.And, f.Or: z3.Or, f.Implies: z3.Implies, f.Iff: operator.eq}
    return join[type(node)](*parts)


def satisfiable(*formulas):
    solver = z3.Solver()
    solver.set(rlimit=50_000_000)
    solver.add(*map(to_z3, formulas))
    result = solver.check()
    assert result != z3.unknown
    return result == z3.sat


def amount(operand, world):
    """What an operand of a sum is worth, as an exact fraction."""
    value = world[operand.name] if isinstance(operand, f.Quantity) else holds(operand, world)
    return Fraction(str(value)) if isinstance(value, float) else value


def holds(node, world):
    """The truth of an unquantified formula where every attribute has a value."""
    if isinstance(node, f.Linear):
        values = [[(weight, amount(operand, world)) for weight, operand in s] for s in node.sides]
        if isinstance(values[0][0][1], str):
            return COMPARE[node.operator](values[0][0][1], values[1][0][1])
        return COMPARE[node.operator](*[sum(w * value for w, value in side) for side in values])
    if isinstance(node, f.Count):
        return COMPARE[node.operator](sum(holds(part, world) for part in node.parts), node.bound)
    if isinstance(node, f.Distinct):
        return len({world[part.name] for part in node.parts}) == len(node.parts)
    if isinstance(node, f.Whole):
        return world[node.name] % 1 == 0
    if isinstance(node, f.Missing):
        return world[str(node)]
    if isinstance(node, f.Truth):
        return node.value
    if isinstance(node, f.Predicate):
        return world[node.name]
    if isinstance(node, f.Comparison):
        return COMPARE[node.operator](world[node.name], node.value)
    if isinstance(node, f.Membership):
        return world[node.name] in node.values
    return connect(node, [holds(part, world) for part in node.parts])


def connect(node, values):
    match node:
        case f.Not():
            return not values[0]
        case f.And():
            return all(values)
        case f.Or():
            return any(values)
        case f.Xor():
            return sum(values) % 2 == 1
        case f.Implies():
            return not values[0] or values[1]
    return values[0] == values[1]


def structures():
    """Every model for a, b, `it` and `tom`, up to individuals that nothing tells apart."""
    kinds = [{"a": a, "b": b} for a, b in product((False, True), repeat=2)]
    for size in range(1, 5):
        for domain in combinations(kinds, size):
            for it, tom in product(domain, repeat=2):
                yield domain, {"it": it, "tom": tom}


def true_in(node, domain, terms):
    if isinstance(node, f.Quantifier):
        cases = (true_in(node.parts[0], domain, terms | {node.variable: one}) for one in domain)
        return all(cases) if isinstance(node, f.Forall) else any(cases)
    if not node.parts:
        return holds(node, terms.get(getattr(node, "term", None)))
    return connect(node, [true_in(part, domain, terms) for part in node.parts])


def worlds(knowledge=(), flags="abcd"):
    """One valuation for each way in which the generated atoms can be told apart."""
    domains = dict.fromkeys(flags, (False, True))
    domains["colour"] = ["red", "blue", "green", "other"]
    domains["size"] = [0, 1, 1.25, 1.75, 2, 2.25, 2.75, 3, 3.5, 4, 5]
    every = (dict(zip(domains, values)) for values in product(*domains.values()))
    return [world for world in every if all(holds(rule, world) for rule in knowledge)]


def completions(row, models):
    return [world for world in models if all(world[name] == cell for name, cell in row.items())]


def truth(node, possible):
    """True, False or None (unknown), over a row's completions."""
    values = {holds(node, world) for world in possible}
    return values.pop() if len(values) == 1 else None


def probability(data, evidence_count, mu):
    """From (outcome, misses, weight) for each datum, by the table in the semantics."""
    data = [datum for datum in data if datum[0] is not None and datum[2]]
    if not data:
        return None
    least = min(misses for _, misses, _ in data)
    if mu in (None, "limit", 1):
        if (mu == 1 and least) or (mu is None and evidence_count and least == evidence_count):
            return None
        nearest = [(outcome, weight) for outcome, misses, weight in data if misses == least]
        return Fraction(sum(w for outcome, w in nearest if outcome)) / sum(w for _, w in nearest)
    mu = Fraction(str(mu))
    weighted = [(o, w * mu ** (evidence_count - v) * (1 - mu) ** v) for o, v, w in data]
    return sum(w * (mu if o else 1 - mu) for o, w in weighted) / sum(w for _, w in weighted)
