"""Arguments: their status, their trees, and the formats of other solvers."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from itertools import islice

from abslogic.answer import Records, detail, html, records, summary
from abslogic.argumentation.framework import members
from abslogic.argumentation.status import Attack, Debate, Node, Status
from abslogic.errors import counted, listing, printable
from abslogic.formula.values import spell_name
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE, SHOWN, cut, indented
from abslogic.views.notebook import html_table

MOST_NODES = 40
FILLS = {True: PALE_BLUE, False: PALE_ORANGE}


def _label(answer: Debate, index: int) -> str:
    label = answer.arguments[index].label
    return label if re.fullmatch(r"row \d+", label) else spell_name(label)


@summary.register
def _(answer: Attack) -> list[str]:
    first, second = _label(answer, 0), _label(answer, 1)
    return {
        "defeats": [f"{first} defeats {second}: its body is more specific"],
        "blocks": [f"{first} blocks {second}: their bodies are equivalent"],
    }.get(answer.relation, [f"{first} does not attack {second}"])


@detail.register
def _(answer: Attack) -> list[str]:
    one, other = (argument.rule for argument in answer.arguments)
    if not answer.framework.opponents[0]:
        reason = f"{one.head} and {other.head} can both hold"
    else:
        verb = {"defeats": "entails", "blocks": "is equivalent to", "none": "does not entail"}
        bodies = f"{one.condition} {verb[answer.relation]} {other.condition}"
        reason = f"the heads are opposite, and {bodies}"
    return [*summary(answer), *indented([*answer.arguments, reason])]


@summary.register
def _(answer: Status) -> list[str]:
    sides = ("accepted", answer.accepted), ("rejected", answer.rejected)
    lines = [
        f"{side}: {listing(labels, 3 * SHOWN, spell_name)}" for side, labels in sides if labels
    ]
    return lines or ["there is no argument"]


@records.register
def _(answer: Status) -> Records:
    asked = [(answer.arguments[i], answer.marks.undefeated(i, False)) for i in answer.asked]
    return [{"label": a.label, "rule": a.rule.text, "accepted": mark} for a, mark in asked]


html.register(Status, html_table)


def shown_tree(answer: Status, rule: int) -> tuple[list[Node], bool]:
    """List the first nodes of an argument's dialectical tree, and tell whether they are all."""
    nodes = list(islice(answer.tree(rule), MOST_NODES + 1))
    return nodes[:MOST_NODES], len(nodes) <= MOST_NODES


def _explained(answer: Status, rule: int) -> list[str]:
    """Lay out an argument's dialectical tree, its argumentation lines and its defeaters."""
    nodes, whole = shown_tree(answer, rule)
    verdict = "accepted" if nodes[0].undefeated else "rejected"
    if len(nodes) == 1:
        return [f"{_label(answer, rule)} is accepted: nothing attacks it"]
    tree = []
    for node in nodes:
        index, mark = node.line[-1], "U" if node.undefeated else "D"
        how = "" if len(node.line) == 1 else "block by " if node.is_block else "defeat by "
        said = f"{_label(answer, index)}: {answer.arguments[index].rule}"
        tree.append(f"{'  ' * len(node.line)}[{mark}] {how}{said}")
    lines = [" < ".join(_label(answer, i) for i in node.line) for node in nodes if node.is_leaf]
    defeaters = [_label(answer, index) for index in answer.defeaters(rule)]
    return [
        f"{_label(answer, rule)} is {verdict} (U undefeated, D defeated)",
        *tree,
        *([] if whole else [f"  ... the tree goes on past {MOST_NODES} nodes"]),
        f"  lines: {'; '.join(cut(lines[:SHOWN], len(lines), 'line'))}",
        f"  undefeated defeaters: {listing(defeaters) or 'none'}",
    ]


@detail.register
def _(answer: Status) -> list[str]:
    lines = [line for rule in answer.asked[:SHOWN] for line in _explained(answer, rule)]
    if (rest := len(answer.asked) - SHOWN) > 0:
        lines.append(f"... and {counted(rest, 'more argument')}: ask status LABEL")
    return lines or summary(answer)


def attacks(answer: Debate) -> Iterator[tuple[int, int]]:
    """Yield each attacker with its target. A block is an attack each way."""
    framework = answer.framework
    for target, pair in enumerate(zip(framework.defeaters, framework.blockers)):
        yield from ((attacker, target) for attacker in members(pair[0] | pair[1]))


def as_iccma(answer: Debate) -> str:
    """Write the attack graph in the format of the ICCMA solver competition."""
    lines = [f"p af {len(answer.arguments)}"]
    lines += [f"# {number} {argument}" for number, argument in enumerate(answer.arguments, start=1)]
    return "\n".join([*lines, *[f"{a + 1} {b + 1}" for a, b in attacks(answer)], ""])


def as_aspartix(answer: Debate) -> str:
    """Write the attack graph as ASPARTIX facts.

    Labels serve as constants if all of them can; otherwise a1, a2, ... do, with comments.
    """
    names, notes = [argument.label for argument in answer.arguments], []
    if "not" in names or not all(re.fullmatch(r"[a-z][A-Za-z0-9_]*", name) for name in names):
        names = [f"a{number}" for number in range(1, len(names) + 1)]
        notes = [f"% {name} is {argument}" for name, argument in zip(names, answer.arguments)]
    facts = [f"arg({name})." for name in names]
    facts += [f"att({names[a]},{names[b]})." for a, b in attacks(answer)]
    return "\n".join([*notes, *facts, ""])


Vertex = tuple[str, str, bool]  # a label, its rule, and whether it is undefeated
Edge = tuple[int, int, bool]  # from, to, and whether it is a block


def graph(answer: Status) -> tuple[list[Vertex], list[Edge]]:
    """Build the dialectical tree if just one argument was asked about, or else the attack graph."""
    if len(answer.asked) == 1:
        nodes = shown_tree(answer, answer.asked[0])[0]
        shown = [(node.line[-1], node.undefeated) for node in nodes]
        position = {node.line: index for index, node in enumerate(nodes)}
        edges = [(position[n.line], position[n.line[:-1]], n.is_block) for n in nodes[1:]]
    else:
        shown = [(i, answer.marks.undefeated(i, False)) for i in range(len(answer.arguments))]
        edges = [(a, b, answer.framework.relation(a, b) == "blocks") for a, b in attacks(answer)]
        edges = [(a, b, block) for a, b, block in edges if not block or a < b]
    vertices = [(answer.arguments[i].label, answer.arguments[i].rule.text, m) for i, m in shown]
    return vertices, edges


def as_dot(answer: Status) -> str:
    """Write the `graph` for Graphviz."""

    def quoted(*lines: str) -> str:
        escaped = (
            printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
            for whole in lines
            for line in textwrap.wrap(whole, 100)  # Graphviz refuses a very long line
        )
        return '"' + "\\n".join(escaped) + '"'

    vertices, edges = graph(answer)
    lines = ["digraph arguments {", "  rankdir=BT; node [shape=box, style=filled];"]
    for index, (label, rule, undefeated) in enumerate(vertices):
        text = quoted(f"{label} [{'U' if undefeated else 'D'}]", rule)
        lines.append(f'  n{index} [label={text}, fillcolor="{FILLS[undefeated]}"];')
    lines += [f"  n{a} -> n{b}{' [dir=both, style=dashed]' * block};" for a, b, block in edges]
    return "\n".join([*lines, "}", ""])
