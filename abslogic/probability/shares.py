"""A probability that is one line of a larger answer."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any


def exact_text(exact: Any) -> str | None:
    if not isinstance(exact, Fraction):
        return None if exact is None else str(exact)
    # Decimal spells whole numbers of any length, which str() refuses to.
    return "/".join(f"{Decimal(n):f}" for n in exact.as_integer_ratio()).removesuffix("/1")


@dataclass(frozen=True)
class Group:
    """One group of `prob ... by`, one combination of a joint distribution, or one histogram bin.

    Attributes:
        group: Each attribute's value or its bin's text, or None where that is unknown.
        exact: The probability as a fraction. None where no outcome in the group is known.
        rows: How many of the data that the answer rests on are in the group.
        interval: The 95% Wilson interval, or None where the data are not independent counts.
        counts: The two counts of which the probability is the ratio, if it is one.
        skipped: How many of its data were left out because their outcome is unknown.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> group = engine.prob("wet", by="rain").groups[1]
        >>> group.group, group.exact, group.rows
        ({'rain': True}, Fraction(2, 3), 3)
    """

    group: dict[str, Any]
    exact: Any
    rows: int | float
    interval: tuple[float, float] | None
    counts: tuple[int, int] | None
    skipped: int | float = 0

    @property
    def value(self) -> float | None:
        """The probability as a float. None where it is undefined, or symbolic."""
        return float(self.exact) if isinstance(self.exact, Fraction) else None

    def to_dict(self) -> dict[str, object]:
        return {
            "group": self.group,
            "value": self.value,
            "exact": exact_text(self.exact),
            "rows": self.rows,
            "interval": self.interval,
            "skipped": self.skipped,
        }
