"""The files under `tables/` and `figures/`: kept if unchanged, and removed when outdated."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from manibench.atomic import write_atomically
from manibench.report.export import FORMATS
from manibench.report.figures.plots import Plot
from manibench.report.table import Table

_MANIFEST = ".report.json"
_FIGURE_FORMATS = ("pdf", "png")


def write_text(path: Path, text: str) -> None:
    """Write the file unless it already has this content."""
    content = text.encode(errors="replace")
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)


def update_folder(out: Path, tables: Iterable[Table], plots: Iterable[Plot]) -> None:
    """Bring the tables and figures up to date. A file that no report wrote is left alone."""
    texts = {f"tables/{t.name}.{kind}": form(t) for t in tables for kind, form in FORMATS.items()}
    figures = {f"figures/{plot.name}": plot for plot in plots}
    digests = {stem: plot.digest for stem, plot in figures.items()}
    wanted = dict.fromkeys(texts, "") | {
        f"{stem}.{kind}": digest for stem, digest in digests.items() for kind in _FIGURE_FORMATS
    }
    known = _read_manifest(out)
    for path in [*out.glob("tables/*"), *out.glob("figures/*")]:
        name = path.relative_to(out).as_posix()
        if name in known and name not in wanted:
            path.unlink()
    # Files are claimed before they are written, and vouched for after, in case of a kill between.
    intact = {name for name in wanted if known.get(name) == wanted[name] and (out / name).is_file()}
    _write_manifest(out, {name: wanted[name] if name in intact else "" for name in wanted})
    for name, text in texts.items():
        write_text(out / name, text)
    for stem, plot in figures.items():
        if not all(f"{stem}.{kind}" in intact for kind in _FIGURE_FORMATS):
            from manibench.report.figures.draw import draw

            for kind, content in draw(plot.content).items():
                write_atomically(out / f"{stem}.{kind}", content)
    _write_manifest(out, wanted)


def _read_manifest(out: Path) -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return dict(json.loads((out / _MANIFEST).read_bytes()))
    return {}


def _write_manifest(out: Path, digests: dict[str, str]) -> None:
    write_text(out / _MANIFEST, json.dumps(digests, indent=0, sort_keys=True))
