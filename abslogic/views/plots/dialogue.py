"""A dialogue as a picture: each proposal, and beside it the attacks that answered it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from abslogic.dialogue.messages import ATTACK, PROPOSAL, VETO, Message, spell_party
from abslogic.dialogue.protocol import Dialogue
from abslogic.errors import counted, display_width
from abslogic.formula.rules import Literal, Rule
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.plots import GREY, draw
from abslogic.views.plots.labels import Label, label

STANDS, FELL, NOT_KEPT = "stands", "fell", "not kept"
_FILLS = {STANDS: PALE_BLUE, FELL: PALE_ORANGE, NOT_KEPT: "#e6e7e9", "": "white"}
_KEY = (
    "An arrow points from an attack or a veto to what it answers. Blue stands in the agreed "
    "theory, orange fell to an answer, and grey was not kept: it was withdrawn or not needed."
)
# Lengths are in letters across and in lines down, of a font whose letters are all as wide.
_POINTS, _LETTER, _LINE = 8.5, 0.0725, 0.155  # the last two in inches
_WRAP, _GUTTER, _PADDING, _GAP = 62, 7, 0.7, 0.6
_COLUMN = _WRAP + 2 + _GUTTER
_MOST_LINES = 70
_MOST_REPLIES = 4  # in one thread
_INDENT, _DEEPEST = 4, 4


class _Card(NamedTuple):
    """A message as it is drawn."""

    number: int  # its position in the log
    message: Message
    depth: int  # 0 for a proposal, 1 for an answer to one, and so on
    fate: str
    heading: Label
    text: str

    @property
    def left(self) -> float:
        return _COLUMN + _INDENT * min(self.depth - 1, _DEEPEST) if self.depth else 0

    @property
    def height(self) -> float:
        return len(f"{self.heading}\n{self.text}".splitlines()) + _PADDING


_Thread = list[_Card]  # a proposal and then the replies, depth first


def _wrapped(text: str, width: int) -> Label:
    """Wrap a text without cutting it, allowing for letters of double width."""
    whole = label(text, most=10 * len(text), width=10 * len(text))
    return label(whole, most=len(whole), width=width * len(whole) // display_width(whole))


def _rule_text(rule: Rule, width: int) -> str:
    """Wrap a rule between its conditions, where they are short enough."""
    first, *parts = str(rule).split(" & ")
    *parts, last = first, *[f"& {part}" for part in parts]
    body, arrow, head = last.rpartition(" -> ")
    lines: list[str] = []
    for part in [*parts, body, f"-> {head}"] if arrow else [*parts, last]:
        if lines and display_width(f"{lines[-1]} {part}") <= width:
            part = f"{lines.pop()} {part}"
        lines.append(part)
    return "\n".join(_wrapped(line, width) for line in lines)


def _threads(answer: Dialogue, head: Literal) -> Iterator[_Thread]:
    """Group the messages on one head by the proposal that they go back to."""
    log, replies = answer.logs[head], dict[int | None, list[int]]()
    for number, message in enumerate(log):
        replies.setdefault(message.against, []).append(number)
    agreed = {rule.condition: rule for rule in answer.rules if rule.head == head}
    proposed = {message.rule.condition for message in log if message.kind == PROPOSAL}
    # A graded dialogue may shorten a proposal.
    shortened = [rule for condition, rule in agreed.items() if condition not in proposed]

    def card(number: int, depth: int) -> _Card:
        message = log[number]
        rule, width = message.rule, _WRAP - _INDENT * min(max(depth - 1, 0), _DEEPEST)
        verb = {PROPOSAL: "proposes", ATTACK: "attacks", VETO: "vetoes"}[message.kind]
        target = "" if message.against is None else f" {message.against + 1}"
        heading = f"{number + 1}. {spell_party(message.sender)} {verb}{target}"
        heading += f" in round {message.round}"
        fate, text = "", "" if message.kind == VETO else _rule_text(rule, width)
        if message.kind == PROPOSAL:
            shorter = next((r for r in shortened if set(r.body) < set(rule.body)), None)
            fate = STANDS if shorter or rule.condition in agreed else NOT_KEPT
            fate = FELL if fate == NOT_KEPT and number in replies else fate
            heading += f": {fate}"
            if shorter and rule.condition not in agreed:
                text += f"\nshortened to\n{_rule_text(shorter, width)}"
        return _Card(number, message, depth, fate, _wrapped(heading, width), text)

    for proposal in replies.get(None, ()):
        thread, stack = [], [(proposal, 0)]
        while stack:
            number, depth = stack.pop()
            thread.append(card(number, depth))
            stack += [(reply, depth + 1) for reply in reversed(replies.get(number, ()))]
        yield thread


def _height(thread: _Thread) -> float:
    return max(thread[0].height + _GAP, sum(card.height + _GAP for card in thread[1:]))


def _in_turns(lists: list[list[_Thread]]) -> list[_Thread]:
    return [thread for thread in chain(*zip_longest(*lists)) if thread]


def _folded(threads: dict[Literal, list[_Thread]]) -> dict[Literal, list[_Thread]]:
    """Keep what fits: for each head in turn, two proposals that stand for each that fell."""
    if sum(map(_height, chain(*threads.values()))) <= _MOST_LINES:
        return threads
    by_fate = {
        fate: _in_turns([[t for t in some if t[0].fate == fate] for some in threads.values()])
        for fate in (STANDS, FELL, NOT_KEPT)
    }
    kept: dict[Literal, list[_Thread]] = {head: [] for head in threads}
    heads = {id(thread): head for head, some in threads.items() for thread in some}
    used, standing = 0.0, by_fate[STANDS]
    for thread in [*_in_turns([by_fate[FELL], standing[::2], standing[1::2]]), *by_fate[NOT_KEPT]]:
        head, shown = heads[id(thread)], thread[: 1 + _MOST_REPLIES]
        height = _height(shown) + 2 * (not kept[head])
        if used + height <= _MOST_LINES or not used:
            kept[head].append(shown)
            used += height
    return {head: sorted(some, key=lambda t: t[0].number) for head, some in kept.items() if some}


def _left_out(every: list[_Card], shown: list[_Card]) -> str:
    """Count the messages that the picture has no room for."""
    rest = Counter((c.message.kind, c.fate) for c in every)
    rest -= Counter((c.message.kind, c.fate) for c in shown)
    kinds = {
        (PROPOSAL, STANDS): "standing proposal",
        (PROPOSAL, FELL): "fallen proposal",
        (PROPOSAL, NOT_KEPT): "other proposal",
        (ATTACK, ""): "attack",
    }
    parts = [counted(rest[key], noun) for key, noun in kinds.items() if rest[key]]
    if vetoes := rest[VETO, ""]:
        parts.append(f"{vetoes:,} {'veto' if vetoes == 1 else 'vetoes'}")
    return f"Left out: {rest.total():,} of {len(every):,} messages ({', '.join(parts)})."


def _write(axes: Any, left: float, top: float, text: str, **style: Any) -> float:
    """Write a text line by line, and return where it ends."""
    for line in text.splitlines():
        axes.text(left, top + 0.75, line, family="monospace", fontsize=_POINTS, **style)
        top += 1
    return top


def _draw_thread(axes: Any, thread: _Thread, top: float) -> None:
    places: dict[int | None, tuple[_Card, float]] = {}
    for card in thread:
        width = _WRAP + 2 - (card.left - _COLUMN if card.depth else 0)
        box = Rectangle((card.left, top), width, card.height, fc=_FILLS[card.fate], ec=GREY)
        axes.add_patch(box)
        below = _write(axes, card.left + 1, top + _PADDING / 2, card.heading, weight="bold")
        _write(axes, card.left + 1, below, card.text)
        places[card.number] = card, top
        if card.depth:
            target, its_top = places[card.message.against]
            start, style = (card.left, top + 0.85), {"color": "#444444", "lw": 1}
            if target.depth:
                bend, tip = card.left - _INDENT / 2, its_top + target.height
                corner, end = (bend, tip + _GAP), (bend, tip)
            else:
                bend, tip = _COLUMN - _GUTTER / 3, its_top + 0.85
                corner, end = (bend, tip), (_WRAP + 2, tip)
            axes.plot([start[0], bend, bend], [start[1], start[1], corner[1]], **style)
            arrow = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0, "mutation_scale": 9}
            axes.annotate("", end, corner, arrowprops=arrow | style)
            top += card.height + _GAP


@draw.register
def _(answer: Dialogue, figure: Figure) -> None:
    threads = {head: list(_threads(answer, head)) for head in answer.logs}
    kept = _folded(threads)
    every, shown = ([*chain(*chain(*some.values()))] for some in (threads, kept))
    width = _WRAP + 2 + _COLUMN * any(card.depth for card in shown)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    parties = ", ".join(map(spell_party, answer.left))
    title = _wrapped(f"dialogue on {answer.theory.target} between {parties}", width)
    top = _write(axes, 0, 0, title, weight="bold")
    for head, some in kept.items():
        top += 0.7
        if len(threads) > 1:
            top = _write(axes, 0, top, _wrapped(f"on {head}", width), weight="bold") + 0.3
        for thread in some:
            _draw_thread(axes, thread, top)
            top += _height(thread)
    if len(shown) < len(every):
        top = _write(axes, 0, top + 0.3, _wrapped(_left_out(every, shown), width), weight="bold")
    note = _KEY if every else "Nobody has anything to say."
    top = _write(axes, 0, top + 0.3, _wrapped(note, width), color="#555555")
    axes.set(xlim=(-2, width + 2), ylim=(top + 1, -1))
    figure.set_size_inches((width + 4) * _LETTER, (top + 2) * _LINE)
