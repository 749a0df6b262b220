"""A task on the parts of a table, and the thread pool that runs it where there is no cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from uuid import uuid4
from weakref import WeakValueDictionary

from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.io.readers import BUDGET
from abslogic.table.bits import PROCESSORS
from abslogic.table.cache import Cache

_MOST_THREADS = 8  # each has a part's columns in hand, beside the budget
_caches_by_engine: WeakValueDictionary[str, Caches] = WeakValueDictionary()

Results = dict[int, Any]  # by the index of the part; a part that failed has its `Error`


class Caches:
    """What one process keeps for one engine. Whatever is evicted can be computed again."""

    def __init__(self, engine: str, budget: int) -> None:
        self.engine, self.budget = engine, budget
        self.bit_columns: Cache[Any] = Cache(budget // 2)
        self.cells: Cache[Any] = Cache(budget // 2)  # apart, since one scan would evict the bits

    @staticmethod
    def of(engine: str, budget: int) -> Caches:
        """Return the engine's caches in this process, which last while any part uses them."""
        return _caches_by_engine.setdefault(engine, Caches(engine, budget))

    def __reduce__(self) -> tuple[Any, ...]:
        return Caches.of, (self.engine, self.budget)


class Input(NamedTuple):
    """An argument that an earlier task stored: the part's own value, or those of `all_parts`."""

    key: int
    all_parts: bool = False


class Call(NamedTuple):
    """A call whose arguments may be calls, inputs or the class `Caches`. A `key` caches its result."""

    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    key: int | None = None


class Task(NamedTuple):
    """A call for some `parts`, each with further arguments of its own."""

    call: Call
    parts: Mapping[int, tuple[Any, ...]]
    merge: Callable[[Any, Any], Any] | None = None

    def run(
        self, parts: Iterable[int], inputs: dict[Input, Results], caches: Caches, deadline: Deadline
    ) -> Results:
        """Run on these parts in turn. With `merge`, one of them has the result of all."""
        results: Results = {}
        errors: Results = {}
        for part in parts:
            try:
                deadline.check()
                arguments = [_evaluate(node, part, inputs, caches) for node in self.call.arguments]
                result = self.call.work(*arguments, *self.parts[part])
                if self.merge and results:
                    result = self.merge(results.popitem()[1], result)
                results[part] = result
            except Error as error:
                errors[part] = error.with_traceback(None)
        return results | errors


def _evaluate(node: Any, part: int, inputs: dict[Input, Results], caches: Caches) -> Any:
    """Return the value that an argument has in one part."""
    if isinstance(node, Input):
        return inputs[node] if node.all_parts else inputs[node][part]
    if not isinstance(node, Call):
        return caches if node is Caches else node

    def compute() -> Any:
        return node.work(*[_evaluate(inner, part, inputs, caches) for inner in node.arguments])

    return compute() if node.key is None else caches.cells.fetch((node.key, part), compute)


def raise_first_error(results: Results) -> Results:
    """Raise the error that reading the rows in order would meet first, or return the results."""
    if failed := [part for part, result in results.items() if isinstance(result, Error)]:
        raise results[min(failed)]
    return results


class Executor:
    """Runs tasks on threads of this process. `Cluster` overrides its three methods to use Dask."""

    def __init__(self, deadline: Deadline, memory: int | None) -> None:
        """`memory` is the budget in bytes, if one was stated."""
        self.deadline, self.memory, self.budget = deadline, memory, memory or BUDGET
        self.task_deadline = deadline  # the one that code in a part checks
        self.caches = Caches(uuid4().hex, self.budget)

    def workers(self) -> dict[str, int]:
        """Return the address of each worker process, with its number of threads."""
        return {}

    def store(self, task: Task, inputs: dict[Input, Any]) -> Any:
        """Run the task, and leave the results with the parts. Return them as a later task's input."""
        return self.collect(task, inputs)

    def collect(self, task: Task, inputs: dict[Input, Any]) -> Results:
        """Run the task, and return the results."""
        threads = min(PROCESSORS, _MOST_THREADS, len(task.parts))
        waiting = iter(list(task.parts))  # each thread takes the next part from it
        arguments = waiting, inputs, self.caches, self.deadline
        with ThreadPoolExecutor(threads) as pool:  # a pool that lasted would not survive a fork
            others = [pool.submit(task.run, *arguments) for _ in range(threads - 1)]
            try:
                results = task.run(*arguments)
            finally:
                deque(waiting, maxlen=0)  # after Ctrl-C, no other part is begun
            for other in others:
                results |= other.result()
        return raise_first_error(results)
