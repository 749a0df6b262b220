"""Normal forms, for people to read. The solver never needs them."""

from __future__ import annotations

from dataclasses import dataclass

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import Error, LimitError, suggest
from abslogic.formula import And, At, Atom, Exists, Forall, Formula, Iff, Not, Or, Quantifier, Xor
from abslogic.formula.nodes import Implies, Truth
from abslogic.formula.rewrite import conjoin, disjoin, folded, substitute
from abslogic.formula.symbolic import from_sympy, to_sympy
from abslogic.logic.minimal import minimal
from abslogic.logic.monadic import operands, signed

FORMS = ("nnf", "cnf", "dnf", "minimal")
MAX_GROWTH = 12_000  # literals
_HUGE = 10**12
MAX_SYMPY_DEPTH = 100


@dataclass(frozen=True, repr=False, eq=False)
class NormalForm(Answer):
    query = "normalize"
    fields = ("formula", "form")
    views = "logic"

    formula: Formula
    form: str


def normalize(formula: Formula, form: str, deadline: Deadline) -> NormalForm:
    """A quantified or timed part is normalised inside, and is then one atom to the rest."""
    if form not in FORMS:
        hint = suggest(form, FORMS, f"the forms are {', '.join(FORMS)}")
        raise Error(f"there is no normal form called {form}", hint=hint, about=form)
    return NormalForm(_normal(formula, form, deadline), form)


def _is_opaque(formula: Formula) -> bool:
    return isinstance(formula, Atom | Quantifier | At)


def _normal(formula: Formula, form: str, deadline: Deadline) -> Formula:
    if form == "minimal":
        flat = minimal(formula, _leaves(formula), deadline)
    elif _is_normal(formula, form):
        flat = formula
    else:
        flat = _in_parts(formula, form, deadline)

    def inside(node: Formula) -> Formula | None:
        negated = isinstance(node, Not)
        inner = node.parts[0] if negated else node
        if not isinstance(inner, Quantifier | At):
            return None
        body = _normal(Not(inner.parts[0]) if negated else inner.parts[0], form, deadline)
        if negated and isinstance(inner, Quantifier):
            return (Exists if isinstance(inner, Forall) else Forall)(inner.variable, body)
        return inner.with_parts([body])

    return substitute(flat, inside)


def _leaves(formula: Formula) -> list[Formula]:
    found: list[Formula] = []

    def collect(node: Formula) -> Formula | None:
        if not _is_opaque(node):
            return None
        found.append(node)
        return node

    substitute(formula, collect)
    return found


def _is_normal(formula: Formula, form: str, level: int = 0) -> bool:
    if _is_opaque(formula.parts[0] if isinstance(formula, Not) else formula):
        return True
    order = {"cnf": [And, Or], "dnf": [Or, And]}.get(form)
    if order is None:
        return isinstance(formula, And | Or) and all([_is_normal(p, form) for p in formula.parts])  # noqa: C419
    if type(formula) not in order[level:]:
        return False
    below = order.index(type(formula)) + 1
    return all(_is_normal(part, form, below) for part in formula.parts)


def _in_parts(formula: Formula, form: str, deadline: Deadline) -> Formula:
    conjunctive = form == "cnf" or (form == "nnf" and isinstance(formula, And))
    parts = [signed(*part) for part in operands(formula, True, conjunctive)]
    hard = [part for part in parts if not _is_normal(part, form)]
    sizes: dict[tuple[Formula, bool], Size] = {}
    if sum(max(0, _size(p, True, form, sizes)[1] - 2 * len(_leaves(p))) for p in hard) > MAX_GROWTH:
        raise LimitError(
            f"the {form} of this formula would explode, by more than {MAX_GROWTH:,} literals",
            hint="entails and satisfiable need no normal form",
        )
    done = {}
    for part in hard:
        deadline.check()
        done[part] = _by_sympy(part, form)
    return (conjoin if conjunctive else disjoin)([done.get(part, part) for part in parts])


def _by_sympy(formula: Formula, form: str) -> Formula:
    if formula.depth > MAX_SYMPY_DEPTH:
        raise LimitError(f"a formula to normalize nests at most {MAX_SYMPY_DEPTH} levels deep")
    import sympy

    leaves = _leaves(formula)
    symbols = {leaf: sympy.Symbol(f"p{index:06}") for index, leaf in enumerate(leaves)}
    expression = sympy.to_nnf(to_sympy(formula, symbols), simplify=False)
    if form != "nnf":
        expression = {"cnf": sympy.to_cnf, "dnf": sympy.to_dnf}[form](expression)
    result = from_sympy(expression, {symbol: leaf for leaf, symbol in symbols.items()})
    return _tidy(result, {leaf: index for index, leaf in enumerate(leaves)})[0]


def _tidy(formula: Formula, rank: dict[Formula, int]) -> tuple[Formula, list[int]]:
    """Atoms in the order in which they were written, and no clause with an atom both ways."""
    if not isinstance(formula, And | Or):
        leaf = formula.parts[0] if isinstance(formula, Not) else formula
        return formula, [2 * rank.get(leaf, 0) + (leaf is not formula)]
    pairs = sorted([_tidy(part, rank) for part in formula.parts], key=lambda pair: pair[1])
    parts = [part for part, _ in pairs]
    present = set(parts)
    if any(isinstance(part, Not) and part.parts[0] in present for part in parts):
        return Truth(isinstance(formula, Or)), []
    return folded(formula, parts), [place for _, places in pairs for place in places]


Size = tuple[int, int]  # clauses (or terms) and literals


def _size(formula: Formula, sign: bool, form: str, done: dict[tuple[Formula, bool], Size]) -> Size:
    """How large the normal form gets before any simplification. Capped, to stay quick."""

    def join(sizes: list[Size], conjunctive: bool) -> Size:
        groups, literals = sizes[0]
        for more, longer in sizes[1:]:
            if form == "nnf" or conjunctive == (form == "cnf"):
                groups, literals = groups + more, literals + longer
            else:
                groups, literals = groups * more, literals * more + longer * groups
            groups, literals = min(groups, _HUGE), min(literals, _HUGE)
        return groups, literals

    if isinstance(formula, Not):
        return _size(formula.parts[0], not sign, form, done)
    if not isinstance(formula, And | Or | Implies | Iff | Xor):
        return 1, 1
    if (formula, sign) not in done:
        if isinstance(formula, Iff | Xor):
            either = [
                max(_size(part, True, form, done), _size(part, False, form, done))
                for part in formula.parts
            ]
            # sympy writes out every second row of the truth table.
            rows = 2 ** min(len(either) - 1, 15)
            # The negation of a conjunction of rows is a disjunction.
            done[formula, sign] = join([join(either, not sign)] * rows, sign)
        else:
            conjunctive = isinstance(formula, And) == sign
            parts = operands(formula, sign, conjunctive)
            done[formula, sign] = join([_size(*part, form, done) for part in parts], conjunctive)
    return done[formula, sign]
