"""Arrays put aside on disk."""

from __future__ import annotations

import os
import weakref
from collections.abc import Hashable
from contextlib import suppress
from tempfile import gettempdir, mkstemp
from typing import Any, ClassVar

import pyarrow as pa

from abslogic.errors import DataError


class Spill:
    """A private temporary file, which goes when this object does. Reading maps it, and copies nothing."""

    folder: ClassVar[str | None] = None  # for this process, if not the system's own

    def __init__(self) -> None:
        self._path = ""
        self._starts: dict[Hashable, int] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._starts

    def put(self, key: Hashable, array: Any) -> None:
        table = pa.table([array], [""])
        try:
            if not self._path:
                handle, self._path = mkstemp(prefix="abslogic-", dir=self.folder)
                os.close(handle)
                weakref.finalize(self, _remove, self._path)
            with open(self._path, "ab") as file:
                start = file.tell()
                with pa.ipc.new_stream(file, table.schema) as writer:
                    writer.write_table(table)
                self._starts[key] = start
        except OSError as error:
            hint = "free some space, or set TMPDIR to a larger disk"
            raise DataError(
                f"cannot write to {self.folder or gettempdir()}: {error}", hint=hint
            ) from None

    def get(self, key: Hashable) -> Any:
        with pa.memory_map(self._path) as file:
            file.seek(self._starts[key])
            return pa.ipc.open_stream(file).read_all().column(0)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)
