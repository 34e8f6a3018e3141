"""`manibench export`."""

from pathlib import Path

from manibench.cli.console import say
from manibench.errors import InputError
from manibench.export import embedding_table
from manibench.files.embeddings import write_h5ad, write_table
from manibench.store import Store
from manibench.store.records import Record


def export(store: Store, record: Record, target: Path, data: Path | None, force: bool) -> None:
    """Write a run's table to `target`. `data` is the run's data file, if that has moved."""
    source = (data or Path(record.dataset.file)).expanduser()
    if target.exists():
        if source.is_file() and source.samefile(target):
            raise InputError(f"{target} is the data itself, which is never changed.")
        if not force:
            raise InputError(f"{target} exists. Choose another name, or pass --force.")
    table, where = embedding_table(store, record), str(target)
    if target.suffix.lower() != ".h5ad":
        write_table(table, target)
    elif source.suffix.lower() != ".h5ad":
        raise InputError("Only a run on an h5ad file can be exported as one. Use .csv or .parquet.")
    elif not source.is_file():
        raise InputError(f"There is no file at {source}. Say where it is now, with --data.")
    else:
        key = write_h5ad(source, target, f"X_{record.method.name.removeprefix('X_')}", table)
        where += f", as obsm[{key!r}]"
    say(f"Wrote {record.method.name}'s {len(table)} points at d = {record.dim} to {where}.")
