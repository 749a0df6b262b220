"""Reading DIMACS CNF."""

from __future__ import annotations

import re
from typing import NamedTuple

from abslogic.errors import ParseError, Place, counted
from abslogic.formula import Formula, Not, Or, Predicate
from abslogic.syntax.names import Names
from abslogic.syntax.source import Source

_HEADER = re.compile(r"p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
_NAME = re.compile(r"c\s+([0-9]{1,18})\$?\s+(.+)")
_LITERAL = re.compile(r"[-+]?[0-9]{1,18}")

_WORD = r"(?:`.*`|[^\s(]+)"
_ATOM = re.compile(rf'\S+|{_WORD}(?:\({_WORD}\))?(?: [<>!]?=? (?:\S+|".*")| in \{{.*\}})?')
_COUNTED = r"(?:var(?:iable)?|clause|literal)s?(?![\w(-]| [<>!=]| in \{)"
_TALLY = re.compile(_COUNTED, re.IGNORECASE)
_TWO_TALLIES = re.compile(rf"{_COUNTED}.*[0-9] +{_COUNTED}", re.IGNORECASE)


class _Comment(NamedTuple):
    """A comment that starts with a number, and so may name that variable."""

    line: int
    variable: int
    text: str


def read_dimacs(source: Source) -> list[Formula]:
    """One formula for each clause. A line `c 7 name` names a variable; the others are x1, x2, ..."""
    lines = source.text.split("\n")

    def error(message: str, number: int, word: str = "", hint: str = "") -> ParseError:
        line = lines[number - 1]
        match = word and re.search(rf"(?<!\S){re.escape(word)}(?!\S)", line)
        start, width = (match.start(), len(word)) if match else (0, len(line))
        return ParseError(
            message, hint=hint, place=Place(source.name, number, start + 1, width, line)
        )

    comments: list[_Comment] = []
    clauses: list[list[int]] = [[]]
    header = variables = announced = 0
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line or line[0] in "cC":
            if named := _NAME.fullmatch(line):
                comments.append(_Comment(number, int(named[1]), named[2]))
        elif line[0] == "%":  # SATLIB's files end so
            break
        elif not header:
            problem = _HEADER.fullmatch(line)
            if not problem:
                raise error("expected the line: p cnf VARIABLES CLAUSES", number)
            header, variables, announced = number, int(problem[1]), int(problem[2])
        else:
            for word in line.split():
                if not _LITERAL.fullmatch(word):
                    raise error(f"expected a literal, not '{word}'", number, word)
                literal = int(word)
                if abs(literal) > variables:
                    raise error(
                        f"the header allows only {counted(variables, 'variable')}", number, word
                    )
                if literal:
                    clauses[-1].append(literal)
                else:
                    clauses.append([])
    if not header:
        raise error("there is no line: p cnf VARIABLES CLAUSES", 1)
    if not clauses[-1]:  # the last clause need not end in 0
        clauses.pop()
    if len(clauses) == announced + 1 and not clauses[-1]:  # nor is one more 0 an empty clause
        clauses.pop()
    if len(clauses) != announced:
        message = (
            f"the header announces {counted(announced, 'clause')}, but there are {len(clauses):,}"
        )
        raise error(message, header, hint="the file may be cut short, or a clause may lack its 0")
    names = _names(comments, variables)
    literals = _literals(sorted({abs(literal) for clause in clauses for literal in clause}), names)
    return [Or(*map(literals.__getitem__, clause)) for clause in clauses]


def _names(comments: list[_Comment], variables: int) -> dict[int, str]:
    """Tell names from prose, such as `c 3 variables and 2 clauses` or `c 1 is the root`.

    In a list of names any text is a name. A comment on its own must be one word or one atom.
    """
    possible = [c for c in comments if c.variable <= variables and not _TWO_TALLIES.match(c.text)]
    runs: list[list[_Comment]] = []
    for comment in possible:
        last = runs[-1][-1] if runs else None
        if last and last.line + 1 == comment.line and last.variable < comment.variable:
            runs[-1].append(comment)
        else:
            runs.append([comment])
    all_named = len({c.variable for c in possible if not _TALLY.match(c.text)}) == variables
    alone, listed = [], []
    for run in runs:
        plausible = [comment for comment in run if not _TALLY.match(comment.text)]
        if len(plausible) > 1 or (plausible and len(run) == variables):
            listed += run
        else:
            alone += [c for c in plausible if all_named or _ATOM.fullmatch(c.text)]
    return {comment.variable: comment.text for comment in (*alone, *listed)}


def _literals(variables: list[int], names: dict[int, str]) -> dict[int, Formula]:
    literals: dict[int, Formula] = {}
    given = Names()
    for variable in sorted(variables, key=lambda v: v not in names):
        name = names.get(variable, f"x{variable}")
        literals[variable] = Predicate(given.of(variable, name, f"{name}_{variable}"))
        literals[-variable] = Not(literals[variable])
    return literals
