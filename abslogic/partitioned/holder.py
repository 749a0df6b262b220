"""What a process keeps of some shards.

All of it is worked out from recipes, so any of it can be dropped to stay within the budget, and a
holder that is lost can be replaced by an empty one.
"""

from __future__ import annotations

import io
import pickle
import threading
from collections import Counter, deque
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from typing import Any, NamedTuple

import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.partitioned.spill import Spill
from abslogic.table.bits import Array
from abslogic.table.cache import Cache

_MOST_THREADS = 8  # each has a shard's columns in hand, beside the budget
CLOCK, SITE = "clock", "site"  # what a recipe can name beside other recipes' values


class Life(Enum):
    """How a recipe's value is kept."""

    CACHED = "while there is room"
    KEPT = "for as long as its recipe"
    SPILLED = "likewise, but on disk"
    SHARED = "likewise, and once for all shards"


class Recipe(NamedTuple):
    """A pickled call, which `needs` the values of some earlier recipes."""

    call: bytes
    needs: tuple[Any, ...]
    life: Life


class Order(NamedTuple):
    """A task for some shards, each with arguments of its own.

    It brings the holder's recipes up to date from turn `after`, or from nothing if that is None.
    """

    task: Recipe
    own: Mapping[int, tuple[Any, ...]]
    merge: Callable[[Any, Any], Any] | None
    turn: int
    after: int | None
    recipes: Mapping[Hashable, Recipe]
    dropped: set[Hashable]


class Delivery(NamedTuple):
    """Results by shard, or merged under one of them; and errors by shard."""

    results: dict[int, Any]
    errors: dict[int, Error]


class Holder:
    def __init__(self, budget: int, threads: int, deadline: Deadline | None = None) -> None:
        self.budget, self.threads, self.deadline = (
            budget,
            min(threads, _MOST_THREADS),
            deadline or Deadline(),
        )
        self.bit_columns: Cache[Any] = Cache(budget // 2)
        self.bulk: Cache[Any] = Cache(budget // 2)  # apart, since one scan would flush the bits
        self.recipes: dict[Hashable, Recipe] = {}
        self.held: dict[Hashable, dict[int | None, Any]] = {}
        self._turn: int | None = None
        self._backwards = False
        self.busy = threading.Lock()  # on a worker, an abandoned order may still be running

    def __reduce__(self) -> tuple[Any, ...]:
        return Holder, (self.budget, self.threads)

    def fill(self, order: Order) -> Delivery | None:
        """None says that it lacks the earlier recipes."""
        if order.after not in (None, self._turn):
            return None
        self._turn = None
        for key in self.recipes.keys() - order.recipes if order.after is None else order.dropped:
            del self.recipes[key], self.held[key]
        self.held |= {key: {} for key in order.recipes.keys() - self.recipes}
        self.recipes |= order.recipes
        self._turn = order.turn
        # Each pass goes the other way, and so begins with what the last one left in the cache.
        self._backwards = not self._backwards
        return self._worked(order, deque(sorted(order.own, reverse=self._backwards)))

    def _worked(self, order: Order, queue: deque[int]) -> Delivery:
        delivery, merging = Delivery({}, {}), threading.Lock()

        def work() -> None:
            for index in iter(lambda: _next(queue), None):
                try:
                    self.deadline.check()
                    result = Site(self, index).run(order.task, order.own[index])
                    with merging:
                        if order.merge and delivery.results:
                            result = order.merge(delivery.results.popitem()[1], result)
                        delivery.results[index] = result
                except Error as error:
                    delivery.errors[index] = error.with_traceback(None)

        with ThreadPoolExecutor(self.threads) as pool:
            helpers = [pool.submit(work) for _ in range(min(self.threads, len(queue)) - 1)]
            try:
                work()
            finally:
                queue.clear()
            for helper in helpers:
                helper.result()
        return delivery


def _next(queue: deque[int]) -> int | None:
    try:
        return queue.popleft()
    except IndexError:
        return None


class Site(NamedTuple):
    """One shard's view of its holder."""

    holder: Holder
    shard: int

    def run(self, task: Recipe, more: tuple[Any, ...] = ()) -> Any:
        return self._call(task, self._values(task.needs), more)

    def value(self, key: Hashable) -> Any:
        return self._values((key,))[key]

    def _values(self, keys: tuple[Any, ...]) -> dict[Any, Any]:
        """With no recursion, and each step let go once it is used, since chains can be long."""
        recipes, found, missing = self.holder.recipes, {}, set()
        uses, stack = Counter(keys), list(keys)
        while stack:
            key = stack.pop()
            if key in found or key in missing:
                continue
            if (value := self._held(key)) is not None:
                found[key] = value
            else:
                missing.add(key)
                uses.update(recipes[key].needs)
                stack += recipes[key].needs
        for key in sorted(missing):  # a recipe is numbered after those that it needs
            found[key] = self._keep(key, self._call(recipes[key], found))
            for other in recipes[key].needs:
                uses[other] -= 1
                if not uses[other]:
                    del found[other]
        return found

    def _call(self, recipe: Recipe, values: Mapping[Any, Any], more: tuple[Any, ...] = ()) -> Any:
        reader = _Reader(io.BytesIO(recipe.call))
        reader.values, reader.site = values, self
        work, arguments = reader.load()
        return work(*arguments, *more)

    def _held(self, key: Hashable) -> Any:
        life = self.holder.recipes[key].life
        if life is Life.CACHED:
            return self.holder.bulk.get((key, self.shard))
        held = self.holder.held[key].get(None if life is Life.SHARED else self.shard)
        return held.array() if isinstance(held, _Spilled) else held

    def _keep(self, key: Hashable, value: Any) -> Any:
        life, held = self.holder.recipes[key].life, self.holder.held[key]
        if life is Life.CACHED:
            return self.holder.bulk.keep((key, self.shard), value)
        if life is Life.SPILLED:
            return held.setdefault(self.shard, _Spilled(value)).array()
        return held.setdefault(None if life is Life.SHARED else self.shard, value)


class _Reader(pickle.Unpickler):
    """For recipes, which this program wrote itself."""

    values: Mapping[Any, Any]
    site: Site

    def persistent_load(self, key: Any) -> Any:
        return (
            self.site
            if key == SITE
            else self.site.holder.deadline
            if key == CLOCK
            else self.values[key]
        )


class _Spilled:
    def __init__(self, array: Array) -> None:
        self._shape, self._spill = array.shape, Spill()
        self._spill.put("", pa.array(array.ravel()))

    def array(self) -> Array:
        return self._spill.get("").to_numpy().reshape(self._shape)  # type: ignore[no-any-return]
