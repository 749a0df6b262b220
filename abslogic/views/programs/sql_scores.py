"""A scorecard as one SQL query."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.induction.scorecard import CENTS, DOUBLING
from abslogic.views.programs.program import ScoreProgram
from abslogic.views.programs.sql import HEAD, case, chained, reading_steps, unused_name
from abslogic.views.programs.sql_cells import constant, identifier

_GROUP = 25  # terms in one bracket, since a database limits the depth of an expression
_COLUMNS = """\
-- prediction_applies has a letter for what the knowledge settles (- for nothing), and then one for
-- each rule: y if it applies, n if not, and ? if it counts at its expected points.
"""


def scores_as_sql(program: ScoreProgram, table: str) -> str:
    """Write one query, which gives every row of the table, in order, with its points and value."""
    card = program.theory
    steps, texts = reading_steps(program, table)
    settled, true, false = program.split(texts)
    letters = [case("", list(zip(settled, "tf")), "-")]
    letters += [case("", [(a, "y"), (b, "n")], "?") for a, b in zip(true, false)]
    applies, rule_name, chance = (
        unused_name(f"prediction_{word}", program) for word in ("applies", "rule", "probability")
    )
    suffixes = [f"_{label + 1}" * (len(card.scored) > 1) for label in range(len(card.scored))]
    names = [unused_name(f"prediction_points{suffix}", program) for suffix in suffixes]

    def by_letter(place: int, branches: dict[str, object], otherwise: object) -> str:
        tests = [(constant(letter), value) for letter, value in branches.items()]
        return " ".join(case(f"substr({applies}, {place}, 1)", tests, otherwise).split("\n  "))

    sums: list[list[str]] = [[str(CENTS * base)] for base in card.bases]
    reasons = ["''"]
    for place, (rule, label) in enumerate(zip(card.rules, card.labels), start=2):
        sums[label].append(by_letter(place, dict(zip("y?", rule.cents)), 0))
        spelt = [f"; {text}" for text in card.reasons(rule)]
        reasons.append(by_letter(place, dict(zip("y?", spelt)), ""))
    points = [
        f"CAST({_joined(terms, '+')} AS DOUBLE PRECISION) / {CENTS} AS {name}"
        for terms, name in zip(sums, names)
    ]
    scores = [*names, "0"][: len(card.classes)]
    # In whole hundredths, so that a tie is a tie.
    margins = [f"round({CENTS} * {s}) - ({CENTS * c})" for s, c in zip(scores, card.cutoffs)]
    wins = [
        _joined([f"{margin} >= {later}" for later in margins[label + 1 :]], "AND")
        for label, margin in enumerate(margins[:-1])
    ]
    odds = [f"power(CAST(2 AS DOUBLE PRECISION), {score} / {DOUBLING}.0)" for score in scores]
    winner = " ".join([*[f"WHEN {test} THEN {text}" for test, text in zip(wins, odds)], "ELSE"])
    known = [(f"substr({applies}, 1, 1) = '{x}'", v) for x, v in zip("tf", program.settleable)]
    sure = "".join(f"WHEN {test} THEN 1 " for test, _ in known)
    share = f"CASE {winner} {odds[-1]} END / ({_joined(odds, '+')})"
    listed = f"coalesce(nullif(substr({_joined(reasons, '||')}, 3), ''), 'base')"
    claims = case("", [(test, f"known {card.claim(value)}") for test, value in known])
    return (
        f"{HEAD}{_COLUMNS}SELECT *,\n"
        f"  coalesce({claims}, {listed}) AS {rule_name},\n"
        f"  {f'CASE {sure}ELSE {share} END' if known else share} AS {chance},\n"
        f"  {case('', [*known, *zip(wins, card.classes)], card.classes[-1])} AS prediction\n"
        "FROM (SELECT *,\n  " + ",\n  ".join(points) + "\n"
        f"FROM (SELECT *, (\n{chained(steps, _joined(letters, '||'))}\n) AS {applies}\n"
        f"FROM {identifier(table)} AS source\nORDER BY row_number() OVER ()) AS judged) AS scored;\n"
    )


def _joined(terms: Sequence[str], operator: str) -> str:
    joint = f"\n    {operator} "
    while len(terms) > _GROUP:
        terms = [f"({joint.join(terms[i : i + _GROUP])})" for i in range(0, len(terms), _GROUP)]
    return joint.join(terms)
