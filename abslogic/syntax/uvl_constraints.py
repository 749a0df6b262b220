"""The constraints of a feature model as formulas."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from abslogic.errors import Error, ParseError, suggest
from abslogic.formula import TRUE, And, Formula, Iff, Implies, Not, Or, Predicate, Quantity, Truth
from abslogic.formula.arithmetic import LinearForm, compare
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.relations import Rational
from abslogic.formula.values import OPERATORS
from abslogic.syntax.source import Source, Token
from abslogic.syntax.sums import Term, product, scaled
from abslogic.syntax.uvl_lines import Node, mistake

_ARITHMETIC = ("+", "-", "*", "/")
_MOST_DIGITS = 300
_NO_TEXT = "string constraints are not supported"
_FOR_TEXT = "make each text a feature of an alternative group"


class Feature(NamedTuple):
    """A feature in the whole model, under a name that starts with the aliases of its imports."""

    selected: Predicate
    type: str
    attributes: dict[str, Node | None]
    children: list[Feature]

    @property
    def value(self) -> Quantity:
        """The number that an Integer or Real feature holds."""
        return Quantity(f"{self.selected.name}.value")

    def subtree(self) -> Iterator[Feature]:
        waiting = [self]
        while waiting:
            yield (feature := waiting.pop())
            waiting += reversed(feature.children)


class Constraints:
    """Translates the constraints of one file. An attribute counts as 0 unless its feature is selected.

    Attributes:
        source: The file.
        prefix: The aliases that lead to it, each with a dot.
        valued: The Integer and Real features whose numbers were read, each with the first place.
    """

    def __init__(
        self, source: Source, prefix: str, root: Feature, features: Mapping[str, Feature]
    ) -> None:
        self.source, self.prefix, self._root, self._features = source, prefix, root, features
        self.valued: dict[str, Token] = {}
        # An average stands in a sum as one operand, until the comparison multiplies it out.
        self._averages: dict[Formula, list[Term]] = {}

    def formula(self, node: Node) -> Formula:
        try:
            return trampoline(self._condition(node))
        except Error as error:
            error.place = error.place or self.source.place(node.token)
            raise

    def _mistake(self, at: Node | Token, message: str, hint: str = "") -> ParseError:
        return mistake(self.source, at, message, hint)

    def _condition(self, node: Node) -> Recursion[Formula]:
        sign = node.token.text
        if node.kind == "reference":
            return self._flag(node)
        if sign == "!":
            return Not((yield self._condition(node.parts[0])))
        if node.kind != "chain" or sign in _ARITHMETIC:
            hint = "compare a number with ==, !=, <, <=, > or >="
            hint = 'a name with a hyphen goes in double quotes: "USB-C"' if sign == "-" else hint
            raise self._mistake(node, "expected a condition, not a value", hint)
        if node.token.type == "COMPARISON":
            left, right = yield from gather(map(self._sum, node.parts[::2]))
            return self._comparison(left, node.token, right)
        parts = yield from gather(map(self._condition, node.parts[::2]))
        if sign in ("&", "|"):
            return (And if sign == "&" else Or)(*parts)
        return reduce(Implies if sign == "=>" else Iff, parts)

    def _flag(self, reference: Node) -> Formula:
        """Read a feature, or an attribute that is true or false, as a condition."""
        if feature := self._features.get(self.prefix + reference.name):
            return feature.selected
        if (truth := _truth(reference)) is not None:
            return Truth(truth)
        feature, value = self._attribute(reference)
        if (truth := value is None or _truth(value)) is None:
            hint = f"compare a number, as in: {reference.name} > 0"
            raise self._mistake(reference, f"{reference.name} is neither true nor false", hint)
        return feature.selected if truth else Truth(False)

    def _attribute(self, reference: Node) -> tuple[Feature, Node | None]:
        """Look up `Feature.attribute`."""
        owner = name = reference.name
        while "." in owner:
            owner = owner.rpartition(".")[0]
            if feature := self._features.get(self.prefix + owner):
                key = name[len(owner) + 1 :]
                if key in feature.attributes:
                    return feature, feature.attributes[key]
                hint = suggest(key, feature.attributes)
                raise self._mistake(reference, f"{owner} has no attribute {key}", hint)
        raise self._unknown(reference)

    def _unknown(self, reference: Node) -> ParseError:
        name = reference.name
        known = [each.selected.name.removeprefix(self.prefix) for each in self._root.subtree()]
        hint = "an imported model has features once its root is in the tree" * ("." in name)
        hint = suggest(name, known, hint)
        return self._mistake(reference, f"there is no feature called {name}", hint)

    def _sum(self, node: Node) -> Recursion[list[Term]]:
        sign = node.token.text
        if node.kind == "reference":
            return [self._operand(node)]
        if node.kind == "call":
            return self._aggregate(node)
        if node.kind == "constant":
            return [Term(self._number(node, node), TRUE)]
        if sign not in _ARITHMETIC:
            raise self._mistake(node, "expected a number, not a condition")
        total, *others = yield from gather(map(self._sum, node.parts[::2]))
        if node.kind == "prefix":
            return scaled(total, -1)
        for operator, other in zip(node.parts[1::2], others):
            if operator.text in ("+", "-"):
                total += scaled(other, 1 if operator.text == "+" else -1)
                continue
            try:
                total = product(total, other, operator)
            except Error as error:
                error.place = self.source.place(operator)
                raise
        return total

    def _operand(self, reference: Node) -> Term:
        name = self.prefix + reference.name
        if name not in self._features:
            feature, value = self._attribute(reference)
            return Term(self._number(value, reference), feature.selected)
        feature = self._features[name]
        if feature.type == "String":
            raise self._mistake(reference, _NO_TEXT, _FOR_TEXT)
        if feature.type == "Boolean":
            hint = f"read an attribute, as in {reference.name}.price, or make it an Integer"
            raise self._mistake(reference, f"the feature {reference.name} is no number", hint)
        if feature.value.name in self._features:
            message = f"the feature {feature.value.name} has the name that this number needs"
            raise self._mistake(reference, message, "rename that feature")
        self.valued.setdefault(name, reference.token)
        return Term(1, feature.value)

    def _number(self, value: Node | None, use: Node, name: str = "") -> Rational:
        """Read a constant. `use` is what asks for it, and `name` whose value it is."""
        factor = 1
        while value and value.token.text == "-":
            factor, value = -factor, value.parts[0]
        if value and value.token.type == "NUMBER":
            if len(value.token.text) > _MOST_DIGITS:
                raise self._mistake(use, f"a number has at most {_MOST_DIGITS} digits")
            return scaled([Term(Fraction(value.token.text), TRUE)], factor)[0].weight
        if value is use:
            raise self._mistake(use, _NO_TEXT, _FOR_TEXT)
        is_text = value is not None and value.token.type in ("TEXT", "QUOTED")
        problem = f"is text, and {_NO_TEXT}" if is_text else "is no number"
        raise self._mistake(use, f"{name or use.name} {problem}")

    def _aggregate(self, call: Node) -> list[Term]:
        function = call.token.text
        if function not in ("sum", "avg"):
            kind = "string function" if function == "len" else "function"
            hint = "the functions that can be used are sum and avg"
            raise self._mistake(call, f"the {kind} {function} is not supported", hint)
        root, attribute = self._scope(call)
        key, terms = attribute.name, []
        for feature in root.subtree():
            if key in feature.attributes:
                name = f"{feature.selected.name}.{key}"
                weight = self._number(feature.attributes[key], attribute, name)
                terms.append(Term(weight, feature.selected))
        if not terms:
            hint = suggest(key, {each for feature in root.subtree() for each in feature.attributes})
            message = f"no feature from {root.selected.name} down has the attribute {key}"
            raise self._mistake(attribute, message, hint)
        if function == "sum":
            return terms
        average = Quantity(f"\0{root.selected.name}\0{key}")
        self._averages[average] = terms
        return [Term(1, average)]

    def _scope(self, call: Node) -> tuple[Feature, Node]:
        """Give the top feature and the attribute of an aggregate. Tools differ on their order."""
        if len(call.parts) > 2 or any(part.kind != "reference" for part in call.parts):
            hint = f"as in: {call.token.text}(price), or {call.token.text}(Extras, price)"
            raise self._mistake(call, f"{call.token.text} takes the name of an attribute", hint)
        if len(call.parts) == 1:
            return self._root, call.parts[0]
        for feature, attribute in call.parts, reversed(call.parts):
            if root := self._features.get(self.prefix + feature.name):
                return root, attribute
        raise self._unknown(call.parts[0])

    def _comparison(self, left: list[Term], sign: Token, right: list[Term]) -> Formula:
        operator = "=" if sign.text == "==" else sign.text
        if not any(term.operand in self._averages for term in (*left, *right)):
            return compare([t[:2] for t in left], operator, [t[:2] for t in right])
        weights, constant = LinearForm.of(term[:2] for term in (*left, *scaled(right, -1)))
        averages = [operand for operand in weights if operand in self._averages]
        if not averages:
            return LinearForm(weights, constant).comparing(operator)
        if len(weights) > 1:
            message = "this comparison with avg is not linear, so it cannot be decided"
            raise self._mistake(sign, message, "compare an average with a number")
        # Both sides are multiplied by how many features are selected. The average of none is 0.
        terms = scaled(self._averages[averages[0]], weights[averages[0]])
        formula = compare([(t.weight + constant, t.operand) for t in terms], operator, [])
        if_none = OPERATORS[operator](constant, 0)
        if if_none == OPERATORS[operator](0, 0):
            return formula
        some = Or(*[term.operand for term in terms if isinstance(term.operand, Formula)])
        return Implies(some, formula) if if_none else And(some, formula)


def _truth(value: Node) -> bool | None:
    return {"true": True, "false": False}.get(value.token.text) if len(value.parts) == 1 else None
