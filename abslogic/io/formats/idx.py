"""Folders of images in the IDX format of MNIST."""

from __future__ import annotations

import gzip
import math
import os
import re
from pathlib import Path

import numpy as np

from abslogic.errors import DataError
from abslogic.io.raw import reading
from abslogic.table.bits import Array

MAX_BYTES = 4 * 2**30
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_mnist(folder: str | os.PathLike[str]) -> tuple[Array, Array, Array, Array]:
    """Read a folder of images in the format of MNIST.

    Args:
        folder: It holds four files with names such as `train-images-idx3-ubyte` and
            `t10k-labels-idx1-ubyte`, which may be gzipped.

    Returns:
        The training images and labels, then the test images and labels.

    Raises:
        DataError: A file is missing, repeated or damaged, or an image has no label.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> images = bytes.fromhex("00000803 00000001 00000001 00000002 00ff")
        >>> labels = bytes.fromhex("00000801 00000001 07")
        >>> with TemporaryDirectory() as folder:
        ...     for part in "train", "t10k":
        ...         _ = Path(folder, f"{part}-images-idx3-ubyte").write_bytes(images)
        ...         _ = Path(folder, f"{part}-labels-idx1-ubyte").write_bytes(labels)
        ...     train_images, train_labels, test_images, test_labels = read_mnist(folder)
        >>> train_images.tolist(), train_labels.tolist()
        ([[[0, 255]]], [7])
    """
    files = list(filter(Path.is_file, Path(folder).rglob("*idx*")))

    def read(part: str, kind: str) -> Array:
        pattern = re.compile(rf"(.*[-_])?({part})[-_]{kind}[-_.]idx\d-[a-z]+(\.gz)?")
        paths = sorted(path for path in files if pattern.fullmatch(path.name))
        if len({path.name.removesuffix(".gz").replace(".", "-") for path in paths}) != 1:
            name = f"{part.split('|')[0]}-{kind}-idx...-ubyte"
            raise DataError(f"{folder} has {'several files' if paths else 'no file'} like {name}")
        return read_idx(paths[0])

    train, test = ((read(part, "images"), read(part, "labels")) for part in ("train", "t10k|test"))
    if any(len(images) != len(labels) for images, labels in (train, test)):
        raise DataError(f"{folder} does not have one label for each image")
    return *train, *test


def read_idx(path: Path) -> Array:
    """Read one file, which may be gzipped, as an array of the shape that it declares."""
    with reading(path), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        magic = file.read(4)
        if len(magic) < 4 or any(magic[:2]) or magic[2] not in _TYPES or not magic[3]:
            raise ValueError("it is not in the IDX format")
        kind = np.dtype(_TYPES[magic[2]])
        shape = np.frombuffer(file.read(4 * magic[3]), ">u4").tolist()
        size = math.prod(shape) * kind.itemsize
        if size > MAX_BYTES:
            raise ValueError(f"it announces more than {MAX_BYTES >> 30} GB")
        data = file.read(size + 1)
        if len(data) != size or len(shape) != magic[3]:
            raise ValueError("its length is not what its header says")
    return np.frombuffer(data, kind).astype(kind.newbyteorder("=")).reshape(shape)
