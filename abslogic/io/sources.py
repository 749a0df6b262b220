"""The files that a path names: itself, those in a folder, or those that match a pattern."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from glob import glob
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from abslogic.errors import DataError, counted, listing
from abslogic.io.raw import reading
from abslogic.io.registry import COMPRESSED, TextFormat, format_names, format_of

_WILD = re.compile(r"[*?[]")
_SECOND = 10**9
_TICK = 16 * 10**6  # the most nanoseconds by which systems advance the clock that dates files
_BLOCKS, _BLOCK_BYTES = 16, 2**16  # of a file's sample


class Stamp(NamedTuple):
    """A file's size, times in nanoseconds and inode, by which a change is noticed."""

    size: int
    modified: int
    changed: int  # ctime, which `cp -p` and rsync cannot set back
    inode: int

    @classmethod
    def of(cls, path: Path) -> Stamp:
        """Ask the file system for the stamp."""
        with reading(path):
            status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)

    @classmethod
    def settled(cls, path: Path) -> Stamp:
        """Take the stamp, and wait until another write would get a later time than the last."""
        stamp = cls.of(path)
        tick = _TICK if stamp.changed % _SECOND else 2 * _SECOND  # FAT counts in two seconds
        age = time.time_ns() - stamp.changed
        if 0 <= age < tick:
            time.sleep((tick - age) / _SECOND)
        return stamp


