"""The paths that statements name, and writing a file whole or not at all."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from abslogic.errors import DataError, Error
from abslogic.workspace import Workspace

DIMACS, TPTP, UVL = (".cnf", ".dimacs"), (".p", ".ax", ".tptp"), (".uvl",)


def as_path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise Error(f"a path is text or a Path, not {path!r}")
    return Path(os.path.expanduser(path))


def beside(folder: Path, path: str | os.PathLike[str]) -> Path:
    """A path as seen from a folder. Where a link lies before a `..`, the link is followed."""
    joined = folder / as_path(path)
    if ".." in joined.parts and os.path.realpath(joined) != os.path.realpath(
        os.path.abspath(joined)
    ):
        return Path(os.path.realpath(joined.parent), joined.name)
    return joined


def output_path(workspace: Workspace, path: str | os.PathLike[str]) -> Path:
    """The path that an export may write: not that of a file which the workspace has read."""
    target = as_path(path)
    if workspace.has_read(target):
        raise DataError(
            f"{target} was read into this state, and writing it would destroy it",
            hint="choose another name",
            about=Path,
        )
    return target


def refuse_read_only(path: Path) -> None:
    """Replacing a file needs no permission to write it, so that is checked here."""
    effective = os.access in os.supports_effective_ids
    if path.exists() and not (
        path.stat().st_mode & 0o222 and os.access(path, os.W_OK, effective_ids=effective)
    ):
        raise PermissionError(errno.EACCES, "it is read-only")


def by_suffix[Choice](
    path: Path, choices: Mapping[str, Choice], what: str, more_hint: str = ""
) -> Choice:
    if path.suffix.lower() not in choices:
        hint = f"end its name in {' or '.join(choices)}{more_hint}"
        raise Error(f"{what} cannot be written as {path.name}", hint=hint, about=Path)
    return choices[path.suffix.lower()]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Tells whatever goes wrong with writing a file as a `DataError`."""
    try:
        yield
    except Error:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"cannot write {path}: {reason}", about=Path) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write that then takes the place of `path`, so a failure leaves the old one whole."""
    with writing(path):
        target = Path(os.path.realpath(path))
        refuse_read_only(target)
        draft = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
        try:
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
