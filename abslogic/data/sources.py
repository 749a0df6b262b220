"""The files that a path names: itself, those in a folder, or those that match a pattern."""

from __future__ import annotations

import os
import re
from glob import glob
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from abslogic.errors import DataError
from abslogic.syntax.source import unreadable

PARQUET = (".parquet", ".pq")
_IN_A_FOLDER = re.compile(r"(?i).*\.(parquet|pq|(csv|tsv)(\.(gz|bz2|xz|zst|zip))?)")
_WILD = re.compile(r"[*?[]")


class Source(NamedTuple):
    """A file as it was found. `cells` are from folders called `column=value` on the way to it."""

    path: Path
    size: int
    modified: int
    cells: dict[str, str]

    @classmethod
    def at(cls, path: Path, root: Path | None = None) -> Source:
        try:
            found = path.stat()
        except (OSError, ValueError) as error:
            raise unreadable(path, error) from None
        folders = (
            [part.partition("=") for part in Path(os.path.relpath(path, root)).parts[:-1]]
            if root
            else []
        )
        cells = {
            unquote(name): unquote(cell).replace("__HIVE_DEFAULT_PARTITION__", "")
            for name, sign, cell in folders
            if name and sign
        }
        return cls(Path(os.path.abspath(path)), found.st_size, found.st_mtime_ns, cells)

    @property
    def is_parquet(self) -> bool:
        return self.path.suffix.lower() in PARQUET

    def require_unchanged(self) -> None:
        now = Source.at(self.path)
        # Whole seconds, since machines that share a file may keep its time less finely.
        if (now.size, now.modified // 10**9) != (self.size, self.modified // 10**9):
            raise DataError(
                f"{self.path} has changed since it was loaded",
                hint="load it again; a table in batches is read as it is needed",
            )


def names_several(path: Path) -> bool:
    return os.path.isdir(path) or bool(_WILD.search(str(path)) and not os.path.exists(path))


def find_sources(path: Path) -> list[Source]:
    """In the order of their names, with part2 before part10. Hidden files and `_SUCCESS` are left out."""
    if not names_several(path):
        return [Source.at(path)]
    root = next(folder for folder in (path, *path.parents) if os.path.isdir(folder))
    matches = [root] if root == path else _matches(root, str(path.relative_to(root)))
    found = [file for file in matches if not file.is_dir()]
    for folder in filter(Path.is_dir, matches):
        inside = _matches(folder, "**")
        found += [
            file for file in inside if _IN_A_FOLDER.fullmatch(file.name) and not file.is_dir()
        ]
    files: dict[str, Path] = {}
    for file in sorted(filterfalse(belongs_to_a_save, found), key=_natural):
        files.setdefault(os.path.realpath(file), file)  # links may lead to one file twice
    if not files:
        fault = (
            f"{path} holds no CSV or Parquet file" if root == path else f"no file matches {path}"
        )
        raise DataError(fault, about=Path)
    top = _above_partitions(root)
    return [Source.at(Path(os.path.abspath(file)), top) for file in files.values()]


def _matches(root: Path, pattern: str) -> list[Path]:
    return [
        root / name
        for name in glob(pattern, root_dir=root, recursive=True)
        if not any(part.startswith(("_", "~$")) and "=" not in part for part in Path(name).parts)
    ]


def _above_partitions(folder: Path) -> Path:
    folder = Path(os.path.abspath(folder))
    return next(own for own in (folder, *folder.parents) if "=" not in own.name)


def _natural(path: Path) -> tuple[list[str | int], Path]:
    words = re.split(r"([0-9]+)", path.as_posix())
    return [int(word) if index % 2 else word for index, word in enumerate(words)], path


def default_name(path: Path) -> str:
    """`sales` for sales.csv, sales-*.csv and sales/*.csv alike."""
    if not names_several(path):
        return path.name.split(".")[0]
    fixed = Path(_WILD.split(os.path.abspath(path))[0] + "_")
    stem = fixed.name.split(".")[0].rstrip("-_ ")
    is_plain = stem and stem != "part" and "=" not in stem
    return stem if is_plain else _above_partitions(fixed.parent).name or "data"


def belongs_to_a_save(path: Path) -> bool:
    """Whether `save` wrote this file, as `study.2-days.parquet` is for `study.abl`."""
    named = re.fullmatch(r"(.+)\.[0-9]+-\w*(\.[0-9]+)?\.parquet", path.name)
    return named is not None and path.with_name(f"{named[1]}.abl").exists()
