"""Normal forms, for people to read. The solver never needs them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import assert_never

lazy import sympy

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import Error, LimitError, suggest
from abslogic.formula import And, At, Exists, Forall, Formula, Iff, Not, Or, Quantifier, Xor
from abslogic.formula.expansion import without_relations
from abslogic.formula.nodes import Implies, Leaf, Truth, as_node
from abslogic.formula.recursion import Recursion, fold, trampoline
from abslogic.formula.rewrite import conjoin, disjoin, folded, substitute
from abslogic.formula.symbolic import from_sympy, refusing_deep_nesting, to_sympy
from abslogic.logic.minimal import minimal
from abslogic.logic.monadic import operands, signed

FORMS = ("nnf", "cnf", "dnf", "minimal")
MAX_GROWTH = 12_000  # literals
_HUGE = 10**12
MAX_SYMPY_DEPTH = 100


@dataclass(frozen=True, repr=False, eq=False)
class NormalForm(Answer):
    """The answer to `normalize`.

    Attributes:
        formula: An equivalent formula in the form that was asked for.
        form: `nnf`, `cnf`, `dnf` or `minimal`.

    Example:
        >>> Engine().normalize("nnf", "~(rain -> wet)").formula
        rain & ~wet
    """

    query = "normalize"
    fields = ("formula", "form")
    views = "logic"

    formula: Formula
    form: str


def normalize(formula: Formula, form: str, deadline: Deadline) -> NormalForm:
    """Convert to a normal form. A quantified or timed part is one atom, and converted inside."""
    if form not in FORMS:
        hint = suggest(form, FORMS, f"the forms are {', '.join(FORMS)}")
        raise Error(f"there is no normal form called {form}", hint=hint, about=form)
    formula = without_relations(formula, deadline)
    return NormalForm(trampoline(_normal(formula, form, deadline)), form)


def _is_opaque(formula: Formula) -> bool:
    """Tell whether the formula counts as one atom in a normal form."""
    return isinstance(formula, Leaf) and not isinstance(formula, Truth)


def _normal(formula: Formula, form: str, deadline: Deadline) -> Recursion[Formula]:
    if form == "minimal":
        flat = minimal(formula, _outermost(formula, _is_opaque), deadline)
    elif _is_normal(formula, form):
        flat = formula
    else:
        flat = _in_parts(formula, form, deadline)
    normalised: dict[Formula, Formula] = {}
    for literal in _outermost(flat, _is_literal):
        negated = isinstance(literal, Not)
        leaf = literal.parts[0] if negated else literal
        if isinstance(leaf, Quantifier | At):  # a negation moves into these
            body = yield _normal(Not(leaf.parts[0]) if negated else leaf.parts[0], form, deadline)
            if negated and isinstance(leaf, Quantifier):
                dual = Exists if isinstance(leaf, Forall) else Forall
                normalised[literal] = dual(leaf.variable, body)
            else:
                normalised[literal] = leaf.with_parts([body])
    return substitute(flat, normalised.get)


def _is_literal(formula: Formula) -> bool:
    return _is_opaque(formula.parts[0] if isinstance(formula, Not) else formula)


def _outermost(formula: Formula, is_wanted: Callable[[Formula], bool]) -> list[Formula]:
    """List the wanted subformulas that lie inside no other, from left to right."""
    visited: dict[Formula, bool] = {}
    fold(formula, lambda *_: False, lambda node: is_wanted(node) or None, visited)
    return [node for node, wanted in visited.items() if wanted]


def _is_normal(formula: Formula, form: str) -> bool:
    if form == "nnf":
        return all(map(_is_literal, _outermost(formula, lambda n: not isinstance(n, And | Or))))
    outer, inner = (And, Or) if form == "cnf" else (Or, And)
    groups = formula.parts if isinstance(formula, outer) else [formula]
    return all(all(map(_is_literal, g.parts if isinstance(g, inner) else [g])) for g in groups)


def _in_parts(formula: Formula, form: str, deadline: Deadline) -> Formula:
    """Convert only the top-level parts that need it, and refuse a result that would explode."""
    conjunctive = form == "cnf" or (form == "nnf" and isinstance(formula, And))
    parts = [signed(*part) for part in operands(formula, True, conjunctive)]
    hard = [part for part in parts if not _is_normal(part, form)]
    sizes: dict[tuple[Formula, bool], Size] = {}
    growth = 0
    for part in hard:
        if part.depth > MAX_SYMPY_DEPTH:
            raise LimitError(f"a formula to normalize nests at most {MAX_SYMPY_DEPTH} levels deep")
        _, literals = _size(part, True, form, sizes)
        growth += max(0, literals - 2 * len(_outermost(part, _is_opaque)))
    if growth > MAX_GROWTH:
        raise LimitError(
            f"the {form} of this formula would explode, by more than {MAX_GROWTH:,} literals",
            hint="entails and satisfiable need no normal form",
        )
    done = {}
    for part in hard:
        deadline.check()
        done[part] = _by_sympy(part, form)
    return (conjoin if conjunctive else disjoin)([done.get(part, part) for part in parts])


@refusing_deep_nesting()
def _by_sympy(formula: Formula, form: str) -> Formula:

    leaves = _outermost(formula, _is_opaque)
    symbols = {leaf: sympy.Symbol(f"p{index:06}") for index, leaf in enumerate(leaves)}
    expression = sympy.to_nnf(to_sympy(formula, symbols), simplify=False)
    if form != "nnf":
        expression = {"cnf": sympy.to_cnf, "dnf": sympy.to_dnf}[form](expression)
    result = from_sympy(expression, {symbol: leaf for leaf, symbol in symbols.items()})
    return _tidy(result, {leaf: index for index, leaf in enumerate(leaves)})[0]


def _tidy(formula: Formula, rank: dict[Formula, int]) -> tuple[Formula, list[int]]:
    """Sort atoms as they were written, and drop a clause with one both ways. Also give a sort key."""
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
    """Estimate how large the normal form gets before any simplification. Capped, to stay quick."""

    def join(sizes: list[Size], conjunctive: bool) -> Size:
        groups, literals = sizes[0]
        for more, longer in sizes[1:]:
            if form == "nnf" or conjunctive == (form == "cnf"):
                groups, literals = groups + more, literals + longer
            else:
                groups, literals = groups * more, literals * more + longer * groups
            groups, literals = min(groups, _HUGE), min(literals, _HUGE)
        return groups, literals

    node = as_node(formula)
    if isinstance(node, Not):
        return _size(node.parts[0], not sign, form, done)
    if isinstance(node, Leaf):
        return 1, 1
    if (node, sign) not in done:
        if isinstance(node, Iff | Xor):
            either = [
                max(_size(part, True, form, done), _size(part, False, form, done))
                for part in node.parts
            ]
            # sympy writes out every second row of the truth table.
            rows = 2 ** min(len(either) - 1, 15)
            # The negation of a conjunction of rows is a disjunction.
            done[node, sign] = join([join(either, not sign)] * rows, sign)
        elif isinstance(node, And | Or | Implies):
            conjunctive = isinstance(node, And) == sign
            parts = operands(node, sign, conjunctive)
            done[node, sign] = join([_size(*part, form, done) for part in parts], conjunctive)
        else:
            assert_never(node)
    return done[node, sign]
