"""Turning a failed parse into a message that names the likely mistake.

Each function in `_CHECKS` recognises one kind of mistake. To add a message, write another and
list it there.
"""

from __future__ import annotations

from itertools import pairwise

from abslogic.errors import ParseError, nearest, suggest
from abslogic.formula.values import RESERVED
from abslogic.syntax.grammar import UNKNOWN, Grammar, Stuck
from abslogic.syntax.lexer import CLOSERS, JOINING, OPENERS, starts_line
from abslogic.syntax.source import Source, Token

_WORDS = ("NAME", "QUOTED", "CODE", "NUMBER", "SIGNED", "DATE")
_PROBABILITY = ("P", "Pr", "p")
_FOREIGN = {
    "[": "formulas are grouped with ( ), and a set of values is written {red, blue}",
    ";": "a statement ends with its line; for a disjunction write 'or'",
    "^": "write & or ∧ for 'and', or xor; arithmetic is linear, and has no powers",
    "+": "for a disjunction write 'or'",
    "*": "for a conjunction write &",
    "\\": "write & for 'and', | for 'or' and ~ for 'not'",
    "/": "write & for 'and' and | for 'or'; a comment starts with #",
    "%": "a comment starts with #, and arithmetic has no remainder or percent",
    "?": "ask with a keyword, as in: entails wet",
    "-": "write ~ for 'not' and -> for 'implies'",
    ".": "a name with a dot goes in backticks, as in `Sepal.Length`; a quantifier ends in a colon",
}
_ARITHMETIC = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "SLASH": "/"}
_IN_SUMS = (*_WORDS, *_ARITHMETIC, "LPAR", "RPAR", "IT")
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


class Failure:
    """A parse that could not take the token at index `at`, which may be past the last one.

    Attributes:
        expected: The types of token that the parser could have taken.
        opened: The indexes of the brackets that were open by then, outermost first.
        is_statement: The text was meant as a statement, and not as a formula alone.
    """

    def __init__(
        self, grammar: Grammar, source: Source, tokens: list[Token], stuck: Stuck, start: str
    ) -> None:
        self.grammar, self.source, self.tokens = grammar, source, tokens
        self.at, self.expected, self.is_statement = (
            stuck.index,
            stuck.expected,
            start == "statement",
        )
        self.texts = [token.text for token in tokens]
        self.opened: list[int] = []
        for index, text in enumerate(self.texts[: self.at]):
            if text in OPENERS:
                self.opened.append(index)
            elif text in CLOSERS and self.opened:
                self.opened.pop()

    def error(self, message: str, hint: str, index: int | None = None) -> ParseError:
        """Make an error that points at a token, by default the one that could not be taken."""
        token = self.tokens[self.at if index is None else index]
        return ParseError(message, hint=hint, place=self.source.place(token))


def explain(failure: Failure) -> ParseError:
    """Give the error of the first check that recognises the mistake, or else a general one."""
    for check in _CHECKS:
        if error := check(failure):
            return error
    message = f"expected {_wanted(failure)}, not '{failure.texts[failure.at]}'"
    return failure.error(message, _repair(failure) or _usage(failure))


def _head_first_rule(failure: Failure) -> ParseError | None:
    """Recognise `head :- body` and `head <- body`."""
    for index, (first, second) in enumerate(pairwise(failure.tokens[: failure.at + 3])):
        if first.end == second.start and first.text + second.text in (":-", "<-"):
            return failure.error("a rule is written body first", "write: know a & b -> head", index)
    return None


def _unknown_statement(failure: Failure) -> ParseError | None:
    if not failure.is_statement or failure.at > 0:
        return None
    word, keywords = failure.texts[0], failure.grammar.keywords(failure.expected)
    if failure.tokens[0].type in JOINING:
        hint = f"to go on with the line above, move the {word} to the end of that line"
        return failure.error(f"a statement cannot start with {word}", hint)
    if word in _PROBABILITY and failure.texts[1:2] == ["("]:
        hint = "a probability is written: prob a given b"
    elif meant := _SYNONYMS.get(word.lower()) or nearest(word, keywords, 0.75):
        hint = f"did you mean {meant}?"
    else:
        hint = "a formula is stated with 'know' and asked with 'entails'; 'help' lists the rest"
    return failure.error(f"there is no statement '{word}'", hint)


def _unfinished(failure: Failure) -> ParseError | None:
    """Recognise an early end, or a bracket, string or quoted name that is not matched."""
    tokens, at, opened = failure.tokens, failure.at, failure.opened
    if opened and (at == len(tokens) or starts_line(failure.source, tokens[at])):
        bracket = failure.texts[opened[-1]]
        hint = f"add a {OPENERS[bracket]}"
        return failure.error(f"this {bracket} is never closed", hint, opened[-1])
    if at == len(tokens):
        return failure.error(f"expected {_wanted(failure)} after this", _usage(failure), -1)
    text = tokens[at].text
    if text in "\"'`“‘":
        return failure.error(f"this {text} is never closed", "close it on the same line")
    if text in CLOSERS and not opened:
        return failure.error(f"this {text} closes nothing", "remove it, or add its opening bracket")
    return None


