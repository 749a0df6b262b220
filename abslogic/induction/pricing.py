"""What a literal costs: the gain that luck gives to one body in so many.

Changing a row's prediction wins its stake if it was wrong, and loses it if it was right. On random
rows, the chance of ever being ahead by x is at most exp(-r x), where r makes the mean of
exp(r gain) one (Lundberg's inequality). Where every stake is 1, r is the log odds of being right,
and the price is that of minimum description length: the literal's bits over those of one error.
"""

import math
from collections.abc import Sequence

_LEAST_ODDS = 3  # of being right. At even odds, no gain would be enough.


def literal_price(bits: float, errors: float, rows: float) -> float:
    """Return the price of so many bits, in errors, where all rows count alike."""
    return staked_price(bits, [(1.0, errors + 1, rows - errors + 1)])


def staked_price(bits: float, groups: Sequence[Sequence[float]]) -> float:
    """Return that price from groups of rows: a stake, how many would win it, and how many lose it."""
    total = sum(stake**2 * (wins + losses) for stake, wins, losses in groups)
    typical = sum(stake**3 * (wins + losses) for stake, wins, losses in groups) / total
    low, high = math.log(_LEAST_ODDS) / typical, 50 / max(stake for stake, _, _ in groups)
    while high > low * 1.001:
        rate = math.sqrt(low * high)
        excess = sum(w * math.expm1(rate * s) + n * math.expm1(-rate * s) for s, w, n in groups)
        low, high = (low, rate) if excess > 0 else (rate, high)
    return bits * math.log(2) / low
