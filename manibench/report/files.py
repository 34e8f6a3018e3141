"""The files under `tables/` and `figures/`: kept if unchanged, and removed when outdated."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from manibench.atomic import write_atomically
from manibench.report.export import FORMATS
from manibench.report.figures.plots import Plot
from manibench.report.table import Table

# The manifest, and the small copies of the figures that go into the page.
_CACHE = ".report.cache"
_MANIFEST = f"{_CACHE}/files.json"


def figure_files(plot: Plot) -> dict[str, str]:
    """Where a figure's files are, by extension."""
    folders = {"pdf": "figures", "png": "figures", "webp": _CACHE}
    return {kind: f"{folder}/{plot.name}.{kind}" for kind, folder in folders.items()}


def write_text(path: Path, text: str) -> None:
    """Write the file unless it already has this content."""
    content = text.encode(errors="replace")
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)


def update_folder(out: Path, tables: Iterable[Table], plots: Iterable[Plot]) -> None:
    """Bring the tables and figures up to date. A file that no report wrote is left alone."""
    texts = {f"tables/{t.name}.{kind}": form(t) for t in tables for kind, form in FORMATS.items()}
    digests = [(plot, plot.digest) for plot in plots]
    wanted = dict.fromkeys(texts, "") | {
        name: digest for plot, digest in digests for name in figure_files(plot).values()
    }
    known = _read_manifest(out)
    for path in [*out.glob("tables/*"), *out.glob("figures/*"), *out.glob(f"{_CACHE}/*")]:
        name = path.relative_to(out).as_posix()
        if name in known and name not in wanted:
            path.unlink()
    # Files are claimed before they are written, and vouched for after, in case of a kill between.
    intact = {name for name in wanted if known.get(name) == wanted[name] and (out / name).is_file()}
    _write_manifest(out, {name: wanted[name] if name in intact else "" for name in wanted})
    for name, text in texts.items():
        write_text(out / name, text)
    for plot, _ in digests:
        files = figure_files(plot)
        if not intact.issuperset(files.values()):
            from manibench.report.figures.draw import draw

            for kind, content in draw(plot).items():
                write_atomically(out / files[kind], content)
    _write_manifest(out, wanted)


def _read_manifest(out: Path) -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return dict(json.loads((out / _MANIFEST).read_bytes()))
    return {}


def _write_manifest(out: Path, digests: dict[str, str]) -> None:
    write_text(out / _MANIFEST, json.dumps(digests, indent=0, sort_keys=True))
