"""A stuck parse as a message that names the likely mistake."""

from __future__ import annotations

from abslogic.errors import ParseError, nearest, suggest
from abslogic.formula.values import RESERVED
from abslogic.syntax.grammar import UNKNOWN, Grammar, Stuck
from abslogic.syntax.lexer import CLOSERS, OPENERS, starts_line
from abslogic.syntax.source import Source, Token

_WORDS = ("NAME", "QUOTED", "CODE", "NUMBER", "DATE")
_JOINTS = ("_AND", "OR", "BAR", "XOR", "_IMPLIES", "_IFF", "COMMA")
_FOREIGN = {
    "[": "formulas are grouped with ( ), and a set of values is written {red, blue}",
    ";": "a statement ends with its line; for a disjunction write 'or'",
    "^": "write & for 'and', or xor",
    "+": "there is no arithmetic; for a disjunction write 'or'",
    "*": "there is no arithmetic; for a conjunction write &",
    "\\": "write & for 'and', | for 'or' and ~ for 'not'",
    "/": "write & for 'and' and | for 'or'; a comment starts with #",
    "%": "a comment starts with #",
    "?": "ask with a keyword, as in: entails wet",
    "-": "write ~ for 'not' and -> for 'implies'",
    ".": "a name with a dot goes in backticks, as in `Sepal.Length`; a quantifier ends in a colon",
}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", "=<": ">=", ">=": "<=", "≤": "≥", "≥": "≤"}
_SYNONYMS = {
    **dict.fromkeys(["assert", "tell", "fact", "assume", "add", "let"], "know"),
    **dict.fromkeys(["ask", "prove", "query", "valid"], "entails"),
    **dict.fromkeys(["learn", "fit", "train"], "induce"),
    **dict.fromkeys(["open", "read", "import"], "load"),
    **dict.fromkeys(["retract", "remove", "delete"], "forget"),
    **dict.fromkeys(["exit", "q", "bye"], "quit"),
    **dict.fromkeys(["probability", "p", "pr"], "prob"),
    **dict.fromkeys(["explain", "because"], "why"),
    **dict.fromkeys(
        ["list", "print", "ls", "describe", "summary", "head", "view", "display", "info"], "show"
    ),
    "sat": "satisfiable",
}


def explain(
    grammar: Grammar, source: Source, tokens: list[Token], stuck: Stuck, *, statement: bool
) -> ParseError:
    at, expected = stuck.index, stuck.expected
    texts = [token.text for token in tokens]

    def error(message: str, hint: str, index: int = at) -> ParseError:
        return ParseError(message, hint=hint, place=source.place(tokens[index]))

    for index in range(len(tokens) - 1):
        joined = tokens[index].start + 1 == tokens[index + 1].start
        if index <= at + 1 and joined and texts[index] + texts[index + 1] in (":-", "<-"):
            return error("a rule is written body first", "write: know a & b -> head", index)
    if statement and at == 0 and tokens[0].type in _JOINTS:
        hint = f"to go on with the line above, move the {texts[0]} to the end of that line"
        return error(f"a statement cannot start with {texts[0]}", hint)
    if statement and at == 0:
        return error(f"there is no statement '{texts[0]}'", _statement(grammar, texts, expected))

    opened = _open_brackets(texts[:at])
    past_end = at == len(tokens)
    if opened and (past_end or starts_line(source, tokens[at])):
        bracket = texts[opened[-1]]
        return error(f"this {bracket} is never closed", f"add a {OPENERS[bracket]}", opened[-1])
    if past_end:
        return error(
            f"expected {_wanted(grammar, expected)} after this", _usage(texts, statement), -1
        )

    token, before = tokens[at], tokens[at - 1] if at else None
    if token.text in "\"'`“‘":
        return error(f"this {token.text} is never closed", "close it on the same line")
    if token.text in CLOSERS and not opened:
        return error(f"this {token.text} closes nothing", "remove it, or add its opening bracket")
    if opened and opened[-1] and tokens[opened[-1] - 1].type in ("NAME", "QUOTED"):
        name = texts[opened[-1] - 1]
        if opened[-1] > statement and texts[opened[-1]] == "(" and at == opened[-1] + 2:
            if name in ("P", "Pr", "p") and token.text == "|":
                return error("a probability is a statement", "write: prob a given b", at - 3)
            if token.text == ",":
                hint = f"predicates are unary; a value can stand for the second: {name}(x) = value"
                return error(f"{name} has more than one argument", hint)
            if token.text == "(":
                return error("there are no functions", "an argument is a variable or a constant")
    if (between := _range(tokens, at)) is not None:
        return error("a comparison has an attribute first, and then one value", f"write: {between}")
    quantifiers = [i for i in range(at) if tokens[i].type == "QUANTIFIER"]
    if quantifiers and at == quantifiers[-1] + 2 and "NAME" not in expected:
        return error("expected a colon after the variable", "as in: forall x: bird(x)")
    if (
        before
        and before.type in _WORDS
        and token.type == "LPAR"
        and texts[at + 1 : at + 2] == ["it"]
    ):
        return error("two attributes cannot be compared", "compare an attribute with a value")
    if token.text == "," and "NAME" not in expected:
        if texts[0] == "prob" and "|" in texts[:at]:
            return conditional_bar(source, tokens[texts.index("|")])
        return error("a comma cannot join formulas here", "write & for 'and'")
    if before and before.type == "COMPARATOR":
        hint = 'a value is a name, a number, a date or a "string"; quote anything else'
        return error(f"expected a value, not '{token.text}'", hint)
    if token.text in RESERVED and "NAME" in expected:
        return error(f"'{token.text}' cannot stand here", f"as a name it is written `{token.text}`")
    if token.type == UNKNOWN or token.text in _FOREIGN:
        hint = _FOREIGN.get(token.text, 'an unusual name goes in `backticks`, a value in "quotes"')
        return error(f"unexpected '{token.text}'", hint)
    message = f"expected {_wanted(grammar, expected)}, not '{token.text}'"
    return error(message, _repair(grammar, tokens, stuck) or _usage(texts, statement))


