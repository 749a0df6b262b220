"""Arrays put aside on disk."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from multiprocessing.util import Finalize
from tempfile import gettempdir, mkstemp
from typing import Any

import pyarrow as pa

from abslogic.errors import DataError


class Spill:
    """A private temporary file, which goes when this object does. Reading maps it, and copies nothing.

    Only the process that made a file writes to it or removes it. A forked child reads what its
    parent put aside before the fork, and has a file of its own for the rest.
    """

    def __init__(self) -> None:
        self._paths: dict[int, str] = {}  # by process
        self._places: dict[Hashable, tuple[str, int]] = {}  # each array's file and offset
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Start empty in another process, where `fetch` makes the arrays again."""
        return Spill, ()

    def fetch(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Read an array, which is made and written the first time."""
        with self._lock:
            if key not in self._places:
                self.put(key, make())
        return self.get(key)

    def put(self, key: Hashable, array: Any) -> None:
        table = pa.table([array], [""])
        try:
            path = self._file()
            # Appending would make a removed file anew, with other arrays at the old offsets.
            with open(path, "r+b") as file:
                start = file.seek(0, os.SEEK_END)
                with pa.ipc.new_stream(file, table.schema) as writer:
                    writer.write_table(table)
            self._places[key] = path, start
        except OSError as error:
            hint = "free some space, or set TMPDIR to a larger disk"
            raise DataError(f"cannot write to {_folder()}: {error}", hint=hint) from None

    def get(self, key: Hashable) -> Any:
        path, start = self._places[key]
        try:
            with pa.memory_map(path) as file:
                file.seek(start)
                return pa.ipc.open_stream(file).read_all().column(0)
        except (OSError, pa.ArrowInvalid) as error:
            raise DataError(
                f"a temporary file of this table has changed or is gone: {error}",
                hint="load the table again; such files go when the process that made them drops it",
            ) from None

    def _file(self) -> str:
        process = os.getpid()
        if process not in self._paths:
            handle, path = mkstemp(prefix="abslogic-", dir=_folder())
            os.close(handle)
            # Unlike weakref.finalize, this does nothing in a forked child.
            Finalize(self, _remove, (path,), exitpriority=0)
            self._paths[process] = path
        return self._paths[process]


def _folder() -> str:
    """Choose a worker's own folder, which Dask clears even after a kill, or else the system's."""
    with suppress(KeyError, ValueError):
        return str(sys.modules["distributed"].get_worker().local_directory)
    return gettempdir()


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)
