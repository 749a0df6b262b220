"""An ordered collection whose past states can still be read."""

from __future__ import annotations


class Version[Entry]:
    """A state of a ledger, with the change that ended it. It points only to later states, so a
    past that nobody holds is freed.
    """

    __slots__ = ("before", "key", "later")

    def __init__(self) -> None:
        self.later: Version[Entry] | None = None
        self.key = 0
        self.before: Entry | None = None


class Ledger[Entry]:
    """Entries under serial numbers. Taking `version` is free, which makes answers and undo cheap."""

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.version: Version[Entry] = Version()
        self._issued = 0

    def issue(self) -> int:
        """Give a new serial number."""
        self._issued += 1
        return self._issued

    def put(self, key: int, entry: Entry | None) -> None:
        """Set an entry, or with None remove it."""
        past = self.version
        past.key, past.before = key, self.entries.get(key)
        past.later = self.version = Version()
        if entry is None:
            del self.entries[key]
        else:
            self.entries[key] = entry

    def changed_since(self, version: Version[Entry]) -> dict[int, Entry | None]:
        """The entries that differ from now, as they were then."""
        past: dict[int, Entry | None] = {}
        while version.later is not None:
            past.setdefault(version.key, version.before)
            version = version.later
        return {key: entry for key, entry in past.items() if entry is not self.entries.get(key)}

    def at(self, version: Version[Entry] | None = None) -> list[Entry]:
        """The entries of a version (by default the present one), in the order first given."""
        entries = self.entries | self.changed_since(version or self.version)
        return [entry for key in sorted(entries) if (entry := entries[key]) is not None]
