"""The time limit of a statement."""

from __future__ import annotations

import math
import threading
from time import monotonic

from abslogic.errors import Error, OutOfTime


class Deadline:
    """A time limit. `with deadline:` starts it, and long loops call `check`.

    A block inside another runs on the outer one's time. Each block holds `lock`: an answer that is
    worked out later gets only the deadline, and two threads on one solver crash the process.
    """

    __slots__ = ("_end", "_entered", "_lock", "limit")

    def __init__(self, limit: float | None = None, lock: threading.RLock | None = None) -> None:
        if limit is not None and not (isinstance(limit, int | float) and limit > 0):
            raise Error(f"the time limit must be a positive number of seconds, not {limit!r}")
        self.limit = limit
        self._end = math.inf
        self._entered = 0
        self._lock = lock or threading.RLock()

    def __enter__(self) -> Deadline:
        self._lock.acquire()
        if self.limit is not None:
            if not self._entered:
                self._end = monotonic() + self.limit
            self._entered += 1
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._entered:
            self._entered -= 1
        self._lock.release()

    @property
    def remaining(self) -> float:
        return self._end - monotonic()

    def check(self) -> None:
        if self._entered and monotonic() > self._end:
            raise OutOfTime(f"ran out of time after {self.limit:g} s, with no answer")
