"""The time limit of a statement."""

from __future__ import annotations

import math
import threading
from time import monotonic

from abslogic.errors import Error, OutOfTime


class Clock:
    """One per engine. Work runs inside `with clock:`, and long loops call `check`.

    It also admits one thread at a time, since two threads on one solver crash the process.
    """

    __slots__ = ("_deadline", "_entered", "limit", "lock")

    def __init__(self, limit: float | None = None) -> None:
        if limit is not None and not (isinstance(limit, int | float) and limit > 0):
            raise Error(f"the time limit must be a positive number of seconds, not {limit!r}")
        self.limit = limit
        self._deadline = math.inf
        self._entered = 0
        self.lock = threading.RLock()

    def __enter__(self) -> Clock:
        self.lock.acquire()
        if self.limit is not None:
            if not self._entered:
                self._deadline = monotonic() + self.limit
            self._entered += 1
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._entered:
            self._entered -= 1
        self.lock.release()

    @property
    def remaining(self) -> float:
        return self._deadline - monotonic()

    def check(self) -> None:
        if self._entered and monotonic() > self._deadline:
            raise OutOfTime(f"ran out of time after {self.limit:g} s, with no answer")
