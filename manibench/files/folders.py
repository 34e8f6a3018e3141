"""Readers of data that spans files: Matrix Market with its 10x companions, and images."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.errors import InputError
from manibench.files.arrays import from_matrix
from manibench.files.matrix import MAX_SHAPE, Matrix, require_size
from manibench.files.options import Options
from manibench.files.table import FileTable
from manibench.files.tabular import files_in, open_text, split_rows

IMAGE_SUFFIXES = ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm"

_SPARSE_ENTRY_BYTES = 16


def read_mtx(path: Path, options: Options) -> FileTable:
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
    return FileTable(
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
            with open_text(path, Options()) as file:
                return [cells for _, cells in split_rows(file, "\t") if cells]
    return []


def read_images(folder: Path, options: Options) -> FileTable:
    """A point for each image, in the class that its sub-folder names. Pixels are read on demand."""
    from PIL import Image, ImageOps

    files = [path.relative_to(folder) for path in files_in(folder, *IMAGE_SUFFIXES)]
    if deep := [file for file in files if len(file.parts) > 2]:
        raise InputError(
            f"{deep[0]} lies more than one folder down. Give the folder whose sub-folders are the "
            "classes."
        )

    @contextmanager
    def opened(file: Path) -> Iterator[Image.Image]:
        try:
            with Image.open(folder / file) as image:
                yield image
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"Cannot read the image {file} ({type(error).__name__}).") from error

    def is_grey(file: Path) -> bool:
        with opened(file) as image:
            # A palette may hold only greys.
            if image.mode == "P":
                return not np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any()
            return Image.getmodebase(image.mode) == "L"

    mode = "F" if all(map(is_grey, files)) else "RGB"

    def pixels(file: Path) -> NDArray[Any]:
        with opened(file) as image:
            upright = (ImageOps.exif_transpose(image) or image).convert(mode)
        return np.asarray(upright.resize((options.resize,) * 2) if options.resize else upright)

    first = pixels(files[0])
    if first.size > MAX_SHAPE[1]:
        raise InputError(f"{files[0]} has over {MAX_SHAPE[1]:,} values. Try dataset.resize=64.")

    def size(image: NDArray[Any]) -> str:
        return f"{image.shape[1]} × {image.shape[0]} pixels"

    def read(rows: slice) -> NDArray[Any]:
        if (image := pixels(files[rows.start])).shape != first.shape:
            raise InputError(
                f"{files[rows.start]} has {size(image)}, but {files[0]} has {size(first)}. Scale "
                "them alike, as with dataset.resize=64."
            )
        return image.reshape(1, -1)

    classes = np.array([file.parent.name for file in files])
    return FileTable(
        [""] * first.size,
        replace(Matrix.reading(read, first.dtype, (len(files), first.size)), step=1),
        ids=np.array([file.as_posix() for file in files]),
        labels=classes if any(classes) else None,
        image_shape=(first.shape[0], first.shape[1]) if mode == "F" else None,
        all_features=True,
        checked_later=True,
        notes=[f"Read {'grey' if mode == 'F' else 'colour'} images of {size(first)}."],
    )
