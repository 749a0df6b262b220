"""Columns, or their schemas, that are read on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any


class LazyColumns[Item](Mapping[str, Item]):
    """A mapping whose items are read when they are asked for. Those `at_hand` need no reading."""

    def __init__(
        self, names: Mapping[str, Any], read: Callable[[str], Item], at_hand: Mapping[str, Item]
    ) -> None:
        self._names, self._read, self.at_hand = names, read, at_hand

    def __getitem__(self, name: str) -> Item:
        if name not in self._names:
            raise KeyError(name)
        return self.at_hand[name] if name in self.at_hand else self._read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
