"""Recursion that does not use Python's call stack.

A formula may nest as deeply as Python's whole recursion limit, which a library must not raise. So
code that descends into a formula uses one of these in place of calling itself:

- `fold`, where the result for a node depends only on the results for its parts;
- `trampoline`, where something is also passed down, such as a sign or the bound variables.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from typing import Any

from abslogic.formula.nodes import Formula

type Recursion[Result] = Generator[Any, Any, Result]


def fold[Result](
    formula: Formula,
    combine: Callable[[Formula, list[Result]], Result],
    shortcut: Callable[[Formula], Result | None],
    results: dict[Formula, Result] | None = None,
) -> Result:
    """Compute a result from the bottom up and from left to right, once for each distinct node.

    Args:
        formula: The root.
        combine: Gives a node's result from those of its parts.
        shortcut: Is asked first. It gives a node's result, or None to descend into the node.
        results: Those that are known already. The new ones are added to it.

    Example:
        >>> from abslogic import parse
        >>> leaves = lambda node: None if node.parts else 1
        >>> fold(parse("a & (b | ~a)"), lambda node, counts: sum(counts), leaves)
        3
    """
    results = {} if results is None else results
    ancestors, waiting = [], iter([formula])
    while True:
        for node in waiting:
            if node not in results:
                result = shortcut(node)
                if result is None:
                    ancestors.append((node, waiting))
                    waiting = iter(node.parts)
                    break
                results[node] = result
        else:
            if not ancestors:
                return results[formula]
            node, waiting = ancestors.pop()
            results[node] = combine(node, [results[part] for part in node.parts])


def trampoline[Result](call: Recursion[Result]) -> Result:
    """Run a recursive function that is written as a generator, with `yield` before each call.

    An exception ends the whole run, so the generators cannot catch those of their calls.

    Example:
        >>> def triangle(n):
        ...     return n + (yield triangle(n - 1)) if n else 0
        >>> trampoline(triangle(5000))
        12502500
    """
    calls = [call]
    result: Any = None
    while calls:
        try:
            calls.append(calls[-1].send(result))
            result = None
        except StopIteration as returned:
            calls.pop()
            result = returned.value
    return result  # type: ignore[no-any-return]


def gather[Result](calls: Iterable[Recursion[Result]]) -> Recursion[list[Result]]:
    """Make several calls under `trampoline`, as in `results = yield from gather(calls)`."""
    results = []
    for call in calls:
        results.append((yield call))
    return results
