"""The graded dialogue: parties send rules and counts, and a rule stands on its pooled counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from abslogic.deadline import Deadline
from abslogic.dialogue.messages import PROPOSAL, Message, Peer
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.pricing import literal_price

_ROUNDS = 3
_LITERAL_BITS = 5.0


class Pooling:
    """Learns one head. In each round the parties propose rules for what the theory still misses.

    A rule is kept if the errors that it saves outweigh the price of its literals (minimum description
    length).
    """

    def __init__(self, parties: Sequence[Peer], head: Literal, deadline: Deadline) -> None:
        self._parties, self._head, self._deadline = parties, head, deadline
        self.log: list[Message] = []
        self.rules: list[Rule] = []
        self._positives, negatives = self._gain(Rule.joining([], head), [])
        self._rows = self._positives + negatives

    def _gain(self, rule: Rule, others: Sequence[Rule]) -> tuple[float, float]:
        """Count the positives and negatives, over all parties, under the rule and no other."""
        self._deadline.check()
        counts = [party.count([rule], others)[0] for party in self._parties]
        return sum(p for p, _ in counts), sum(n for _, n in counts)

    def _worth(self, rule: Rule, others: Sequence[Rule], price: float) -> float:
        """Count the errors that the rule saves, less the price of its literals."""
        positives, negatives = self._gain(rule, others)
        return positives - negatives - price * len(rule.body)

    def _price(self) -> float:
        """Work out how many errors a literal must save, given those that the theory still makes."""
        gains = (self._worth(rule, self.rules[:at], 0) for at, rule in enumerate(self.rules))
        errors = (self._positives - sum(gains)) / (1 if self.rules else 2)
        return literal_price(_LITERAL_BITS, errors, self._rows)

    def run(self) -> list[Rule]:
        """Hold the rounds, and return the rules with their pooled counts, the largest first."""
        for number in range(1, _ROUNDS + 1):
            heard, before = {message.rule.condition for message in self.log}, len(self.log)
            for party in self._parties:
                new = [rule for rule in party.propose(self.rules) if rule.condition not in heard]
                heard.update(rule.condition for rule in new)
                self.log += [Message(party.name, PROPOSAL, rule, None, number) for rule in new]
            if len(self.log) == before:
                break
            for _ in range(2):  # the first choice changes the price
                self._choose(self._price())
        counts = [self._gain(rule, []) for rule in self.rules]
        pooled = [replace(rule, covers=p + n, wrong=n) for rule, (p, n) in zip(self.rules, counts)]
        return sorted(pooled, key=lambda rule: -(rule.covers or 0))

    def _choose(self, price: float) -> None:
        """Add each proposal of some worth, the most confident first. Then shorten or drop rules."""

        def confidence(rule: Rule) -> float:
            positives, negatives = self._gain(rule, [])
            return positives / (positives + negatives + 2 * price)

        for rule in sorted((message.rule for message in self.log), key=confidence, reverse=True):
            if self._worth(rule, self.rules, price) > 0:
                self.rules.append(rule)
        for position in reversed(range(len(self.rules))):
            rule = self.rules.pop(position)
            for dropped in rule.body:
                body = [part for part in rule.body if part != dropped and isinstance(part, Literal)]
                shorter = Rule.joining(body, self._head)
                if self._worth(shorter, self.rules, price) > self._worth(rule, self.rules, price):
                    rule = shorter
            if self._worth(rule, self.rules, price) > 0:
                self.rules.insert(position, rule)
