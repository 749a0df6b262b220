"""One UVL file as a tree of parsed lines, with no name resolved yet."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from abslogic.deadline import Deadline
from abslogic.errors import ParseError, listing, suggest
from abslogic.syntax.grammar import END, Grammar, Stuck
from abslogic.syntax.source import Source, Token
from abslogic.syntax.uvl_groups import GROUPS, Cardinality

_SKIPPED = r"[^\S\n]+|//[^\n]*|/\*(?s:.*?)\*/|\ufeff"
_INDENTATION = re.compile(r"[^\S\n]*")
_SECTIONS = ("namespace", "include", "imports", "features", "constraints")
_TYPES = ("Boolean", "Integer", "Real", "String")
_QUOTE_IT = 'a name with spaces or signs, or a digit first, goes in double quotes: "USB-C port"'
_CONNECTIVES = "the connectives are ! & | => <=>, and the comparisons == != < <= > >="


class Node(NamedTuple):
    """A part of a line.

    Attributes:
        kind: The name of its rule in `uvl.lark`.
        token: Where errors point: its first operator, or else its start.
        parts: Its operands, with the operators of a chain between them. For a reference, its words.
    """

    kind: str
    token: Token
    parts: Sequence[Any] = ()

    @property
    def name(self) -> str:
        """What a reference spells, without quotes."""
        return ".".join([unquoted(word) for word in self.parts])


class FeatureLine(NamedTuple):
    reference: Node
    type: str
    attributes: dict[str, Node | None]  # a nested one is `outer.inner`
    constraints: list[Node]
    groups: list[GroupLine]


class GroupLine(NamedTuple):
    token: Token
    kind: str | Cardinality
    features: list[FeatureLine]


class Document(NamedTuple):
    source: Source
    imports: dict[str, Node]  # by alias
    root: FeatureLine
    constraints: list[Node]


class _Line(NamedTuple):
    indentation: str
    tokens: list[Token]


def unquoted(word: Token) -> str:
    return word.text[1:-1] if word.type == "QUOTED" else word.text


def mistake(source: Source, at: Node | Token, message: str, hint: str = "") -> ParseError:
    """Make an error that points at a token, or at a node's."""
    if isinstance(at, Token):
        return ParseError(message, hint=hint, place=source.place(at))
    last = at.parts[-1] if at.kind == "reference" else None
    return ParseError(message, hint=hint, place=source.place(at.token, last))


def read_document(source: Source, deadline: Deadline) -> Document:
    """Parse a file's sections."""
    return _Reader(source, deadline).document()


