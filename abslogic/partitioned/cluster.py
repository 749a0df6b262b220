"""Dask as the executor. It places the futures, frees them, and computes lost ones again.

A future holds every n-th part of a table, where n is the number of threads that the cluster had at
`load`. A future for each part would cost the scheduler more than a query costs the workers.
"""

from __future__ import annotations

import asyncio
import os
import pickle
import time
import warnings
import weakref
from collections import ChainMap
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, get_worker

from abslogic.deadline import Deadline
from abslogic.errors import Error, OutOfTime, PeerError
from abslogic.io.readers import BUDGET
from abslogic.partitioned.executor import Caches, Executor, Input, Results, Task, raise_first_error

WAIT_SECONDS = 10.0  # for the scheduler, and for a first worker
_POLL_SECONDS = 0.2


class Cluster(Executor):
    """Runs tasks on Dask's workers. Each has the budget `memory`, or else half of its limit."""

    def __init__(self, deadline: Deadline, memory: int | None, client: Any) -> None:
        super().__init__(deadline, memory)
        self.task_deadline = _UntilCancelled()
        self._process = os.getpid()
        if isinstance(client, str):
            client = _connect(client)
            weakref.finalize(self, _close, client, self._process)
        elif not isinstance(client, Client):
            raise Error(
                f"a client is a distributed.Client or a scheduler's address, not {client!r}"
            )
        self._client = client

    def workers(self) -> dict[str, int]:
        until = time.monotonic() + WAIT_SECONDS
        with self.deadline, self._peer_errors():
            while not (workers := self._ask_for_workers()):
                self.deadline.check()
                if time.monotonic() > until:
                    hint = "start one with: dask worker ADDRESS"
                    raise PeerError("the cluster has no workers", hint=hint)
                time.sleep(_POLL_SECONDS)
        budgets = [_budget(self.memory, worker["memory_limit"]) for worker in workers.values()]
        self.budget = min(self.budget, *budgets)
        return {address: worker["nthreads"] for address, worker in workers.items()}

    def store(self, task: Task, inputs: dict[Input, Any]) -> Any:
        with (
            self._peer_errors(),
            _cancelled_on_failure(self._submit(_run, task, inputs)) as futures,
        ):
            self._gather(self._map(_pickled_errors, futures))
            return futures

    def collect(self, task: Task, inputs: dict[Input, Any]) -> Results:
        with self._peer_errors():
            return self._gather(self._submit(_pickled_results, task, inputs))

    def _submit(self, run: Callable[..., Any], task: Task, inputs: dict[Input, Any]) -> list[Any]:
        """Submit the task once for each group of parts, with that group's futures as its inputs."""
        groups = max(map(len, inputs.values()), default=0) or sum(self.workers().values())
        messages, futures = [], []
        for group in sorted({part % groups for part in task.parts}):
            parts = {part: more for part, more in task.parts.items() if part % groups == group}
            # As bytes, or Dask would search every formula for futures and the scheduler load it.
            message = task._replace(parts=parts), list(inputs), self.caches.engine, self.memory
            messages.append(pickle.dumps(message))
            futures.append([f if key.all_parts else [f[group]] for key, f in inputs.items()])
        return self._map(run, messages, futures)

    def _map(self, run: Callable[..., Any], *arguments: list[Any]) -> list[Any]:
        # Under a name of their own: Dask places a large family of tasks with no regard to inputs.
        name = f"abslogic-{uuid4().hex}"
        keys = [(name, index) for index in range(len(arguments[0]))]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a column's values, once
            return list(self._client.map(run, *arguments, key=keys))

    def _gather(self, futures: list[Any]) -> Results:
        """Wait for results while watching the deadline and the cluster, as `gather` would not."""
        gathering = self._client.gather(futures, asynchronous=True)
        pending = asyncio.run_coroutine_threadsafe(gathering, self._client.loop.asyncio_loop)
        with _cancelled_on_failure(futures):
            while not wait([pending], _POLL_SECONDS).done:
                self.deadline.check()
                self.workers()
            self.deadline.check()
            return raise_first_error(dict(ChainMap(*map(pickle.loads, pending.result()))))

    def _ask_for_workers(self) -> Any:
        """Ask the scheduler, with a timeout. The client's own methods would wait for ever."""
        client, patience = self._client, 3 * WAIT_SECONDS
        seconds = min(patience, max(self.deadline.remaining, 0) + _POLL_SECONDS)
        try:
            reply = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=seconds)
        except TimeoutError:
            self.deadline.check()
            raise PeerError(f"the scheduler gave no sign of life for {patience:g} s") from None
        return reply["workers"]

    @contextmanager
    def _peer_errors(self) -> Iterator[None]:
        """Turn whatever goes wrong with the cluster into a `PeerError`."""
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
        except KilledWorker:
            hint = "they may need more memory"
            raise PeerError("workers keep dying on this step", hint=hint) from None
        except Exception as error:  # Dask has many, and passes on those of its workers
            cause = f"{type(error).__name__}: {str(error).splitlines()[0] if str(error) else ''}"
            hint = "the scheduler and its workers must be up, and have this version of abslogic"
            raise PeerError(f"the cluster failed with {cause}", hint=hint) from error


@contextmanager
def _cancelled_on_failure(futures: list[Any]) -> Iterator[list[Any]]:
    try:
        yield futures
    except BaseException:
        for future in futures:
            future.release()  # Dask cancels a task that nobody wants
        raise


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


def _budget(stated: int | None, limit: int | None) -> int:
    return stated or (limit // 2 if limit else BUDGET)


class _UntilCancelled(Deadline):
    """A worker's deadline: the client cancels its tasks at the time limit, and on Ctrl-C."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _UntilCancelled, ()

    def check(self) -> None:
        with suppress(ValueError, KeyError):  # in a thread that is not Dask's
            worker = get_worker()
            if worker.state.tasks[worker.get_current_task()].state == "cancelled":
                raise OutOfTime("the statement was stopped")


def _run(message: bytes, stored: list[list[Results]]) -> Results:
    """Run a task on a worker."""
    task, keys, engine, memory = pickle.loads(message)
    caches = Caches.of(engine, _budget(memory, get_worker().memory_manager.memory_limit))
    inputs = {key: dict(ChainMap(*groups)) for key, groups in zip(keys, stored)}
    return task.run(task.parts, inputs, caches, _UntilCancelled())  # type: ignore[no-any-return]


def _pickled_results(message: bytes, stored: list[list[Results]]) -> bytes:
    return pickle.dumps(_run(message, stored))


def _pickled_errors(results: Results) -> bytes:
    return pickle.dumps(
        {part: error for part, error in results.items() if isinstance(error, Error)}
    )
