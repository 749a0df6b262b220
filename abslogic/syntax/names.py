"""Names for symbols that cross from one language into another."""

from __future__ import annotations

from collections.abc import Hashable


class Names:
    """Keeps different symbols apart, though they would be spelt alike."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def of(self, symbol: Hashable, wanted: str, otherwise: str | None = None) -> str:
        """Name a symbol. The first to ask for a name gets it, and later ones `otherwise` or a `_`."""
        if symbol not in self._given:
            name = otherwise if otherwise and wanted in self._taken else wanted
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._given[symbol] = name
        return self._given[symbol]