class _Reader:
    def __init__(self, source: Source, deadline: Deadline) -> None:
        self._source, self._deadline = source, deadline

    def _mistake(self, at: Node | Token, message: str, hint: str = "") -> ParseError:
        return mistake(self._source, at, message, hint)

    def document(self) -> Document:
        sections = self._sections()
        for line in sections.get("include", ()):  # a level permits syntax, and changes no meaning
            self._parse(line, "level")
        imports: dict[str, Node] = {}
        for line in sections.get("imports", ()):
            path, word, alias = self._parse(line, "imported")
            if word and word.text != "as":
                raise self._mistake(word, f"expected as, not '{word.text}'", _QUOTE_IT)
            if (alias or path).name in imports:
                message = f"two imports are called {(alias or path).name}"
                raise self._mistake(alias or path, message, "give one another name with: as NAME")
            imports[(alias or path).name] = path
        if not sections.get("features"):
            hint = "write the line features, and the root feature indented under it"
            raise self._mistake(Token(END, "", 0), "this model has no features", hint)
        root = self._tree(sections["features"])
        constraints = [self._parse(line, "expression") for line in sections.get("constraints", ())]
        return Document(self._source, imports, root, constraints)

    def _lines(self) -> Iterator[_Line]:
        """Yield the lines that have tokens. One goes on while a bracket is open."""
        text, start = self._source.text, 0
        tokens: list[Token] = []
        brackets: list[Token] = []
        for token in _grammar().tokens(text):
            word = token.text
            if word in ("\n", ""):
                self._deadline.check()
                if not brackets:
                    if tokens:
                        yield _Line(_INDENTATION.match(text, start)[0], tokens)  # type: ignore[index]
                    tokens, start = [], token.end
                continue
            if word in ("(", "[", "{"):
                brackets.append(token)
            elif word in (")", "]", "}") and brackets:
                brackets.pop()
            elif word == "/" and text.startswith("/*", token.start):
                raise self._mistake(token, "this comment is never closed", "end it with */")
            elif word in ('"', "'"):
                raise self._mistake(token, "this quote is not closed on its line")
            tokens.append(token)
        if brackets:
            raise self._mistake(brackets[-1], "this bracket is never closed")

    def _parse(self, line: _Line, start: str) -> Any:
        self._deadline.check()
        try:
            return _grammar().parse(line.tokens, start)
        except Stuck as stuck:
            if stuck.index == len(line.tokens):
                hint = "a line goes on only while a bracket is open"
                raise self._mistake(line.tokens[-1], "this line is unfinished", hint) from None
            token = line.tokens[stuck.index]
            hint = _CONNECTIVES if start == "expression" else _QUOTE_IT
            if any(earlier.text == "{" for earlier in line.tokens[: stuck.index]):
                hint = "attributes are written as in: {abstract, price 2.5, colour 'red'}"
            raise self._mistake(token, f"unexpected '{token.text}'", hint) from None

    def _sections(self) -> dict[str, list[_Line]]:
        """Give the indented lines under each heading."""
        sections: dict[str, list[_Line]] = {}
        body = None
        for line in self._lines():
            first = line.tokens[0]
            if line.indentation and body is not None:
                body.append(line)
                continue
            if first.text not in _SECTIONS:
                hint = f"the sections are {listing(_SECTIONS)}; indent what belongs to one"
                message = f"expected a section, not '{first.text}'"
                raise self._mistake(first, message, suggest(first.text, _SECTIONS, hint))
            if first.text in sections:
                raise self._mistake(first, f"there is a second {first.text} section", "join them")
            sections[first.text] = []
            body = None if first.text == "namespace" else sections[first.text]
            if line.indentation:
                raise self._mistake(first, "a section starts at the left margin")
            if (argument := self._parse(line, "heading")[1]) and body is not None:
                hint = f"put it on an indented line under {first.text}"
                raise self._mistake(argument, f"unexpected '{argument.name}'", hint)
        return sections

    def _tree(self, lines: list[_Line]) -> FeatureLine:
        """Nest the lines under `features`, where features and groups take turns."""
        root = self._feature(lines[0])
        ancestors: list[tuple[_Line, FeatureLine | GroupLine]] = [(lines[0], root)]
        for line in lines[1:]:
            closed = None
            while ancestors and self._deeper(line, ancestors[-1][0]) <= 0:
                closed, item = ancestors.pop()
                self._require_features(item)
            if closed and self._deeper(line, closed):
                hint = "indent it as far as the features or groups beside it"
                raise self._mistake(line.tokens[0], "this indentation fits no line above", hint)
            if not ancestors:
                hint = f"indent it under a group of {root.reference.name}, such as optional"
                raise self._mistake(line.tokens[0], "a model has only one root feature", hint)
            if isinstance(parent := ancestors[-1][1], GroupLine):
                parent.features.append(item := self._feature(line))
            else:
                parent.groups.append(item := self._group(line))
            ancestors.append((line, item))
        self._require_features(ancestors[-1][1])
        return root

    def _deeper(self, line: _Line, other: _Line) -> int:
        """Compare indentations as 1, 0 or -1. The width of a tab must make no difference."""
        signs = set()
        for tab in 4, 8:
            width, others = (len(each.indentation.expandtabs(tab)) for each in (line, other))
            signs.add((width > others) - (width < others))
        if len(signs) > 1:
            message = "tabs and spaces are mixed, so it is unclear where this line belongs"
            raise self._mistake(line.tokens[0], message, "indent with only one of them")
        return signs.pop()

    def _require_features(self, item: FeatureLine | GroupLine) -> None:
        if isinstance(item, GroupLine) and not item.features:
            raise self._mistake(item.token, "this group has no features", "indent them under it")

    def _group(self, line: _Line) -> GroupLine:
        first = line.tokens[0]
        if first.text not in (*GROUPS, "["):
            hint = f"features go under {', '.join(GROUPS)} or a cardinality such as [1..2]"
            hint = suggest(first.text, GROUPS, hint)
            raise self._mistake(first, f"expected a group, not '{first.text}'", hint)
        (kind,) = self._parse(line, "group")
        return GroupLine(first, self._cardinality(*kind) if first.text == "[" else first.text, [])

    def _cardinality(self, bracket: Token, low: Token, high: Token | None) -> Cardinality:
        high = high or low
        for bound in low, high:
            if bound.text != "*" and not (bound.text.isdigit() and len(bound.text) < 10):
                raise self._mistake(bound, f"{bound.text} is no number of features")
        if high.text != "*" and int(low.text) > int(high.text):
            raise self._mistake(bracket, "this range is empty", "put the smaller number first")
        return Cardinality(int(low.text), None if high.text == "*" else int(high.text))

    def _feature(self, line: _Line) -> FeatureLine:
        first = line.tokens[0]
        if first.text in (*GROUPS, "["):
            hint = "indent a group under its feature; a feature of this name goes in double quotes"
            raise self._mistake(first, "expected a feature, not a group", hint)
        *words, cardinality, attributes = self._parse(line, "feature")
        if cardinality:
            hint = "write each copy as a feature; a group's [1..2] goes on a line of its own"
            raise self._mistake(cardinality[0], "feature cardinalities are not supported", hint)
        kind = words.pop(0).name if len(words) > 1 and first.text in _TYPES else "Boolean"
        if len(words) > 1:
            hint = f"{_QUOTE_IT}; the types are {listing(_TYPES)}"
            raise self._mistake(words[1], f"unexpected '{words[1].name}'", hint)
        if not words[0].name:
            raise self._mistake(words[0], "a feature needs a name")
        feature = FeatureLine(words[0], kind, {}, [], [])
        if attributes:
            self._fill(feature, attributes)
        return feature

    def _fill(self, feature: FeatureLine, attributes: Node) -> None:
        """Sort what is in a feature's braces into attributes and constraints."""
        braces = [("", attributes)]
        for prefix, node in braces:
            for key, value in node.parts:
                name = prefix + unquoted(key)
                if key.text in ("constraint", "constraints") and value:
                    feature.constraints.extend(value.parts if value.kind == "vector" else [value])
                    continue
                if name in feature.attributes:
                    raise self._mistake(key, f"the attribute {name} is given twice")
                if value and (value.kind in ("chain", "call") or value.token.text == "!"):
                    hint = "a formula in braces follows the word constraint"
                    raise self._mistake(key, f"the value of {name} is not a constant", hint)
                feature.attributes[name] = value
                if value and value.kind == "attributes":
                    braces.append((f"{name}.", value))


class _Builder:
    """Has a method for each rule of `uvl.lark`."""

    heading = level = imported = group = cardinality = feature = attribute = list

    def reference(self, children: list[Token]) -> Node:
        return Node("reference", children[0], children)

    def constant(self, children: list[Token]) -> Node:
        return Node("constant", children[0])

    def chain(self, children: list[Any]) -> Node:
        return Node("chain", children[1], children)

    def prefix(self, children: list[Any]) -> Node:
        return Node("prefix", children[0], children[1:])

    def call(self, children: list[Any]) -> Node:
        return Node("call", children[0], children[1:])

    def attributes(self, children: list[Any]) -> Node:
        return Node("attributes", children[0], children[1:])

    def vector(self, children: list[Any]) -> Node:
        return Node("vector", children[0], children[1:])


@cache
def _grammar() -> Grammar:
    starts = ["heading", "level", "imported", "group", "feature", "expression"]
    return Grammar("uvl.lark", _Builder(), starts, word="NAME", skip=_SKIPPED)
