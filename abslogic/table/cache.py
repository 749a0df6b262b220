"""Values kept under a memory budget."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, overload

TABLE_BYTES = 256 * 2**20  # for the bit columns of a table that is in memory
_ENTRY_BYTES = 1024  # a key, its formula and an array header


class Cache[Kept]:
    """Holds things that have `nbytes`. When the budget is spent, the least lately used go."""

    def __init__(self, budget: int | None = None) -> None:
        self.budget = TABLE_BYTES if budget is None else budget
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._spent, self._lock = [0], threading.Lock()
        self._owner: object = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Start empty in another process."""
        return Cache, (self.budget,)

    def share(self) -> Cache[Kept]:
        """A cache with keys of its own, on the same budget."""
        other: Cache[Kept] = Cache()
        vars(other).update(vars(self), _owner=object())
        return other

    @overload
    def get(self, key: Hashable) -> Kept | None: ...
    @overload
    def get(self, key: Hashable, default: Kept) -> Kept: ...
    def get(self, key: Hashable, default: Any = None) -> Any:
        key = self._owner, key
        try:
            self._entries.move_to_end(key)
            return self._entries[key]
        except KeyError:
            return default

    def keep(self, key: Hashable, value: Kept) -> Kept:
        key, entries = (self._owner, key), self._entries
        with self._lock:
            if key not in entries:
                self._spent[0] += _size(value)
                while entries and self._spent[0] > self.budget:
                    self._spent[0] -= _size(entries.popitem(last=False)[1])
                entries[key] = value
        return value

    def pop(self, key: Hashable) -> Kept | None:
        with self._lock:
            value: Kept | None = self._entries.pop((self._owner, key), None)
            self._spent[0] -= 0 if value is None else _size(value)
        return value

    def fetch(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        value = self.get(key)
        return self.keep(key, make()) if value is None else value


def _size(value: Any) -> int:
    if isinstance(value, tuple | list | dict):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return _ENTRY_BYTES + (0 if isinstance(value, int) else value.nbytes)
