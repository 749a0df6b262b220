"""Long work that stops at the time limit and on Ctrl-C.

A loop in Python looks at the deadline as it goes. One long call into a library cannot, so it runs in
another thread while the caller watches the deadline.
"""

from __future__ import annotations

import atexit
import ctypes
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from weakref import WeakSet

from abslogic.deadline import Deadline
from abslogic.table.bits import PROCESSORS

NO_LIMIT = Deadline()
_POLL_SECONDS = 0.05
_arrow_threads: WeakSet[Thread] = WeakSet()


def checked[Item](items: Iterable[Item], deadline: Deadline) -> Iterator[Item]:
    """The items, with a look at the deadline before each."""
    for item in items:
        deadline.check()
        yield item


def in_thread[Result](
    work: Callable[[], Result], deadline: Deadline, *, uses_arrow: bool = True
) -> Result:
    """`work()`. It must change nothing, since it runs on unheeded if the caller is stopped."""
    return in_threads(lambda _: work(), [None], deadline, uses_arrow=uses_arrow)[0]


def in_threads[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    deadline: Deadline,
    *,
    uses_arrow: bool = True,
) -> list[Result]:
    """`work` on each item, on all processors. Once the caller is stopped, no item is begun."""
    tasks = [(item, Future[Result]()) for item in items]
    waiting = deque(tasks)

    def serve() -> None:
        with suppress(IndexError):  # nothing is left
            while True:
                item, future = waiting.popleft()
                try:
                    future.set_result(work(item))
                except BaseException as error:
                    future.set_exception(error)

    try:
        # Not a ThreadPoolExecutor, whose threads would keep a stopped program from ending.
        for _ in tasks[:PROCESSORS]:
            thread = Thread(target=serve, daemon=True)
            if uses_arrow:
                _arrow_threads.add(thread)
            thread.start()
        results = []
        for _, future in checked(tasks, deadline):
            while not wait([future], _POLL_SECONDS).done:
                deadline.check()
            results.append(future.result())
        return results
    finally:
        waiting.clear()


@atexit.register
def _end_arrow_threads() -> None:
    """End work that was left behind, once its current call into Arrow returns.

    The process would crash if Arrow were unloaded in the middle of that call.
    """
    threads = [thread for thread in _arrow_threads if thread.is_alive()]
    for thread in threads:
        identity = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(SystemExit))
    for thread in threads:
        thread.join()
