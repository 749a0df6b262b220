"""Connected components, which part a problem into independent ones, and those of a digraph."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence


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


def strong_components(
    nodes: Iterable[int], successors: Sequence[Sequence[int]]
) -> Iterator[list[int]]:
    """Yield the strongly connected components, each after all that it leads to (Tarjan).

    A node is an index of `successors`.
    """
    done = len(successors) + 1
    lowest = [0] * len(successors)  # the lowest place on the stack that a node reaches, from 1
    stack: list[int] = []
    for root in nodes:
        if lowest[root]:
            continue
        stack.append(root)
        lowest[root] = 1
        path = [(root, 1, iter(successors[root]))]
        while path:
            node, place, waiting = path[-1]
            for other in waiting:
                reached = lowest[other]
                if not reached:
                    stack.append(other)
                    lowest[other] = len(stack)
                    path.append((other, len(stack), iter(successors[other])))
                    break
                if reached < lowest[node]:
                    lowest[node] = reached
            else:
                path.pop()
                if lowest[node] == place:
                    component = stack[place - 1 :]
                    del stack[place - 1 :]
                    for member in component:
                        lowest[member] = done
                    yield component
                elif lowest[node] < lowest[parent := path[-1][0]]:
                    lowest[parent] = lowest[node]
