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
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abslogic.deadline import Deadline

MAX_GIGABYTES = 4  # or half of the memory, if that is less
_POLL_SECONDS = 0.05


def is_installed() -> bool:
    return any(find_spec(name) for name in ("tididi_cnf", "pyganak"))


def count(clauses: list[list[int]], size: int, shown: list[int], deadline: Deadline) -> int:
    """Count the assignments to the `shown` variables that extend to a model of the clauses."""
    from abslogic.errors import LimitError
    from abslogic.syntax.memory import usable_gigabytes

    gigabytes = min(MAX_GIGABYTES, usable_gigabytes() / 2)
    request: str | None = json.dumps([clauses, size, shown, int(gigabytes * 2**30), os.getpid()])
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as child:
        try:
            while True:
                try:
                    reply = child.communicate(request, _POLL_SECONDS)[0]
                    break
                except subprocess.TimeoutExpired:
                    request = None
                    deadline.check()
        finally:
            child.kill()
    if child.returncode:
        raise LimitError(
            f"these models cannot be counted within {gigabytes:g} GB of memory",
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


def _count_here(clauses: list[list[int]], size: int, shown: list[int]) -> int:
    if find_spec("tididi_cnf"):
        import tididi_cnf

        lines = [f"p cnf {size} {len(clauses)}", *[" ".join(map(str, [*c, 0])) for c in clauses]]
        return int(tididi_cnf.count("\n".join(lines), mode="pmc", show=shown).count)
    import pyganak

    ganak = pyganak.Counter()
    ganak.new_vars(size)
    ganak.add_clauses(clauses)
    ganak.set_sampling_set(shown)
    return int(ganak.count())


if __name__ == "__main__":
    *problem, memory, parent = json.load(sys.stdin)
    _limit(memory, parent)
    print(f"\n{_count_here(*problem):x}")
