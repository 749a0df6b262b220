import gc
import io
import os
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from abslogic.cli.main import main

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def rounds(usual):
    """The seeds or rounds of a random test. TEST_ROUNDS=10 runs ten times as many."""
    return range(usual * int(os.environ.get("TEST_ROUNDS", "1")))


def pytest_collection_finish():
    gc.freeze()  # or every collection would walk all the libraries that the tests import


def pytest_configure():
    # The workers already fill the processors, and idle threads of BLAS would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A shell makes its background jobs ignore Ctrl-C, and the tests of stopping would never end.
    # Not on import: Dask's workers import the tests in a thread, where signals cannot be set.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """Outside test sets, which lie beside the checkout where they are available."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the outside test sets are not in ../shared")
    return folder


@pytest.fixture
def cli(monkeypatch):
    """Runs the command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = main([str(argument) for argument in arguments])
        return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())

    return run


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into the working directory, which is a fresh one."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
