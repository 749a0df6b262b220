"""Writing files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from abslogic.errors import DataError, Error

Choice = TypeVar("Choice")


def as_path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise Error(f"a path is text or a Path, not {path!r}")
    return Path(os.path.expanduser(path))


def by_suffix(path: Path, choices: Mapping[str, Choice], what: str) -> Choice:
    if path.suffix.lower() not in choices:
        hint = f"end its name in {' or '.join(choices)}"
        raise Error(f"{what} cannot be written as {path.name}", hint=hint, about=Path)
    return choices[path.suffix.lower()]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write that then takes the place of `path`, so a failure leaves the old one whole."""
    try:
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{os.getpid()}.{target.name}")
        try:
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        if isinstance(error, Error):
            raise
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"cannot write {path}: {reason}", about=Path) from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
