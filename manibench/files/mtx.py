"""The reader of Matrix Market files, with their 10x companions."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from manibench.errors import InputError
from manibench.files.arrays import from_matrix
from manibench.files.matrix import require_size
from manibench.files.options import Options
from manibench.files.table import Table
from manibench.files.text import open_text, split_rows

_SPARSE_ENTRY_BYTES = 16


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
