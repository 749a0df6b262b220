"""Caches on disk are a convenience: all works without them, and none lies open to other users."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import abslogic
from abslogic.probability.compiling import compiled

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")

PROGRAM = """
import abslogic, abslogic.induction.kernel
engine = abslogic.Engine()
engine.load({"a": [True, False, True]})
engine.run('distribution a\\nplot "a.svg"')
print(abslogic.__file__, *abslogic.AbstractionClassifier().fit([[0], [1]], [5, 7]).predict([[1]]))
"""


def test_it_works_where_no_cache_can_be_written(tmp_path):
    package = Path(abslogic.__file__).parent
    shutil.copytree(package, tmp_path / "abslogic", ignore=shutil.ignore_patterns("__pycache__"))
    if not (package / "grammar").exists():
        shutil.copytree(package.parent / "grammar", tmp_path / "grammar")
    # A file in a folder's place stops root too, which permissions do not.
    for module in list(tmp_path.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()
    (tmp_path / "home").touch()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "XDG", "MPL"))}
    environment = kept | {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, capture_output=True
    )
    assert result.stdout.decode() == f"{tmp_path}/abslogic/__init__.py 7\n", result.stderr.decode()
    assert (tmp_path / "a.svg").exists()


def double(number):
    return 2 * number


@pytest.mark.parametrize(("mode", "is_kept"), [(0o755, True), (0o1777, True), (0o777, False)])
def test_code_is_cached_only_where_others_cannot_replace_it(mode, is_kept, tmp_path, monkeypatch):
    tmp_path.chmod(mode)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiled()(double)(4) == 8
    assert any(tmp_path.rglob("*.nbc")) == is_kept