def _bad_argument(failure: Failure) -> ParseError | None:
    """Recognise `P(a | b)`, `p(a, b)` and `p(f(a))`, which all fail just after `NAME ( WORD`."""
    start, first_of_formula = failure.at - 3, 1 if failure.is_statement else 0
    if start < first_of_formula or failure.opened[-1:] != [start + 1]:
        return None
    name, bracket, _, sign = failure.texts[start : start + 4]
    if failure.tokens[start].type not in ("NAME", "QUOTED") or bracket != "(":
        return None
    if sign == "|" and name in _PROBABILITY:
        return failure.error("a probability is a statement", "write: prob a given b", start)
    if sign == ",":
        hint = f"predicates are unary; a value can stand for the second: {name}(x) = value"
        return failure.error(f"{name} has more than one argument", hint)
    if sign == "(" or failure.tokens[failure.at].type in _ARITHMETIC:
        return failure.error("there are no functions", "an argument is a variable or a constant")
    return None


def _uncompared(failure: Failure) -> ParseError | None:
    """Recognise a sum or a value that stands where a formula must, as in `a + b` and `-a`."""
    if "COMPARATOR" not in failure.expected or "_AND" in failure.expected:
        return None
    if "PLUS" not in failure.expected or (failure.opened and failure.at == len(failure.tokens)):
        return None
    at = failure.at - 1
    while (
        at
        and failure.tokens[at].type not in _ARITHMETIC
        and failure.tokens[at - 1].type in _IN_SUMS
    ):
        at -= 1
    token = failure.tokens[at]
    if token.type in _ARITHMETIC:
        hint = f"compare it, as in a + b <= 10; {_FOREIGN[_ARITHMETIC[token.type]]}"
        return failure.error(f"with '{token.text}' this is a sum, and no formula", hint, at)
    at = failure.at - 1
    hint = "an unusual name goes in `backticks`, and a value needs an attribute: age = 30"
    return failure.error(f"expected a formula, not '{failure.texts[at]}'", hint, at)


def _misplaced_token(failure: Failure) -> ParseError | None:
    """Recognise the mistakes that the token and those beside it show."""
    tokens, texts, at, error = failure.tokens, failure.texts, failure.at, failure.error
    text, takes_name = texts[at], "NAME" in failure.expected
    previous = tokens[at - 1].type if at else None
    if at >= 2 and tokens[at - 2].type == "QUANTIFIER" and not takes_name:
        return error("expected a colon after the variable", "as in: forall x: bird(x)")
    if text == "," and not takes_name:
        if texts[0] == "prob" and "|" in texts[:at]:
            return conditional_bar(failure.source, tokens[texts.index("|")])
        return error("a comma cannot join formulas here", "write & for 'and'")
    if previous == "COMPARATOR":
        hint = 'a value is a name, a number, a date or a "string"; quote anything else'
        return error(f"expected a value, not '{text}'", hint)
    if text in RESERVED and takes_name:
        return error(f"'{text}' cannot stand here", f"as a name it is written `{text}`")
    if tokens[at].type == UNKNOWN or text in _FOREIGN:
        hint = _FOREIGN.get(text, 'an unusual name goes in `backticks`, a value in "quotes"')
        return error(f"unexpected '{text}'", hint)
    return None


# In order. After `_unfinished`, there is a token at `at`.
_CHECKS = (
    _head_first_rule,
    _unknown_statement,
    _uncompared,
    _unfinished,
    _bad_argument,
    _misplaced_token,
)


def conditional_bar(source: Source, bar: Token) -> ParseError:
    """Make the error for `prob a | b`."""
    return ParseError(
        "in a prob, | could mean 'given' or 'or'",
        hint="write 'prob a given b' for a condition, or 'prob a or b' for a disjunction",
        place=source.place(bar),
    )


def _repair(failure: Failure) -> str:
    """Suggest missing quotes, or the keyword that a word was meant as. It may give nothing."""
    token, before = failure.tokens[failure.at], failure.tokens[failure.at - 1]
    if "STRING" in failure.expected and "NAME" not in failure.expected:
        return 'it goes in double quotes, as in "data.csv"'
    if token.type in ("STRING", "CODE", "NUMBER") and "QUOTED" in failure.expected:
        return "an unusual name goes in `backticks`"
    if token.type not in _WORDS or before.type not in (*_WORDS, "RPAR", "STRING", "RBRACE"):
        return ""
    for word in (before, token):
        meant = nearest(word.text, ["forall", "exists", "not", "and", "or", "xor", "given"], 0.75)
        if meant and word.type == "NAME":
            return f"did you mean {meant}?"
    if token.text in ("v", "V"):
        return "write | or ∨ for 'or'"
    if token.text.lower() in ("implies", "then", "if", "iff"):
        return "the connectives are ~ & | xor -> <->"
    hint = (
        'join formulas with a connective; with spaces, a name needs `backticks`, a value "quotes"'
    )
    keywords = failure.grammar.keywords(failure.expected)
    return suggest(token.text, keywords, hint if before.type in _WORDS else "")


def _usage(failure: Failure) -> str:
    if failure.is_statement:
        return f"'help {failure.texts[0]}' shows an example"
    return "as in: rain & cold -> wet"


def _wanted(failure: Failure) -> str:
    """Say in words what the parser could have taken."""
    expected, spellings = failure.expected, failure.grammar.spellings
    if "_NOT" in expected and "LPAR" in expected:
        return "a formula"
    if "DATE" in expected:
        return "a value"
    if "_AND" in expected:
        return "a connective or the end of the formula"
    kinds = {"NAME": "a name", "STRING": "a string", "NUMBER": "a number"}
    wanted = [noun for kind, noun in kinds.items() if kind in expected]
    wanted += [f"'{spellings[kind]}'" for kind in sorted(expected & spellings.keys())]
    return " or ".join(wanted) if 0 < len(wanted) <= 4 else "an option or the end of the statement"
