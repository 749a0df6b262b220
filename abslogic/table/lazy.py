"""Columns that are read on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from abslogic.table.columns import Column


class LazyColumns(Mapping[str, Column]):
    """Columns that are read when they are asked for. `at_hand` are those that need no reading."""

    def __init__(
        self, names: Mapping[str, Any], read: Callable[[str], Column], at_hand: Mapping[str, Column]
    ) -> None:
        self._names, self._read, self.at_hand = names, read, at_hand

    def __getitem__(self, name: str) -> Column:
        if name not in self._names:
            raise KeyError(name)
        return self.at_hand[name] if name in self.at_hand else self._read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def at_hand(columns: Mapping[str, Column]) -> Mapping[str, Column]:
    """The columns that cost nothing to look at."""
    return columns.at_hand if isinstance(columns, LazyColumns) else columns
