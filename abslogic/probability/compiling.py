"""Compiling loops with numba, and keeping the machine code on disk where that is safe."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event

from abslogic.progress import compilations

_PACKAGE = Path(__file__).resolve().parent.parent


class _Watcher(event.Listener):  # type: ignore[misc]
    """Lets the spinner say why it waits."""

    def on_start(self, started: Any) -> None:
        compilations.append(started.data["dispatcher"].py_func.__name__)

    def on_end(self, ended: Any) -> None:
        compilations.pop()


event.register("numba:compile", _Watcher())


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, without the interpreter's lock, and cached if there is a folder for that.

    numba tries NUMBA_CACHE_DIR, the package's folder and the user's home. If it can write none of
    them, or others can write the one it finds, the function is compiled anew in each process.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        with suppress(RuntimeError, OSError):  # numba has no folder
            cached = njit(nogil=True, cache=True, **options)(function)
            # With NUMBA_DISABLE_JIT, numba gives the function back.
            if cached is function or _is_private(Path(cached.stats.cache_path).resolve()):
                return cached
        return njit(nogil=True, **options)(function)

    return compile_lazily


def _is_private(folder: Path) -> bool:
    """Whether only this user, and those who can change the package anyway, can put code there."""
    if not hasattr(os, "geteuid"):  # Windows, where the mode says nothing of other users
        return True
    package = _PACKAGE.stat()
    users, groups = {0, os.geteuid(), package.st_uid}, {os.getegid()}
    if package.st_mode & stat.S_IWGRP:
        groups.add(package.st_gid)
    for place in folder, *folder.parents:
        if _PACKAGE.is_relative_to(place):
            break
        status = place.stat()
        is_shared = status.st_mode & stat.S_IWOTH or (
            status.st_mode & stat.S_IWGRP and status.st_gid not in groups
        )
        # In a sticky folder such as /tmp, others can add entries but cannot replace ours.
        is_protected = place != folder and status.st_mode & stat.S_ISVTX
        if status.st_uid not in users or (is_shared and not is_protected):
            return False
    return True
