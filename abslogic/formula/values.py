"""The values that attributes take, and how names and values are spelt."""

from __future__ import annotations

import math
import numbers
import operator
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, TypeGuard

from abslogic.errors import Error, printable

Value = str | int | float | date

YES_NO, NUMBER, DATE, TEXT = "yes/no", "number", "date", "text"

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

RESERVED = frozenset(
    ["and", "exists", "false", "forall", "given", "in", "it", "not", "or", "true", "xor"]
)
_PLAIN_NAME = re.compile(r"[^\W\d]\w*(?:-\w+)*")
_VARIABLE = re.compile(r"[xyzA-Z]")
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]{0,299})(?:\.[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def canonical(value: object) -> Value:
    """Convert a value to the one form that formulas hold: 2.0 is 2, and a zoned time is in UTC."""
    if type(value) is int or type(value) is str:  # the abstract classes are slow to ask
        return value
    if isinstance(value, str):
        return str(value)
    # Testing for float first spares it the slow tests for the abstract classes.
    if not isinstance(value, float) and isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, float | numbers.Real) and math.isfinite(number := float(value)):
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    if isinstance(value, datetime):
        moment = value.astimezone(UTC) if value.tzinfo else value
        return datetime.combine(moment.date(), moment.time())
    if isinstance(value, date):
        return value
    raise Error(f"{value!r} is not a value", hint="a value is text, a finite number or a date")


def kind_of(value: Value | bool) -> str:
    """Give a value's type: `YES_NO`, `TEXT`, `DATE` or `NUMBER`."""
    if isinstance(value, bool):
        return YES_NO
    if isinstance(value, str):
        return TEXT
    return DATE if isinstance(value, date) else NUMBER


def identity(value: Value) -> str | int | float | datetime:
    """Make a key that sorts within a type, and is equal for `2` and `"2"`, which name one text."""
    if isinstance(value, str):
        if _NUMERAL.fullmatch(value):
            number = canonical(float(value)) if "." in value else int(value)
            return identity(number) if str(number) == value else value
        if not _ISO_DATE.fullmatch(value):
            return value
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            return value
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    return value if isinstance(value, int | float | datetime) else str(value)


def is_day(value: object) -> TypeGuard[date]:
    """Whether the value is a date with no time, which stands for that whole day."""
    return type(value) is date


def boundary(operator: str, value: Any) -> tuple[Any, bool]:
    """Locate the cut that `operator value` makes in an order, as a key and whether it lies after it.

    These pairs sort as the cuts do. `<= 3` and `> 3` cut just after 3, `< 3` just before it, and
    `<= 2024-03-31` just before the next midnight.
    """
    after = operator in ("<=", ">")
    if after and is_day(value):
        return (
            (datetime.max, True) if value == date.max else (identity(value + timedelta(1)), False)
        )
    return identity(value), after


def looks_like_variable(name: str) -> bool:
    """Tell whether a name is `x`, `y`, `z` or one capital, and so must be bound or quoted."""
    return _VARIABLE.fullmatch(name) is not None


@lru_cache(maxsize=4096)
def spell_name(name: str) -> str:
    """Write a name as the language does, in backticks if it needs them."""
    if name not in RESERVED and _PLAIN_NAME.fullmatch(name):
        return name
    return quote(name, "`")


def spell_value(value: Value | bool) -> str:
    """Write a value as the language does, in quotes if it needs them."""
    if isinstance(value, str):
        return value if spell_name(value) == value else quote(value, '"')
    return value_text(value)


def value_text(value: Value | bool) -> str:
    """Write a value as a table shows it, without quotes."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return value.isoformat() if isinstance(value, date) else str(value)


def quote(text: str, mark: str = '"') -> str:
    """Put text between two marks, with escapes."""
    return mark + printable(text.replace("\\", "\\\\").replace(mark, "\\" + mark)) + mark
