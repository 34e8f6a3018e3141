"""The reader of a folder of images."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from manibench.errors import InputError
from manibench.files.folders import files_in
from manibench.files.matrix import MAX_WIDTH, Matrix
from manibench.files.options import Options
from manibench.files.table import Table

_IMAGE_SUFFIXES = ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm"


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
