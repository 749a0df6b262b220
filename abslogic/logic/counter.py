"""A model counter in a child process, since none can be stopped, or limits its own memory.

The child runs this file alone, so its top imports nothing of the package.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abslogic.deadline import Deadline

MAX_GIGABYTES = 4  # or half of the memory, if that is less
_POLL_SECONDS = 0.05


def is_installed() -> bool:
    return find_spec("tididi_cnf") is not None


def count(clauses: list[list[int]], size: int, shown: list[int] | None, deadline: Deadline) -> int:
    """Count the models of the clauses, or the assignments to the `shown` variables that have one."""
    from abslogic.errors import LimitError
    from abslogic.syntax.memory import usable_gigabytes

    gigabytes = min(MAX_GIGABYTES, usable_gigabytes() / 2)
    # A counter wants each variable at most once in a clause.
    clauses = [list(c) for c in map(set, clauses) if not any(-literal in c for literal in c)]
    with TemporaryFile("w+") as request:
        json.dump([clauses, size, shown, int(gigabytes * 2**30), os.getpid()], request)
        request.seek(0)
        command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
        with subprocess.Popen(command, stdin=request, stdout=pipe, stderr=pipe, text=True) as child:
            try:
                while child.returncode is None:
                    deadline.check()
                    with suppress(subprocess.TimeoutExpired):
                        reply, log = child.communicate(timeout=_POLL_SECONDS)
            finally:
                child.kill()
    if child.returncode:
        cause = log.strip().rpartition("\n")[2][:200]
        raise LimitError(
            f"the counter, which may use {gigabytes:g} GB of memory, gave up: {cause}",
            hint="count over fewer attributes, or settle some with given",
        )
    return int(reply.split()[-1], 16)


def _limit(memory: int, parent: int) -> None:
    """Cap this process's memory, and on Linux let it end with its parent."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    if sys.platform == "linux":
        import ctypes
        import signal

        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
        if os.getppid() != parent:
            sys.exit(1)


def _count_here(clauses: list[list[int]], size: int, shown: list[int] | None) -> int:
    import tididi_cnf

    if shown is None:
        return int(tididi_cnf.count(clauses, mode="mc", num_vars=size).count)
    # In 0.1.2 the plain projected mode loses free variables. The weighted one is exact too.
    weights = {literal: 1 for variable in shown for literal in (variable, -variable)}
    answer = tididi_cnf.count(clauses, mode="pwmc", num_vars=size, show=shown, weights=weights)
    return int(answer.count)


if __name__ == "__main__":
    *problem, memory, parent = json.load(sys.stdin)
    _limit(memory, parent)
    print(f"\n{_count_here(*problem):x}")
