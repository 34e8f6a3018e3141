"""The user's own data, from a file."""

from dataclasses import fields

from manibench import REQUIRED, Dataset, hookimpl
from manibench.files.options import Options


@hookimpl
def manibench_datasets() -> list[Dataset]:
    return [
        Dataset(
            name="file",
            loader="manibench.files.loader:load",
            params={"path": REQUIRED} | {option.name: option.default for option in fields(Options)},
            paths=("path",),
            summary="Your own table, array, h5ad file, 10x folder or folder of images",
        )
    ]
