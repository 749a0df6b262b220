"""Connected components, which part a problem into independent ones."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence


def components[Item: Hashable](links: Iterable[Sequence[Item]]) -> dict[Item, Item]:
    """Map each item to a representative of its connected component (union by size)."""
    members: dict[Item, list[Item]] = {}
    for linked in links:
        whole: list[Item] = []
        for item in linked:
            part = members.get(item) or members.setdefault(item, [item])
            if part is not whole:
                if len(part) > len(whole):
                    whole, part = part, whole
                whole += part
                for moved in part:
                    members[moved] = whole
    return {item: whole[0] for item, whole in members.items()}
