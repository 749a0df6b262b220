"""Where shards are worked on, and the recipes that are current there."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable, Hashable, Mapping
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from abslogic.deadline import Deadline
from abslogic.io.readers import BUDGET
from abslogic.partitioned.holder import CLOCK, SITE, Delivery, Holder, Life, Order, Recipe
from abslogic.rows.background import Background
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import PROCESSORS
from abslogic.table.table import Table

Own = Mapping[int, tuple[Any, ...]]
Merge = Callable[[Any, Any], Any] | None


class Here:
    """As an argument, this class stands for the `Site` of the shard."""


class Plan:
    """Stands for a value that each shard works out when it is needed."""

    def __init__(
        self,
        host: Host,
        life: Life,
        work: Callable[..., Any],
        *arguments: Any,
        label: Hashable = None,
    ) -> None:
        """Shards can also ask for it by its `label`."""
        recipe, self._needs = host.recipe(life, work, arguments)
        self.key = next(host.numbers) if label is None else label
        self._recipes = host.recipes
        self._recipes[self.key] = recipe

    def __del__(self) -> None:
        if hasattr(self, "_recipes"):
            self._recipes.pop(self.key, None)


def constant(value: Any) -> Any:
    return value


class Link:
    """What one holder has been told."""

    def __init__(self) -> None:
        self._told: set[Hashable] = set()
        self._turn, self._is_sure = 0, False

    def order(self, task: Recipe, own: Own, merge: Merge, recipes: dict[Hashable, Recipe]) -> Order:
        told, after = (self._told, self._turn) if self._is_sure else (set(), None)
        self._is_sure, self._turn, self._told = False, self._turn + 1, set(recipes)
        news = {key: recipes[key] for key in self._told - told}
        return Order(task, own, merge, self._turn, after, news, told - self._told)

    def confirm(self) -> None:
        self._is_sure = True


class Host:
    """This process, with one holder. `memory` is the budget in bytes, if one was stated."""

    is_remote = False  # whether shards may be read on other machines

    def __init__(self, deadline: Deadline, memory: int | None) -> None:
        self.deadline, self.memory, self.budget = deadline, memory, memory or BUDGET
        self.recipes: dict[Hashable, Recipe] = {}
        self.numbers = count()
        self._stand_ins: WeakKeyDictionary[Any, Plan] = WeakKeyDictionary()
        self._holder, self._link = Holder(self.budget, PROCESSORS, deadline), Link()

    def workers(self) -> dict[str, int]:
        """The other processes, each with its threads."""
        return {}

    def run(
        self, work: Callable[..., Any], arguments: tuple[Any, ...], own: Own, merge: Merge
    ) -> list[Any]:
        """The results in the order of the shards, or with `merge` a few that are still to merge."""
        with self.deadline:
            task, _alive = self.recipe(Life.CACHED, work, arguments)
            deliveries = self._deliveries(task, own, merge)
        errors = {index: error for part in deliveries for index, error in part.errors.items()}
        if errors:
            raise errors[min(errors)]
        results = {index: result for part in deliveries for index, result in part.results.items()}
        return [results[index] for index in sorted(results)]

    def _deliveries(self, task: Recipe, own: Own, merge: Merge) -> list[Delivery]:
        delivery = self._holder.fill(self._link.order(task, own, merge, self.recipes.copy()))
        assert delivery is not None
        self._link.confirm()
        return [delivery]

    def recipe(
        self, life: Life, work: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> tuple[Recipe, list[Plan]]:
        """The call with its sharded arguments replaced by keys, and the plans that those are."""
        written = io.BytesIO()
        writer = _Writer(written, pickle.HIGHEST_PROTOCOL)
        writer.host, writer.needs = self, {}
        writer.dump((work, arguments))
        return Recipe(written.getvalue(), tuple(writer.needs), life), list(writer.needs.values())

    def stand_in(self, thing: Table | Evaluator | Background) -> Plan:
        if isinstance(thing, Table):
            return thing.plan  # type: ignore[attr-defined, no-any-return]
        if thing not in self._stand_ins:
            self._stand_ins[thing] = (
                Plan(self, Life.KEPT, Evaluator, thing.table, thing.background, thing.hidden)
                if isinstance(thing, Evaluator)
                else Plan(self, Life.SHARED, _background, vars(thing))
            )
        return self._stand_ins[thing]


def _background(fields: dict[str, Any]) -> Background:
    background = Background.__new__(Background)
    vars(background).update(fields)
    return background


class _Writer(pickle.Pickler):
    host: Host
    needs: dict[Hashable, Plan]

    def persistent_id(self, thing: Any) -> Hashable:
        if not isinstance(thing, _REPLACED):
            return SITE if thing is Here else None
        if isinstance(thing, Deadline):
            return CLOCK
        plan = thing if isinstance(thing, Plan) else self.host.stand_in(thing)
        self.needs[plan.key] = plan
        return plan.key


_REPLACED = Plan, Table, Evaluator, Background, Deadline
