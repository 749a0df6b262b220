"""The file formats that `load` reads. Each registers itself in a module of `abslogic.io.formats`.

A module for a new format is all that is needed:

    def read_pairs(source: str, text: str, options: Options, deadline: Deadline) -> Raw:
        keys, values = zip(*[line.split("=") for line in text.splitlines()])
        return Raw(["key", "value"], [pa.array(keys), pa.array(values)], is_grid=True)

    register(TextFormat(name="pairs", suffixes=[".pairs"], read=read_pairs))

A reader may raise `ValueError` for a bad file. All the modules are imported when a suffix is not yet
known, so a module imports any heavy library inside its reader.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from abslogic.io import formats
lazy from abslogic.deadline import Deadline
lazy from abslogic.io.options import Options
lazy from abslogic.io.raw import Raw

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_by_suffix: dict[str, TextFormat | BinaryFormat] = {}


def default_cost(path: Path) -> int:
    """Estimate the memory for a file that is compressed, or whose cells become Python objects."""
    return 25 * path.stat().st_size


@dataclass(frozen=True, kw_only=True)
class Format:
    """What every format declares.

    Attributes:
        name: What messages call it.
        suffixes: In lower case, with their dots.
        in_folders: Whether loading a folder reads such files. A pattern reads all that it matches.
        has_layout: Whether its reader follows the options `header`, `names` and `footer`.
        cost: Estimates how many bytes of memory it takes to read a file in one piece.
    """

    name: str
    suffixes: Sequence[str]
    in_folders: bool = True
    has_layout: bool = False
    cost: Callable[[Path], int] = default_cost


@dataclass(frozen=True, kw_only=True)
class TextFormat(Format):
    """A format whose reader gets the file's name and its text, decompressed and decoded."""

    read: Callable[[str, str, Options, Deadline], Raw]


@dataclass(frozen=True, kw_only=True)
class BinaryFormat(Format):
    """A format whose reader opens the file itself."""

    read: Callable[[Path, Options, Deadline], Raw]


def register(file_format: TextFormat | BinaryFormat) -> None:
    """Make `load` read the files that have one of the format's suffixes."""
    for suffix in file_format.suffixes:
        if _by_suffix.setdefault(suffix, file_format).name != file_format.name:
            raise ValueError(f"two formats have the suffix {suffix}")


def format_of(path: Path) -> TextFormat | BinaryFormat | None:
    """Look up the format of the path's last suffix. A compressed file has none of its own."""
    if path.suffix.lower() not in (*_by_suffix, *COMPRESSED):
        _import_formats()
    return _by_suffix.get(path.suffix.lower())


def format_names(is_wanted: Callable[[Format], bool]) -> list[str]:
    """List some of the formats by name, for a message."""
    _import_formats()
    return sorted({each.name for each in _by_suffix.values() if is_wanted(each)})


@cache
def _import_formats() -> None:
    for module in iter_modules(formats.__path__):
        import_module(f"{formats.__name__}.{module.name}")
