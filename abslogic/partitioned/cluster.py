"""A Dask cluster as the host. Each worker has a holder, and each shard stays with one worker."""

from __future__ import annotations

import math
import os
import pickle
import time
import warnings
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from distributed import Client, KilledWorker, get_worker

from abslogic.deadline import Deadline
from abslogic.errors import Error, PeerError
from abslogic.io.readers import BUDGET
from abslogic.partitioned.holder import Delivery, Holder, Recipe
from abslogic.partitioned.host import Host, Link, Merge, Own
from abslogic.partitioned.spill import Spill

WAIT_SECONDS = 10.0  # for the scheduler, and for a first worker
_POLL_SECONDS = 0.2
_ROLL_CALL_SECONDS = 5.0
_MOST_LOSSES = 4  # in one step; past that, the step itself must be what kills workers


@dataclass
class _Worker:
    threads: int
    holder: Any
    link: Link = field(default_factory=Link)


class Cluster(Host):
    """`memory` is each worker's budget. By default that is half of its limit."""

    is_remote = True

    def __init__(self, deadline: Deadline, memory: int | None, client: Any) -> None:
        super().__init__(deadline, memory)
        self._process = os.getpid()
        if isinstance(client, str):
            client = _connect(client)
            weakref.finalize(self, _close, client, self._process)
        elif not isinstance(client, Client):
            raise Error(
                f"a client is a distributed.Client or a scheduler's address, not {client!r}"
            )
        self._client = client
        self._workers: dict[str, _Worker] = {}
        self._owners: dict[int, str] = {}
        self._called = -math.inf

    def workers(self) -> dict[str, int]:
        with self.deadline, self._talking():
            self._call_the_roll()
        return {address: worker.threads for address, worker in self._workers.items()}

    def _call_the_roll(self) -> None:
        until = time.monotonic() + WAIT_SECONDS
        while not (present := self._present()):
            self.deadline.check()
            if time.monotonic() > until:
                raise PeerError(
                    "the cluster has no workers", hint="start one with: dask worker ADDRESS"
                )
            time.sleep(_POLL_SECONDS)
        self._workers = {a: worker for a, worker in self._workers.items() if a in present}
        for address in sorted(present.keys() - self._workers.keys()):
            limit, threads = present[address]["memory_limit"], present[address]["nthreads"]
            budget = self.memory or (limit // 2 if limit else BUDGET)
            self._workers[address] = _Worker(
                threads, self._submit(address, Holder, budget, threads)
            )
            self.budget = min(self.budget, budget)
        self._called = time.monotonic()

    def _present(self) -> Any:
        """The scheduler's list of workers. The client's own methods would wait for it for ever."""
        client, patience = self._client, 3 * WAIT_SECONDS
        seconds = min(patience, max(self.deadline.remaining, 0) + _POLL_SECONDS)
        try:
            told = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=seconds)
        except TimeoutError:
            self.deadline.check()
            raise PeerError(f"the scheduler gave no sign of life for {patience:g} s") from None
        return told["workers"]

    def _assigned(self, shards: Iterable[int]) -> dict[str, list[int]]:
        """A shard moves only if its worker is gone, or has more than its share."""
        shards, owners, loads = list(shards), self._owners, Counter[str]()
        threads = {address: worker.threads for address, worker in self._workers.items()}
        everything, homeless = sorted({*owners, *shards}), []
        share = len(everything) / sum(threads.values())
        for index in everything:
            if loads[owner := owners.get(index, "")] < share * threads.get(owner, 0):
                loads[owner] += 1
            else:
                homeless.append(index)
        for index in homeless:
            owners[index] = min(threads, key=lambda address: loads[address] / threads[address])
            loads[owners[index]] += 1
        groups: dict[str, list[int]] = {}
        for index in shards:
            groups.setdefault(owners[index], []).append(index)
        return groups

    def _deliveries(self, task: Recipe, own: Own, merge: Merge) -> list[Delivery]:
        pending, recipes, deliveries, setbacks = dict(own), self.recipes.copy(), [], 0
        with self._talking():
            while pending:
                if time.monotonic() > self._called + _ROLL_CALL_SECONDS:
                    self._call_the_roll()
                # Later than the limit here, so that the error is this engine's own.
                seconds = self.deadline.limit and max(self.deadline.remaining, 0) + 1
                asked = []
                for address, shards in self._assigned(pending).items():
                    worker = self._workers[address]
                    order = worker.link.order(task, {i: pending[i] for i in shards}, merge, recipes)
                    future = self._submit(
                        address, _fill, worker.holder, pickle.dumps(order), seconds
                    )
                    asked.append((address, worker.link, shards, future))
                for address, link, shards, future in asked:
                    if (delivery := self._awaited(address, future)) is not None:
                        link.confirm()
                        deliveries.append(delivery)
                        for index in shards:
                            del pending[index]
                if (setbacks := setbacks + bool(pending)) > _MOST_LOSSES:
                    raise PeerError(
                        "workers keep dying on this step", hint="they may need more memory"
                    )
        return deliveries

    def _submit(self, address: str, work: Any, *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a column's values, once
            return self._client.submit(work, *arguments, workers=[address], pure=False)

    def _awaited(self, address: str, future: Any) -> Delivery | None:
        """None if the worker is lost, or has lost its recipes."""
        while address in self._workers:
            try:
                delivery: Delivery | None = pickle.loads(future.result(_POLL_SECONDS))
                self.deadline.check()
                return delivery
            except TimeoutError:
                self.deadline.check()
            except (KilledWorker, CancelledError):
                del self._workers[address]
            self._call_the_roll()
        return None

    @contextmanager
    def _talking(self) -> Iterator[None]:
        if os.getpid() != self._process:
            raise PeerError(
                "a forked process cannot use its parent's connection to the cluster",
                hint="make a new Engine in the child",
            )
        try:
            if self._client.status != "running":
                raise OSError("its client is closed")
            yield
        except Error:
            raise
        except Exception as error:  # Dask has many, and passes on those of its workers
            cause = f"{type(error).__name__}: {str(error).splitlines()[0] if str(error) else ''}"
            hint = "the scheduler and its workers must be up, and have this version of abslogic"
            raise PeerError(f"the cluster failed with {cause}", hint=hint) from error


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        hint = "start one with: dask scheduler"
        raise PeerError(f"cannot reach a scheduler at {address}: {error}", hint=hint) from None


def _close(client: Any, owner: int) -> None:
    if os.getpid() == owner:  # a forked child shares the connection
        with suppress(OSError, CancelledError):
            client.close(timeout=1)


def _fill(holder: Holder, order: bytes, seconds: float | None) -> bytes:
    """On a worker. As bytes, since Dask would search through anything else for its own objects."""
    Spill.folder = get_worker().local_directory  # which Dask clears, also after a kill
    with holder.busy:
        holder.deadline.limit = seconds
        with holder.deadline:
            return pickle.dumps(holder.fill(pickle.loads(order)))
