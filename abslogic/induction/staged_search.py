"""Search for a rule set that makes few costly errors with few literals, much as RIPPER does.

Bodies are first grown nearly pure. They are then revised in stages, and at each a covered negative
costs less, until it costs what a positive gains. The price of a literal follows the noise. With
more than two classes, less confident rules are then added for the rows that are left, and every
rule is revised once more, knowing which others decide before it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.induction import body_search
from abslogic.induction.pricing import staked_price
from abslogic.induction.search_rows import SearchRows
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

_NEGATIVE_COSTS = (4.0, 2.0, 1.0)
_FALLBACK_COSTS = (0.5, 0.25)
# A literal's bits are a share of its naive code length, since literals overlap and have no order.
USUAL, CHEAP, EXACT = 0.75, 0.25, 0.0
_EXACT_PRICES = (0.05, 0.3)  # in rows; at the second, a long rule for one row is a guess
_EFFORT = 2**19  # literals times words times the width of the beam
_WIDEST_BEAM = 6
_FOLDS = 5
_SIGNIFICANCE = 1.645  # standard deviations in McNemar's test, which is 5% on one side


class Candidate(NamedTuple):
    """A rule, with the rows under it. The least `rank` decides first, as in `DecisionOrder`."""

    label: int
    body: Array
    rows: Bits
    rank: tuple[float, float]


def _literals(rules: Iterable[Candidate]) -> int:
    return sum(len(rule.body) for rule in rules)


class StagedRuleSearch:
    """Learns rules for every class but the `default`.

    `given` pairs the class of each rule that is there already with its rows. No body gets more than
    `longest` literals, and rules under `confidence` will be dropped. A search that is not
    `thorough` is greedy, and regrows no body.
    """

    def __init__(
        self,
        rows: SearchRows,
        default: int,
        given: Sequence[tuple[int, Bits]],
        longest: int,
        deadline: Deadline,
        *,
        confidence: float = 0.0,
        thorough: bool = True,
    ) -> None:
        self._rows, self._matrix, self._default = rows, rows.matrix, default
        self._longest, self._deadline, self._confidence = longest, deadline, confidence
        self._given = [self._ranked(label, np.zeros(0, np.int64), under) for label, under in given]
        effort = _EFFORT // max(self._matrix.size, 1)
        self._width = min(max(effort, 1), _WIDEST_BEAM) if thorough else 1
        self._swaps, self._regrows = effort > 0, thorough and rows.is_small
        sizes = np.array([rows.weigh(members) for members in rows.classes])
        self._labels = [k for k in np.argsort(sizes, kind="stable").tolist() if k != default]
        shares = sizes[sizes > 0] / sizes.sum()
        # The perplexity of the classes says among how many a correction must choose.
        self._rivals = max(math.exp(-shares @ np.log(shares)) - 1, 1)
        self._stakes, self._groups = np.unique(rows.stakes, return_inverse=True)

    def best(self) -> list[Candidate]:
        """Learn at the usual price or, on a small table, at a lower one that cross-validates better."""
        rules = self.learn(USUAL)
        assert rules is not None
        wrong = self._wrong(rules)
        if not self._rows.is_small or not bits.some(wrong):
            return rules
        # Rules without exceptions that need far more literals than these and their errors only
        # list the rows.
        budget = 1.5 * (self._rows.counts(wrong).sum() + _literals(rules)) + 30
        wrong = self._held_out_errors(USUAL)
        # Cuts have seen the held-out rows. Where no rule paid, cheap ones would win by that alone.
        for share in (CHEAP, EXACT) if rules else (EXACT,):
            if share == EXACT and (exact := self.learn(EXACT, budget)) is None:
                break
            theirs = self._held_out_errors(share)
            deviation = math.sqrt(self._rows.counts(wrong ^ theirs) @ self._rows.stakes**2)
            if self._rows.weigh(wrong) - self._rows.weigh(theirs) > _SIGNIFICANCE * deviation:
                rules, wrong = (exact if share == EXACT else self.learn(share)) or rules, theirs
        return rules

    def beats_every_constant(self, rules: Sequence[Candidate]) -> bool:
        """Whether the rules gain their price over giving all rows any one class."""
        cost = self._cost(rules, self._price(CHEAP, rules))
        return all(cost < self._rows.weigh(~members) for members in self._rows.classes)

    def _held_out_errors(self, share: float) -> Bits:
        """Return the rows that cross-validation gets wrong at this price of a literal."""
        size, rows = 64 * len(self._matrix), self._rows
        folds, wrong = np.random.default_rng(0).permutation(size) % _FOLDS, bits.empty(size)
        given = [(rule.label, rule.rows) for rule in self._given]
        for fold in range(_FOLDS):
            held = bits.pack(folds == fold)
            rules = None
            if bits.some(rows.everything & ~held):
                options = self._default, given, self._longest, self._deadline
                rules = StagedRuleSearch(rows.without(held), *options, thorough=False).learn(share)
            wrong |= held & self._wrong(rules or [])
        return wrong

    def learn(self, share: float, budget: float = math.inf) -> list[Candidate] | None:
        """Run the stages. `share` sets the price of a literal. Exact rules may fail: that is None."""
        rules: list[Candidate] = []
        if share == EXACT:  # pricing never gets there in a concept like parity
            stake = self._stakes[0]
            prohibitive = self._rows.weigh(self._rows.everything) / stake
            for price in _EXACT_PRICES:
                rules = self._sweep(rules, prohibitive, price * stake, budget=budget)
                if _literals(rules) >= budget:
                    return None
            # Pure bodies that mend under half of the errors are specks in noise.
            return rules if self._cost(rules, 0) <= self._cost([], 0) / 2 else None
        for stage, negative_cost in enumerate(_NEGATIVE_COSTS):
            # Before there are rules, they are expected to mend half of the errors.
            price = self._price(share, rules, 1.0 if stage else 0.5)
            rules = self._sweep(rules, negative_cost, price)
        price = max(self._price(share, rules), self._local_price(share, rules))
        rules = self._sweep(rules, 1.0, price, is_final=True)
        if self._rows.is_small or len(self._stakes) > 1:
            # Pure bodies can split one impure region into pieces that no revision joins again.
            # They have had more chances to fit noise, so here a literal pays for all its bits.
            direct = self._sweep([], 1.0, price)
            drafts = ([r for r in d if self._is_kept(r)] for d in (rules, direct))
            staged_cost, direct_cost = (self._cost(draft, price / USUAL) for draft in drafts)
            rules = direct if direct_cost < staged_cost else rules
        if len(self._labels) > 1:
            for negative_cost in _FALLBACK_COSTS:
                rules = self._with_fallbacks(rules, negative_cost, price)
            rules = self._polished(rules, price)
        return rules

    def _cost(self, rules: Sequence[Candidate], price: float) -> float:
        return self._rows.weigh(self._wrong(rules)) + price * _literals(rules)

    def _price(self, share: float, rules: Sequence[Candidate], remaining: float = 1.0) -> float:
        """Price a literal by the errors on new rows, taking each literal to fit one row by luck."""
        rows = self._rows
        spread = rows.class_shares()
        errors = remaining * rows.counts(self._wrong(rules)) + (_literals(rules) + 1) * spread
        return self._price_among(share, errors, rows.counts(rows.everything) + 2 * spread)

    def _local_price(self, share: float, rules: Sequence[Candidate]) -> float:
        """Price a literal by the errors among the rows that the rules' literals divide.

        A rare class makes few errors in all, but the region where it lives may be very noisy.
        """
        rows = self._rows
        errors, counts, wrong = (
            np.zeros(len(self._matrix)),
            np.zeros(len(self._matrix)),
            self._wrong(rules),
        )
        for rule in rules:
            body_search.add_divided(
                self._matrix, rule.body, rows.everything, wrong, rows.copies, errors, counts
            )
        return self._price_among(share, errors, counts) if errors.any() else 0.0

    def _price_among(self, share: float, errors: Array, counts: Array) -> float:
        """Price a literal, from each word's errors and rows."""
        wins, losses = (np.bincount(self._groups, part) for part in (errors, counts - errors))
        groups = np.array([self._stakes, wins / self._rivals, losses.clip(0)]).T.tolist()
        return staked_price(share * math.log2(self._matrix.shape[1] + 2), groups)

    def _ranked(self, label: int, body: Array, under: Bits) -> Candidate:
        rows = self._rows
        covers = body_search.weigh(under, rows.everything, rows.weights)
        right = body_search.weigh(under, rows.classes[label], rows.weights)
        return Candidate(label, body, under, (-right / covers if covers else 0.0, -covers))

    def _is_kept(self, rule: Candidate) -> bool:
        return -rule.rank[0] >= self._confidence

    def _candidate(self, label: int, body: Array) -> Candidate:
        return self._ranked(label, body, body_search.under(self._matrix, body))

    def _wrong(self, rules: Sequence[Candidate]) -> Bits:
        """Return the rows that these rules, the given ones and the default get wrong."""
        ranked = sorted([*self._given, *rules], key=lambda rule: rule.rank)
        covers = np.array([rule.rows for rule in ranked], np.uint64).reshape(-1, len(self._matrix))
        labels = np.array([rule.label for rule in ranked], np.int64)
        right = body_search.decide(covers, labels, self._rows.classes, self._default)
        return self._rows.everything & ~right  # type: ignore[no-any-return]

    def _free(self, rules: Iterable[Candidate]) -> Bits:
        """Return the rows under none of the rules."""
        free = self._rows.everything.copy()
        for rule in rules:
            free &= ~rule.rows
        return free

    def _problem(self, label: int, rows: Bits, negative_cost: float, price: float) -> Any:
        """Pack what the kernel needs to find a body for a class among some rows."""
        self._deadline.check()
        members = self._rows.classes[label]
        sides = rows & members, rows & ~members
        terms = float(negative_cost), float(price), self._longest
        return *sides, self._rows.scales, *terms, self._rows.halves

    def _grow(self, problem: Any) -> Array:
        # The beam finds short bodies that greed misses, and greed long ones that the beam loses.
        grown = [body_search.grow(self._matrix, problem, width) for width in {1, self._width}]
        body: Array = max(grown, key=lambda body: self._worth(body, problem))
        return self._climb(body, problem) if len(body) else body

    def _climb(self, body: Array, problem: Any) -> Array:
        return body_search.climb(self._matrix, body, problem, self._swaps)  # type: ignore[no-any-return]

    def _worth(self, body: Array, problem: Any) -> float:
        return body_search.worth(self._matrix, body, problem) if len(body) else -math.inf

    def _sweep(
        self,
        rules: list[Candidate],
        negative_cost: float,
        price: float,
        *,
        is_final: bool = False,
        budget: float = math.inf,
    ) -> list[Candidate]:
        """For each class: improve, replace or drop each body, and add more while they pay."""
        for label in self._labels:
            old = [rule for rule in rules if rule.label == label]
            rules = [rule for rule in rules if rule.label != label]
            free = self._free(rule for rule in self._given if rule.label == label)
            if is_final:  # a row of another class that is wrong anyway may be covered at no cost
                free &= self._rows.classes[label] | ~self._wrong(rules)
            later = np.bitwise_or.accumulate([free ^ free, *[rule.rows for rule in old[::-1]]])
            for rule, taken in zip(old, later[-2::-1]):
                problem = self._problem(label, free & ~taken, negative_cost, price)
                body = self._climb(rule.body, problem)
                if self._regrows:
                    body = max(body, self._grow(problem), key=lambda b: self._worth(b, problem))
                revised = self._candidate(label, body)
                if self._is_kept(rule) and not self._is_kept(revised):
                    revised = rule
                if self._worth(revised.body, problem) > 0:
                    rules.append(revised)
                    free &= ~rules[-1].rows
            while budget == math.inf or _literals(rules) < budget:
                problem = self._problem(label, free, negative_cost, price)
                body = self._grow(problem)
                if self._worth(body, problem) <= 0:
                    break
                added = self._candidate(label, body)
                if old and not self._is_kept(added):  # it would displace rules that are kept
                    break
                rules.append(added)
                free &= ~rules[-1].rows
        return rules

    def _with_fallbacks(
        self, rules: list[Candidate], negative_cost: float, price: float
    ) -> list[Candidate]:
        """Add rules for the rows that no confident rule covers, where they beat the default."""
        errors = self._rows.weigh(self._wrong(rules))
        for label in reversed(self._labels):
            free = self._free(
                rule
                for rule in (*self._given, *rules)
                if rule.label == label or -rule.rank[0] > negative_cost
            )
            while len(body := self._grow(self._problem(label, free, negative_cost, price))):
                longer = [*rules, self._candidate(label, body)]
                fewer = self._rows.weigh(self._wrong(longer))
                if errors - fewer <= price * len(body):
                    break
                rules, errors, free = longer, fewer, free & ~longer[-1].rows
        return rules

    def _polished(self, rules: list[Candidate], price: float) -> list[Candidate]:
        """Revise or drop each rule by what it changes, on the rows that no earlier rule decides."""
        errors = self._rows.weigh(self._wrong(rules))
        for rule in sorted(rules, key=lambda rule: rule.rank, reverse=True):
            others = [other for other in rules if other is not rule]
            wrong = self._wrong(others)
            free = self._free(other for other in (*self._given, *others) if other.rank < rule.rank)
            at_stake = free & ~(wrong ^ self._rows.classes[rule.label])
            body = self._climb(rule.body, self._problem(rule.label, at_stake, 1.0, price))
            choices = [(errors, len(rule.body), rules), (self._rows.weigh(wrong), 0, others)]
            changed = self._candidate(rule.label, body)
            if not np.array_equal(body, rule.body) and self._is_kept(changed):
                revised = [*others, changed]
                choices.append((self._rows.weigh(self._wrong(revised)), len(body), revised))
            errors, _, rules = min(choices, key=lambda choice: choice[0] + price * choice[1])
        return rules
