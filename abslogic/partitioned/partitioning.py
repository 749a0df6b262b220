"""Map and reduce over the parts of one table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from abslogic.partitioned.executor import Call, Executor, Input, Task
from abslogic.table.bits import Array

Work = Callable[..., Any]
_keys = count()


class PerPart:
    """A value that each part has for itself. As an argument of a task, it gives the part's own.

    `inputs` are the stored results that its `expression` reads, and `calls` counts its cached calls.
    """

    def __init__(self, expression: Call | Input, inputs: dict[Input, Any], calls: int = 0) -> None:
        self.expression, self.inputs, self.calls = expression, inputs, calls

    def of_all_parts(self) -> PerPart:
        """Return this stored value as an argument that gives every part's, by index."""
        ((key, stored),) = self.inputs.items()
        key = key._replace(all_parts=True)
        return PerPart(key, {key: stored})


def deferred(work: Work, *arguments: Any, cached: bool = False) -> PerPart:
    """Describe a call that a part makes within any task that has it as an argument."""
    nested = [argument for argument in arguments if isinstance(argument, PerPart)]
    nodes = tuple(a.expression if isinstance(a, PerPart) else a for a in arguments)
    inputs = {key: stored for argument in nested for key, stored in argument.inputs.items()}
    calls = cached + sum(argument.calls for argument in nested)
    return PerPart(Call(work, nodes, next(_keys) if cached else None), inputs, calls)


class Partitioning:
    """How a table's rows are cut. `starts` has each part's first row, and then the number of rows.

    Every task depends on the stored `pieces`, so Dask runs it where the part's cells are.
    """

    def __init__(self, executor: Executor, sizes: Iterable[int], pieces: Any = None) -> None:
        self.executor, self.pieces = executor, pieces
        self.starts = np.cumsum([0, *sizes])
        self._all: dict[int, tuple[Any, ...]] = dict.fromkeys(range(len(self.starts) - 1), ())
        self._backwards = False

    def __len__(self) -> int:
        return len(self._all)

    def store(self, work: Work, *arguments: Any, each: Iterable[Any] | None = None) -> PerPart:
        """Run the work now, and keep the results with the parts. `each` has a last argument for each."""
        parts = self._all if each is None else dict(enumerate(zip(each)))
        with self.executor.deadline:
            stored = self.executor.store(*self._task(work, arguments, parts))
        key = Input(next(_keys))
        return PerPart(key, {key: stored})

    def map(self, work: Work, *arguments: Any) -> list[Any]:
        """Return what the work gives on each part, in order."""
        return self._collect(work, arguments, self._all)

    def map_reduce(self, merge: Work, work: Work, *arguments: Any) -> Any:
        """Return the results of `map`, merged in any order."""
        return reduce(merge, self._collect(work, arguments, self._all, merge))

    def map_at(self, rows: Array, work: Work, *arguments: Any, starts: Any = None) -> list[Any]:
        """Map over the parts that have some of the sorted rows, with those as a last argument."""
        starts = self.starts if starts is None else starts
        split = np.split(rows, rows.searchsorted(starts[1:-1]))
        parts = {part: (some - starts[part],) for part, some in enumerate(split) if len(some)}
        return self._collect(work, arguments, parts or {0: (rows,)})

    def look_up(self, rows: Array, work: Work, *arguments: Any, starts: Any = None) -> Array:
        """As `map_at`, for rows in any order and work that gives an array with a cell for each."""
        distinct, positions = np.unique(rows, return_inverse=True)
        cells: Array = np.concatenate(self.map_at(distinct, work, *arguments, starts=starts))
        return cells[positions]

    def _collect(
        self, work: Work, arguments: Any, parts: Mapping[int, Any], merge: Work | None = None
    ) -> list[Any]:
        # Each pass goes the other way, and so begins with what the last one left in the cache.
        self._backwards = not self._backwards
        parts = {part: parts[part] for part in sorted(parts, reverse=self._backwards)}
        with self.executor.deadline:
            results = self.executor.collect(*self._task(work, arguments, parts, merge))
        return [results[part] for part in sorted(results)]

    def _task(
        self, work: Work, arguments: Any, parts: Mapping[int, Any], merge: Work | None = None
    ) -> tuple[Task, dict[Input, Any]]:
        call = deferred(work, *arguments)
        assert isinstance(call.expression, Call)
        inputs = call.inputs | (self.pieces.inputs if self.pieces else {})
        return Task(call.expression, parts, merge), inputs
