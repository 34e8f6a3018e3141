"""Where each file comes from. The CSV file gives its SHA-256, and an address pinned to a commit."""

import csv
from functools import cache
from importlib.resources import files

from manibench import Download


def download(name: str) -> Download:
    """The file of this name."""
    return _downloads()[name]


@cache
def _downloads() -> dict[str, Download]:
    text = files("manibench_suite").joinpath("sources.csv").read_text(encoding="utf-8")
    rows = csv.DictReader(text.splitlines())
    return {row["file"]: Download(row["file"], {row["address"]: row["sha256"]}) for row in rows}