def _range(tokens: list[Token], at: int) -> str | None:
    """For `18 <= age <= 65` or `18 <= age`, stuck at the first value: what to write instead."""
    types = [token.type for token in tokens[at : at + 5]]
    if types[0] not in ("NUMBER", "DATE") or types[1:3] not in (
        ["COMPARATOR", "NAME"],
        ["COMPARATOR", "QUOTED"],
    ):
        return None
    low, sign, name, *rest = (token.text for token in tokens[at : at + 5])
    first = f"{name} {_MIRRORED.get(sign, sign)} {low}"
    return f"{first} & {name} {' '.join(rest)}" if types[3:4] == ["COMPARATOR"] else first


def conditional_bar(source: Source, bar: Token) -> ParseError:
    return ParseError(
        "in a prob, | could mean 'given' or 'or'",
        hint="write 'prob a given b' for a condition, or 'prob a or b' for a disjunction",
        place=source.place(bar),
    )


def _statement(grammar: Grammar, texts: list[str], expected: set[str]) -> str:
    if texts[0] in ("P", "Pr", "p") and texts[1:2] == ["("]:
        return "a probability is written: prob a given b"
    word = _SYNONYMS.get(texts[0].lower()) or nearest(texts[0], grammar.keywords(expected), 0.75)
    if word:
        return f"did you mean {word}?"
    return "a formula is stated with 'know' and asked with 'entails'; 'help' lists the rest"


def _repair(grammar: Grammar, tokens: list[Token], stuck: Stuck) -> str:
    token, before = tokens[stuck.index], tokens[stuck.index - 1]
    if "STRING" in stuck.expected and "NAME" not in stuck.expected:
        return 'it goes in double quotes, as in "data.csv"'
    if token.type in ("STRING", "CODE", "NUMBER") and "QUOTED" in stuck.expected:
        return "an unusual name goes in `backticks`"
    if token.type not in _WORDS or before.type not in (*_WORDS, "RPAR", "STRING", "RBRACE"):
        return ""
    for word in (before, token):
        meant = nearest(word.text, ["forall", "exists", "not", "and", "or", "xor", "given"], 0.75)
        if meant and word.type == "NAME":
            return f"did you mean {meant}?"
    if token.text.lower() in ("implies", "then", "if", "iff", "v"):
        return "the connectives are ~ & | xor -> <->"
    spaces = (
        'join formulas with a connective; with spaces, a name needs `backticks`, a value "quotes"'
    )
    return suggest(token.text, grammar.keywords(stuck.expected), spaces * (before.type in _WORDS))


def _usage(texts: list[str], statement: bool) -> str:
    return f"'help {texts[0]}' shows an example" if statement else "as in: rain & cold -> wet"


def _wanted(grammar: Grammar, expected: set[str]) -> str:
    if "DATE" in expected:
        return "a value"
    if "_NOT" in expected and "NAME" in expected:
        return "a formula"
    if "_AND" in expected:
        return "a connective or the end of the formula"
    kinds = {"NAME": "a name", "STRING": "a string", "NUMBER": "a number"}
    wanted = [noun for kind, noun in kinds.items() if kind in expected]
    wanted += [f"'{grammar.spellings[k]}'" for k in sorted(expected & grammar.spellings.keys())]
    return " or ".join(wanted) if 0 < len(wanted) <= 4 else "an option or the end of the statement"


def _open_brackets(texts: list[str]) -> list[int]:
    opened = []
    for index, text in enumerate(texts):
        if text in OPENERS:
            opened.append(index)
        elif text in CLOSERS and opened:
            opened.pop()
    return opened