class Source(NamedTuple):
    """A file as it was when listed. Two are equal only if it was not touched in between.

    The `stamp` reveals a change on this machine. The `digest`, a hash of a sample of the bytes,
    identifies the file on any machine. `cells` come from the folders called `column=value` on its
    path (Hive partitioning).
    """

    path: Path
    stamp: Stamp
    digest: bytes
    cells: dict[str, str]

    @classmethod
    def at(cls, path: Path, root: Path | None = None) -> Source:
        """Describe a file. Folders below `root` may give it cells."""
        stamp = Stamp.settled(path)
        folders = Path(os.path.relpath(path, root)).parts[:-1] if root else ()
        cells = {
            unquote(name): unquote(cell).replace("__HIVE_DEFAULT_PARTITION__", "")
            for name, sign, cell in (folder.partition("=") for folder in folders)
            if name and sign
        }
        return cls(Path(os.path.abspath(path)), stamp, _digest(path, stamp), cells)

    @property
    def size(self) -> int:
        return self.stamp.size

    @property
    def is_parquet(self) -> bool:
        file_format = format_of(self.path)
        return file_format is not None and file_format.name == "Parquet"

    def restamped(self) -> Source:
        """Stamp the file again on a worker, whose machine has other inodes and ctimes."""
        stamp = Stamp.settled(self.path)
        # Whole seconds, since machines that share a file may keep its time less finely.
        is_as_old = stamp.modified // _SECOND == self.stamp.modified // _SECOND
        is_all_hashed = self.size <= _BLOCKS * _BLOCK_BYTES
        # With the old stamp, a file that differs is an error once it is read, and no sooner.
        is_alike = stamp.size == self.size and (is_as_old or is_all_hashed)
        return self._replace(stamp=stamp) if is_alike else self

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Raise a `DataError` if the file changes before or while the block reads it."""
        self._require_unchanged()
        try:
            yield
        finally:
            self._require_unchanged()

    def _require_unchanged(self) -> None:
        stamp = Stamp.of(self.path)
        if stamp != self.stamp or _cached_digest(self.path, stamp) != self.digest:
            raise DataError(
                f"{self.path} has changed since it was loaded",
                hint="load it again; a table in batches is read as it is needed",
            )


def _digest(path: Path, stamp: Stamp) -> bytes:
    """Hash all of a small file, or evenly spaced blocks of a large one, with its first and last."""
    if not path.is_file():  # reading a pipe would use it up
        return b""
    digest, last = hashlib.sha256(), max(stamp.size - _BLOCK_BYTES, 0)
    blocks = min(_BLOCKS, -(-stamp.size // _BLOCK_BYTES))
    with reading(path), path.open("rb") as file:
        for block in range(blocks):
            file.seek(last * block // max(blocks - 1, 1))
            digest.update(file.read(_BLOCK_BYTES))
    return digest.digest()


_cached_digest = lru_cache(maxsize=2**16)(_digest)


def names_several(path: Path) -> bool:
    """Tell whether the path is a folder or a pattern."""
    return os.path.isdir(path) or bool(_WILD.search(str(path)) and not os.path.exists(path))


def find_sources(path: Path) -> list[Source]:
    """List the files that a path names, in natural order: part2 comes before part10.

    Hidden files, `_SUCCESS` and the files of a saved state are left out.
    """
    if not names_several(path):
        return [Source.at(path)]
    root, readable, _ = _listed(path)
    files: dict[str, Path] = {}
    for file in sorted(filterfalse(belongs_to_a_save, readable), key=_natural):
        files.setdefault(os.path.realpath(file), file)  # links may lead to one file twice
    if not files:
        formats = " or ".join(format_names(lambda each: each.in_folders))
        fault = f"{path} holds no {formats} file" if root == path else f"no file matches {path}"
        raise DataError(fault, about=Path)
    top = _above_partitions(root)
    return [Source.at(Path(os.path.abspath(file)), top) for file in files.values()]


def passed_over(path: Path) -> list[str]:
    """Write a note on the files of a folder that are left out for their type, if any are."""
    others = _listed(path)[2] if names_several(path) else []
    names = [file.name for file in sorted(others, key=_natural) if file.suffix != ".abl"]
    note = f"passed over {counted(len(names), 'file')} of another type: {listing(names, 3)}"
    return [note] if names else []


def _listed(path: Path) -> tuple[Path, list[Path], list[Path]]:
    """Return the folder that is searched, the files to read, and those of other types."""
    root = next(folder for folder in (path, *path.parents) if os.path.isdir(folder))
    matches = [root] if root == path else _matches(root, str(path.relative_to(root)))
    readable, others = [file for file in matches if not file.is_dir()], set()
    for folder in filter(Path.is_dir, matches):
        inside = list(filterfalse(Path.is_dir, _matches(folder, "**")))
        readable += filter(_is_read_in_folders, inside)
        others.update(inside)
    return root, readable, list(others.difference(readable))


def _is_read_in_folders(file: Path) -> bool:
    if file.suffix.lower() in COMPRESSED:
        inner = format_of(Path(file.stem))
        return isinstance(inner, TextFormat) and inner.in_folders
    file_format = format_of(file)
    return file_format is not None and file_format.in_folders


def _matches(root: Path, pattern: str) -> list[Path]:
    """Expand a pattern, without the bookkeeping files of Spark and Excel."""
    return [
        root / name
        for name in glob(pattern, root_dir=root, recursive=True)
        if not any(part.startswith(("_", "~$")) and "=" not in part for part in Path(name).parts)
    ]


def _above_partitions(folder: Path) -> Path:
    """Find the nearest folder, from this one up, that is not called `column=value`."""
    folder = Path(os.path.abspath(folder))
    return next(above for above in (folder, *folder.parents) if "=" not in above.name)


def _natural(path: Path) -> tuple[list[str | int], Path]:
    """Make a sort key in which digits count as numbers."""
    words = re.split(r"([0-9]+)", path.as_posix())
    return [int(word) if index % 2 else word for index, word in enumerate(words)], path


def default_name(path: Path) -> str:
    """Name a table after its path: `sales` for sales.csv, sales-*.csv and sales/*.csv alike."""
    if not names_several(path):
        return path.name.split(".")[0]
    fixed = Path(_WILD.split(os.path.abspath(path))[0] + "_")
    stem = fixed.name.split(".")[0].rstrip("-_ ")
    is_plain = stem and stem != "part" and "=" not in stem
    return stem if is_plain else _above_partitions(fixed.parent).name or "data"


def belongs_to_a_save(path: Path) -> bool:
    """Tell whether `save` wrote the file, as it does `study.2-days.parquet` for `study.abl`."""
    named = re.fullmatch(r"(.+)\.[0-9]+-\w*(\.[0-9]+)?\.parquet", path.name)
    return named is not None and path.with_name(f"{named[1]}.abl").exists()
