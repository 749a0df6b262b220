"""What `help` says, from the statements' registrations."""

from __future__ import annotations

import re

from abslogic.errors import Error, listing, suggest
from abslogic.script.registry import Topic, keywords, registration, statement
from abslogic.views.layout import grid, indented

# Lines that several statements' examples start with.
BIRDS = "example bird & ~penguin & flies\nexample bird & penguin & ~flies\nexample ~bird & ~flies\n"
CLASH = "know rain\nknow rain -> wet\nknow ~wet\n"
FLIGHT = "theory flight for flies\nrule flight: bird -> flies\n"
DEBATE = "argument usual: bird -> flies\nargument odd: bird & penguin -> ~flies\n"

# `expect` stands before another statement, so it has help and no function.
_EXPECT = statement(
    topic=Topic.GENERAL,
    usage="expect [not] QUERY",
    purpose="test a yes/no answer",
    example="expect entails a -> a",
)
_FORMULAS = """\
formulas:  rain   bird(tweety)   colour = red   colour in {red, blue}   age <= 30
           ~ not   & and   | or   xor   ->   <->   forall x: ...   exists x: ...
           rent + 2 * fee <= income   at most 2 of {a, b, c}   distinct {x, y}   age is missing"""


def help_words() -> list[str]:
    """Every word that `help` describes, which are those that a statement can start with."""
    return sorted([*keywords(), "expect"])


def help_entry(word: str) -> statement:
    if word not in help_words():
        usages = {
            other: re.findall(r"\w+", registration(other).about.usage) for other in keywords()
        }
        users = [other for other, usage in usages.items() if word in usage]
        hint = f"it is an option of {listing(users)}" if users else ""
        hint = hint or suggest(word, help_words(), "help lists the statements")
        raise Error(f"there is no statement called {word}", hint=hint, about=word)
    return _EXPECT if word == "expect" else registration(word).about


def help_text(word: str | None) -> str:
    """The list of statements, or one statement with its example."""
    if word is not None:
        entry = help_entry(word)
        example = indented(entry.example.strip().split("\n"))
        return "\n".join([entry.usage, f"  {entry.purpose}", "example:", *example])
    entries = {word: help_entry(word) for word in help_words()}
    rows = dict(zip(entries, grid([[word, entry.purpose] for word, entry in entries.items()])))
    lines = []
    for topic in Topic:
        lines += [topic.value, *indented(rows[w] for w in entries if entries[w].topic is topic)]
    return "\n".join([*lines, "", _FORMULAS, "", "help WORD shows a statement with an example"])
