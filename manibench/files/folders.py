"""The files in a folder of data."""

import os
import re
from pathlib import Path
from typing import Any


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """The files at any depth, with 2 before 10, but for those that programs leave behind."""

    def order(path: Path) -> list[Any]:
        return [int(p) if i % 2 else p for i, p in enumerate(re.split(r"(\d+)", path.as_posix()))]

    found = []
    for root, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__", "_temporary"))]
        found += [Path(root, n) for n in names if n.lower().endswith(suffixes) and n[0] != "."]
    return sorted(sorted(found), key=order)
