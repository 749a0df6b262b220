"""The memory of this process, to which the limits on text and on clauses are scaled."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_MOST_GB = 128  # also where the system does not say
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def usable_gigabytes() -> int:
    """The least that the machine, a container or `ulimit` allows, to the nearest GB."""
    limits = [_MOST_GB << 30]
    with suppress(AttributeError, ImportError, OSError, ValueError):  # as on Windows
        import resource

        limits += [resource.getrlimit(r)[0] for r in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return max(1, round(min(limit for limit in limits if limit > 0) / 2**30))
