"""Which reader a path gets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from manibench.errors import InputError
from manibench.files import arrays, folders, matlab, tabular
from manibench.files.grid import transposed
from manibench.files.options import Options, require_extra
from manibench.files.table import FileTable, listing


@dataclass(frozen=True)
class _Format:
    """A reader, the options that only some readers take, and the module of its extra."""

    read: Callable[[Path, Options], FileTable]
    options: tuple[str, ...] = ()
    module: str = ""


TEXT_SUFFIXES = "csv", "tsv", "txt", "tab", "dat", "data", "xyz", "vec", "gz"

_TEXT = _Format(tabular.read_text, ("header", "separator", "decimal", "encoding", "transpose"))
_FORMATS = {
    **dict.fromkeys(TEXT_SUFFIXES, _TEXT),
    "xlsx": _Format(tabular.read_xlsx, ("header", "sheet", "decimal", "transpose"), "openpyxl"),
    "parquet": _Format(tabular.read_parquet, (), "pyarrow"),
    "arff": _Format(tabular.read_arff, ("encoding",)),
    "npy": _Format(arrays.read_npy, ("transpose",)),
    "npz": _Format(arrays.read_npz, ("key", "transpose")),
    "mat": _Format(matlab.read_mat, ("key", "transpose")),
    "h5ad": _Format(arrays.read_h5ad, ("key",), "anndata"),
    "mtx": _Format(folders.read_mtx, ("transpose",)),
    "ply": _Format(arrays.read_ply, (), "trimesh"),
    "images": _Format(folders.read_images, ("resize",)),
}


def read_table(path: Path, options: Options) -> FileTable:
    """The contents of a file or a folder, with a row for each point."""
    name, path = _folder_format(path) if path.is_dir() else (_file_format(path), path)
    kind = _FORMATS[name]
    foreign = {option for other in _FORMATS.values() for option in other.options}
    for option in sorted(foreign.difference(kind.options)):
        if getattr(options, option) is not getattr(Options, option):
            raise InputError(f"dataset.{option} does not apply to {name}.")
    if kind.module:
        require_extra(kind.module, name)
    table = kind.read(path, options)
    # A matrix is transposed as it is read. A table with text in it must be read first.
    return transposed(table) if options.transpose and table.raw else table


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong into an `InputError` that names the file, but not its folder."""
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}.")
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except MemoryError:
        raise
    # Each library has its own exceptions for a damaged file.
    except Exception as error:
        cause = str(error).replace(str(path), path.name) or type(error).__name__
        raise InputError(f"{path.name}: Cannot read it ({cause}).") from error


def _file_format(path: Path) -> str:
    *_, inner, suffix = ["", *path.name.lower().split(".")]
    if suffix == "gz" and inner in _FORMATS and inner != "images":
        if inner not in (*TEXT_SUFFIXES, "mtx", "arff"):
            raise InputError("Cannot read it while it is gzipped. Unpack it first.")
        suffix = inner
    if suffix not in _FORMATS or suffix == "images":
        suffixes = ", ".join(name for name in _FORMATS if name != "images")
        raise InputError(f"Cannot read this kind of file. Save it as one of {suffixes}.")
    with tabular.open_bytes(path) as file:
        return "mtx" if file.read(14).lower() == b"%%matrixmarket" else suffix


def _folder_format(folder: Path) -> tuple[str, Path]:
    found = tabular.files_in(folder, "matrix.mtx", "matrix.mtx.gz")
    # A matrix that was unpacked beside its gzipped self is still one matrix.
    matrices = list({str(path).removesuffix(".gz"): path for path in found}.values())
    if len(matrices) > 1:
        names = listing([path.relative_to(folder) for path in matrices])
        raise InputError(f"It holds several matrices. Give one as dataset.path: {names}.")
    if matrices and not any(matrices[0].parent.glob("*barcodes.tsv*")):
        raise InputError(f"It has no barcodes.tsv to name the cells of {matrices[0].name}.")
    if matrices:
        return "mtx", matrices[0]
    for name, suffixes in ("parquet", [".parquet"]), ("images", folders.IMAGE_SUFFIXES):
        if tabular.files_in(folder, *suffixes):
            return name, folder
    raise InputError("This folder holds no 10x matrix.mtx, Parquet parts or images. Name a file.")
