"""A spinner on the terminal during long work."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from time import monotonic

_QUIET_SECONDS, _TICK = 0.7, 0.2
_COMPILING = "compiling, as only a first use must"

compilations: list[str] = []  # the functions that are being compiled just now


@contextmanager
def working(what: str) -> Iterator[None]:
    """Show a spinner and the time taken, if there is a terminal and the block lasts long."""
    if not sys.stderr.isatty():
        yield
        return
    done, began = threading.Event(), monotonic()

    def show() -> None:
        if done.wait(_QUIET_SECONDS):
            return
        text = ""
        for sign in cycle("|/-\\"):
            doing = _COMPILING if compilations else what
            text = f"{sign} {doing}, {monotonic() - began:.0f} s (Ctrl-C stops it)".ljust(len(text))
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
            if done.wait(_TICK):
                break
        print(f"\r{' ' * (len(text) + 2)}\r", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
