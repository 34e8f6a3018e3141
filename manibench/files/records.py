"""Readers of files whose columns have names and types: Parquet, ARFF and PLY."""

from pathlib import Path

import numpy as np

from manibench.errors import InputError
from manibench.files.folders import files_in
from manibench.files.matrix import require_size
from manibench.files.options import Options
from manibench.files.table import Table
from manibench.files.text import open_text


def read_parquet(path: Path, options: Options) -> Table:
    """A file, or a folder of parts. A column of equally long lists is a block of features."""
    import pyarrow as pa
    from pyarrow import dataset

    files = list(map(str, [path] if path.is_file() else files_in(path, ".parquet")))
    layout = {"partitioning": "hive" if path.is_dir() else None, "partition_base_dir": str(path)}
    parts = dataset.dataset(files, **layout)
    size, schemas = 0, [parts.schema]
    for part in parts.get_fragments():
        schemas.append(part.physical_schema)
        for group in map(part.metadata.row_group, range(part.num_row_groups)):
            chunks = map(group.column, range(group.num_columns))
            size += sum(max(8 * c.num_values, c.total_uncompressed_size) for c in chunks)
    require_size(size)
    # A column's type can differ by part, as when one part holds only whole numbers.
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    stored, columns = dataset.dataset(files, schema, **layout).to_table(), []
    for name, column in zip(stored.column_names, stored.columns, strict=True):
        is_coded = pa.types.is_dictionary(column.type)
        values = (column.cast(column.type.value_type) if is_coded else column).to_numpy()
        shapes = set(map(np.shape, values)) if pa.types.is_nested(column.type) else set()
        if list(map(len, shapes)) == [1]:
            columns += [(f"{name}_{i + 1}", part) for i, part in enumerate(np.stack(values).T)]
        else:
            columns.append((name, values))
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    index_columns = [i for i, (name, _) in enumerate(columns) if name in index]
    return Table.of_columns(columns, index_columns=index_columns)


def read_arff(path: Path, options: Options) -> Table:
    """Weka's format, with numeric, nominal and date attributes."""
    from scipy.io.arff import loadarff

    with open_text(path, options.encoding) as file:
        try:
            records, header = loadarff(file)
        except (NotImplementedError, UnicodeEncodeError) as error:
            raise InputError("It has strings or non-ASCII values. Save it as CSV.") from error
    return Table.of_columns((name, records[name]) for name in header.names())


def read_ply(path: Path, options: Options) -> Table:
    """The vertices of a point cloud or a mesh. Their other properties stand beside them."""
    from trimesh.exchange.ply import load_ply

    require_size(path.stat().st_size)
    with path.open("rb") as file:
        elements = load_ply(file, fix_texture=False, skip_materials=True)["metadata"]["_ply_raw"]
    vertex = elements["vertex"]
    properties = {name: np.ravel(vertex["data"][name]) for name in vertex["properties"]}
    axes = [(axis, properties.pop(axis)) for axis in "xyz"]
    if len(axes[0][1]) != vertex["length"]:
        raise InputError(f"It ends after {len(axes[0][1])} of its {vertex['length']} vertices.")
    return Table.of_columns(axes, beside=properties, all_features=True)
