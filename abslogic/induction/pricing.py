"""What a literal costs, by minimum description length."""

import math


def literal_price(bits: float, errors: float, rows: float) -> float:
    """In errors: the literal's bits over the bits of one error, at this rate of errors."""
    rate = min((errors + 1) / (rows + 2), 0.3)
    return bits / math.log2((1 - rate) / rate)
