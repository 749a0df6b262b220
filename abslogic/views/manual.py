"""What `help` says. Every example runs in a fresh engine."""

from __future__ import annotations

from typing import NamedTuple

from abslogic.errors import Error, suggest
from abslogic.views.layout import grid, indented


class Entry(NamedTuple):
    usage: str
    purpose: str
    example: str


_BIRDS = (
    "example bird & ~penguin & flies\nexample bird & penguin & ~flies\nexample ~bird & ~flies\n"
)

_CLASH = "know rain\nknow rain -> wet\nknow ~wet\n"

_FLIGHT = "theory flight for flies\nrule flight: bird -> flies"
_DEBATE = "argument usual: bird -> flies\nargument odd: bird & penguin -> ~flies"

ENTRIES = {
    entry.usage.split()[0]: entry
    for entry in [
        Entry("know [LABEL:] F", "add a formula to the knowledge", "know soak: rain -> wet"),
        Entry("forget LABEL", "remove a formula", "know soak: rain -> wet\nforget soak"),
        Entry('include "FILE"', "run an .abl file, or read DIMACS or TPTP", 'include "birds.abl"'),
        Entry(
            "entails F [given G, ...]",
            "does F follow, and from what?",
            "know rain -> wet\nentails wet given rain",
        ),
        Entry(
            "follows F [given G, ...]",
            "does F follow, in spite of contradiction?",
            "know rain\nknow ~rain\nknow wet\nfollows wet",
        ),
        Entry("diagnose [limit N]", "check the knowledge for faults", f"{_CLASH}diagnose"),
        Entry("conflicts [limit N]", "which formulas contradict each other?", f"{_CLASH}conflicts"),
        Entry("repairs [limit N]", "which fewest formulas must go?", f"{_CLASH}repairs"),
        Entry("redundant", "which formulas add nothing?", "know a & b\nknow a | c\nredundant"),
        Entry("forced", "which literals always hold?", "know a\nknow a -> ~b\nforced"),
        Entry(
            'export [THEORY] "FILE"',
            "write a theory, the knowledge or the arguments",
            'know a | b\nexport "k.cnf"',
        ),
        Entry("satisfiable [F]", "can the knowledge (and F) be true?", "satisfiable a & ~b"),
        Entry("normalize nnf|cnf|dnf|minimal F", "rewrite a formula", "normalize cnf a & b | c"),
        Entry(
            'load "FILE" [as NAME] [OPTION ...]',
            "read a table from a file, a folder or a pattern",
            'load "birds.csv" as birds id name',
        ),
        Entry(
            "example [NAME:] LITERAL & ...", "add a row", "example opus: bird & ~flies & legs = 2"
        ),
        Entry(
            "table NAME [from TABLE [where F] [without conflicts]]",
            "start a table, or pick rows",
            f"{_BIRDS}table birds from examples where bird",
        ),
        Entry("use NAME", "make a table current", "table left\ntable right\nuse left"),
        Entry("prob F [given G, ...] [mu M]", "how likely is F?", f"{_BIRDS}prob flies given bird"),
        Entry(
            "distribution COLUMN [given G, ...] [mu M]",
            "how likely is each value?",
            f"{_BIRDS}distribution flies given bird",
        ),
        Entry(
            "path COLUMN from T to T [given G, ...] [mu M]",
            "which run of values is likeliest?",
            'load "walk.csv" time step\npath room from 2 to 4 given room = 8 @1',
        ),
        Entry(
            "calibrate COLUMN [given COLUMN, ...]",
            "which mu predicts best?",
            f"{_BIRDS}calibrate flies",
        ),
        Entry(
            'plot "FILE"', "draw the last answer", f'{_BIRDS}distribution flies\nplot "flies.png"'
        ),
        Entry("covers RULE", "count the rows under a rule", f"{_BIRDS}covers bird -> flies"),
        Entry(
            "derivable RULE",
            "does it cover a positive and no negative?",
            f"{_BIRDS}derivable bird & ~penguin -> flies",
        ),
        Entry("consistent TARGET", "can the rows be told apart?", f"{_BIRDS}consistent flies"),
        Entry(
            "induce TARGET [graded|smallest|accepted] [as NAME] [ignore COLUMN, ...] [LIMIT ...]",
            "learn rules",
            f"{_BIRDS}induce flies graded max literals 2 max rules 5 min confidence 0.8 no !=\ninduce flies",
        ),
        Entry(
            "theory NAME for TARGET [default VALUE]",
            "start a theory by hand",
            "theory flight for flies default false",
        ),
        Entry("rule THEORY: RULE [covers N wrong M]", "add a rule to a theory", _FLIGHT),
        Entry(
            "predict THEORY given LITERAL, ...",
            "use a theory",
            f"{_FLIGHT}\npredict flight given bird",
        ),
        Entry(
            "evaluate THEORY [on TABLE] [folds N]",
            "how often is it right?",
            f"{_BIRDS}{_FLIGHT}\nevaluate flight",
        ),
        Entry(
            "rules TARGET [limit N]",
            "list the most general derivable rules",
            f"{_BIRDS}rules ~flies",
        ),
        Entry(
            "adopt THEORY",
            "add a theory's rules to the knowledge",
            f"{_FLIGHT}\nadopt flight\nentails flies given bird",
        ),
        Entry("argument LABEL: RULE", "state a rule that can be defeated", _DEBATE),
        Entry(
            "arguments from THEORY",
            "state a theory's rules as arguments",
            f"{_FLIGHT}\narguments from flight",
        ),
        Entry(
            "attacks LABEL, LABEL",
            "does one argument attack another?",
            f"{_DEBATE}\nattacks odd, usual",
        ),
        Entry("status [LABEL] [with rows]", "which arguments are accepted?", f"{_DEBATE}\nstatus"),
        Entry(
            'dialogue TARGET between TABLE|"URL", ... [paper|graded] [support N] [as NAME]',
            "learn together, without pooling rows",
            "table a\nexample p & q & c\ntable b\nexample p & ~q & ~c\ndialogue c between a, b",
        ),
        Entry("why", "explain the last answer", f"{_BIRDS}prob flies given bird\nwhy"),
        Entry("expect [not] QUERY", "test a yes/no answer", "expect entails a -> a"),
        Entry("show [NAME]", "show the state, a table or a theory", f"{_BIRDS}show examples"),
        Entry('save "FILE"', "write a file that rebuilds the state", 'know rain\nsave "state.abl"'),
        Entry("reload", "read the included and loaded files again", 'include "birds.abl"\nreload'),
        Entry("undo", "take back the last change", "know rain\nundo"),
        Entry("help [WORD]", "this list, or one statement with an example", "help prob"),
        Entry("quit", "leave", "quit"),
    ]
}

_FORMULAS = """\
formulas:  rain   bird(tweety)   colour = red   colour in {red, blue}   age <= 30
           ~ not   & and   | or   xor   ->   <->   forall x: ...   exists x: ..."""


def help_text(word: str | None) -> str:
    if word is None:
        lines = grid([[keyword, entry.purpose] for keyword, entry in ENTRIES.items()])
        return "\n".join([*lines, "", _FORMULAS, "", "help WORD shows a statement with an example"])
    if word not in ENTRIES:
        hint = suggest(word, ENTRIES, "help lists the statements")
        raise Error(f"there is no statement called {word}", hint=hint, about=word)
    entry = ENTRIES[word]
    return "\n".join(
        [entry.usage, f"  {entry.purpose}", "example:", *indented(entry.example.split("\n"))]
    )
