"""Readers of data that spans files: Matrix Market with its 10x companions, and images."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from manibench.errors import InputError
from manibench.files.arrays import from_matrix
from manibench.files.matrix import MAX_WIDTH, Matrix, require_size
from manibench.files.options import Options
from manibench.files.table import Table
from manibench.files.text import open_text, split_rows

_IMAGE_SUFFIXES = ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm"
_SPARSE_ENTRY_BYTES = 16


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """The files at any depth, with 2 before 10, but for those that programs leave behind."""

    def order(path: Path) -> list[Any]:
        return [int(p) if i % 2 else p for i, p in enumerate(re.split(r"(\d+)", path.as_posix()))]

    found = []
    for root, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__", "_temporary"))]
        found += [Path(root, n) for n in names if n.lower().endswith(suffixes) and n[0] != "."]
    return sorted(sorted(found), key=order)


def read_mtx(path: Path, options: Options) -> Table:
    """A Matrix Market file. Beside a list of barcodes it is 10x's, whose columns are the cells."""
    from scipy.io import mminfo, mmread

    # Given an open file in place of a path, SciPy can abort the process.
    require_size(_SPARSE_ENTRY_BYTES * mminfo(path)[2])
    matrix = mmread(path, spmatrix=False)
    barcodes, features = _companion(path, "barcodes"), _companion(path, "features", "genes")
    if not barcodes:
        return replace(from_matrix(matrix, options.transpose), all_features=True)
    table = from_matrix(matrix, transpose=True)
    n, width = table.values.shape
    features = features or [[""]] * width
    if (len(barcodes), len(features)) != (n, width):
        raise InputError(
            f"The matrix has {width} rows and {n} columns, but there are {len(features)} features "
            f"and {len(barcodes)} barcodes. Each list needs a line for each, and no header."
        )
    # Counts of antibodies or guides are on another scale, and would swamp the genes.
    genes = [i for i, row in enumerate(features) if row[2:3] == ["Gene Expression"]] or range(width)
    others = [f"Left out {width - len(genes)} features of other types than Gene Expression."]
    return Table(
        [features[i][:2][-1] for i in genes],
        table.values.take(columns=genes),
        ids=np.array([row[0] for row in barcodes]),
        all_features=True,
        notes=["Read 10x's matrix, whose columns are the points.", *others * (len(genes) < width)],
    )


def _companion(matrix: Path, *names: str) -> list[list[str]]:
    """The rows of a list beside the matrix. GEO gives all three files a sample's prefix."""
    prefix, found, _ = matrix.name.rpartition("matrix.mtx")
    for path in (matrix.with_name(f"{prefix}{n}.tsv{z}") for n in names for z in ("", ".gz")):
        if found and path.is_file():
            with open_text(path) as file:
                return [cells for _, cells in split_rows(file, "\t") if cells]
    return []


def read_images(folder: Path, options: Options) -> Table:
    """A point for each image, in the class that its sub-folder names."""
    files = [path.relative_to(folder) for path in files_in(folder, *_IMAGE_SUFFIXES)]
    if not files:
        raise InputError("It holds no 10x matrix.mtx, Parquet parts or images. Name a file.")
    if deep := [file for file in files if len(file.parts) > 2]:
        raise InputError(f"{deep[0]} lies too deep. Give the folder whose sub-folders are classes.")
    images, classes = _Images(folder, files, options.resize), [file.parent.name for file in files]
    height, width, *colours = images.shape[1:]
    values = replace(Matrix.of(images), step=1)
    return Table(
        [""] * values.shape[1],
        values,
        beside={"folder": np.array(classes)} if any(classes) else {},
        label="folder" if any(classes) else None,
        ids=np.array([file.as_posix() for file in files]),
        image_shape=None if colours else (height, width),
        all_features=True,
        notes=[f"Read {'colour' if colours else 'grey'} images of {width} × {height} pixels."],
    )


class _Images:
    """A stack of images, each of which is decoded when it is asked for."""

    def __init__(self, folder: Path, files: list[Path], side: int | None) -> None:
        self._folder, self._files, self._side = folder, files, side
        self._mode = "F" if all(map(self._is_grey, files)) else "RGB"
        first = self._pixels(files[0])
        if first.size > MAX_WIDTH:
            raise InputError(f"{files[0]} has over {MAX_WIDTH:,} values. Try dataset.resize=64.")
        self.shape, self.dtype = (len(files), *first.shape), first.dtype

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        [file] = self._files[rows]
        if (image := self._pixels(file)).shape != self.shape[1:]:
            raise InputError(
                f"{file} has {image.shape[1]} × {image.shape[0]} pixels, but {self._files[0]} has "
                f"{self.shape[2]} × {self.shape[1]}. Scale them alike, as with dataset.resize=64."
            )
        return image[None]

    @contextmanager
    def _open(self, file: Path) -> Iterator[Image.Image]:
        try:
            with Image.open(self._folder / file) as image:
                yield image
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"Cannot read the image {file} ({type(error).__name__}).") from error

    def _is_grey(self, file: Path) -> bool:
        with self._open(file) as image:
            # A palette may hold only greys.
            if image.mode == "P":
                return not np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any()
            return Image.getmodebase(image.mode) == "L"

    def _pixels(self, file: Path) -> NDArray[Any]:
        with self._open(file) as image:
            upright = (ImageOps.exif_transpose(image) or image).convert(self._mode)
        return np.asarray(upright.resize((self._side,) * 2) if self._side else upright)
