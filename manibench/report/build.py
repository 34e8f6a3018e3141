"""Writes a report folder from one or more stores."""

import json
import os
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from manibench.data import Data
from manibench.report.analysis import analyse
from manibench.report.contents import Contents
from manibench.report.explorer import explorer_digest, explorer_page
from manibench.report.figures.palette import looks, take_turns
from manibench.report.figures.plots import FigureError, Plot, PluginFigure, digest_of
from manibench.report.folder import CACHE, SIGNATURE, Folder, rewriting
from manibench.report.frame import results_csv
from manibench.report.page import render_page
from manibench.report.tables.formats import FORMATS
from manibench.report.views import explorer_views
from manibench.report.wording.references import BIBLIOGRAPHY
from manibench.specs import Figure
from manibench.store import Store, current

COLOURS = f"{CACHE}/colours.json"
REFERENCES = "references.bib"

# Each write saves the manifest, and a report that is cut short keeps what it has written.
_FIGURES_AT_ONCE = 20
# The files of this package that decide what a report says.
_CODE = (
    "export.py",
    "numerics/dimension.py",
    "store/*.py",
    "report/**/*.py",
    "report/**/templates/*",
)


def build_report(
    stores: Sequence[Store],
    out: Path,
    *,
    figures: Sequence[Figure] = (),
    methods: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    standalone: bool = False,
) -> None:
    """Write the pages, `results.csv`, `references.bib`, `tables/` and `figures/` in `out`.

    Args:
        figures: The plugins' own figures.
        methods: The methods or variants to show, by their exact names. `results.csv` has them all.
        names: A display name for any method or variant.
        standalone: Whether the page may link only to `results.csv`. That then has no grid
            points, and no explorer is written.

    Raises:
        InputError: If a method is unknown, or a file that is not ours would be overwritten.

    Example:
        >>> import tempfile
        >>> from pathlib import Path
        >>> from manibench.report.build import build_report
        >>> from manibench.store import Store
        >>> with tempfile.TemporaryDirectory() as out:
        ...     build_report([Store(Path(out))], Path(out))
        ...     "No runs yet" in (Path(out) / "index.html").read_text("utf-8")
        True
    """
    # The stores are read under the lock, so that the last command to write has seen every run.
    with rewriting(out) as folder:
        store = _as_typed(stores)
        inputs = _inputs(
            stores, figures, [methods and list(methods), dict(names or {}), standalone, store]
        )
        if folder.keep_all(inputs):
            return
        records = current(record for each in stores for record in each.records())
        analysis = analyse(records, methods, names)
        rows = analysis.table.query("selection != 'grid'") if standalone else analysis.table
        folder.write({"results.csv": _encoded(results_csv(rows))})
        turns = take_turns(analysis, folder.read_json(COLOURS))
        contents = Contents(analysis, stores, looks(analysis, turns), figures)
        texts = {COLOURS: json.dumps(turns)} | {
            f"tables/{table.name}.{kind}": write(table)
            for table in contents.tables()
            for kind, write in FORMATS.items()
        }
        folder.write({name: _encoded(text) for name, text in texts.items()})
        pictures = _draw(contents.plots(), folder)
        explored = set() if standalone else _write_explorer(contents, folder)
        page = render_page(contents, pictures, explored, store, standalone, _cite(contents, folder))
        # Damage must be found and told of again, and a figure that failed must be tried again.
        sound = all(isinstance(picture, bytes) for picture in pictures.values())
        sound = sound and not any(each.damaged for each in stores)
        folder.write({"index.html": _encoded(page + SIGNATURE)}, inputs if sound else "")


def _inputs(stores: Sequence[Store], figures: Sequence[Figure], options: object) -> str:
    """A digest of all that a report depends on. It opens no run."""
    files = [
        (entry.name, (stat := entry.stat()).st_ino, stat.st_size, stat.st_mtime_ns)
        for store in stores
        for pattern in ("runs/*/", "data/")
        for folder in sorted(store.root.glob(pattern))
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name)
        if entry.name.endswith(".zip")
    ]
    package = Path(__file__).parents[1]
    code = [path.read_bytes() for pattern in _CODE for path in sorted(package.glob(pattern))]
    code.append(BIBLIOGRAPHY.read_bytes())
    empty = Data(np.empty((0, 0)))
    plugins = [Plot("", "", "", PluginFigure(f.function, empty, {}, [])).digest for f in figures]
    libraries = [version(name) for name in ("manibench", "matplotlib", "bokeh")]
    return digest_of([files, code, list(figures), plugins, libraries, options])


def _draw(plots: Sequence[Plot], folder: Folder) -> dict[str, bytes | FigureError]:
    """Bring the figures' files up to date. Returns the page's copies, or why there are none."""
    stale = [plot for plot in plots if not folder.keep(_files(plot).values(), plot.digest)]
    errors: dict[str, FigureError] = {}
    for start in range(0, len(stale), _FIGURES_AT_ONCE):
        # This import takes a second, which a report with no new figure need not spend.
        from manibench.report.figures.draw import draw

        contents: dict[str, bytes] = {}
        inputs: dict[str, str] = {}
        for plot in stale[start : start + _FIGURES_AT_ONCE]:
            try:
                contents |= {_files(plot)[kind]: file for kind, file in draw(plot).items()}
                inputs |= dict.fromkeys(_files(plot).values(), plot.digest)
            except FigureError as error:
                errors[plot.name] = error
        folder.write(contents, inputs)
    return {
        plot.name: errors.get(plot.name) or (folder.root / _files(plot)["webp"]).read_bytes()
        for plot in plots
    }


def _files(plot: Plot) -> dict[str, str]:
    folders = {"pdf": "figures", "png": "figures", "webp": CACHE}
    return {kind: f"{place}/{plot.name}.{kind}" for kind, place in folders.items()}


def _cite(contents: Contents, folder: Folder) -> bool:
    """Write the bibliography, unless the user has one of that name, and say whether it was."""
    bibtex = _encoded(contents.references.bibtex())
    if is_free := folder.may_write(REFERENCES, bibtex):
        folder.write({REFERENCES: bibtex})
    return is_free


def _write_explorer(contents: Contents, folder: Folder) -> set[str]:
    """Returns the data sets that it shows."""
    views = list(explorer_views(contents))
    if views and not folder.keep(["explorer.html"], digest := explorer_digest(views)):
        folder.write({"explorer.html": _encoded(explorer_page(views) + SIGNATURE)}, digest)
    return {view.dataset for view in views}


def _as_typed(stores: Sequence[Store]) -> str:
    """The store's folder for a command on the page, which must not tell of this machine."""
    root, here = stores[0].root.resolve(), Path.cwd().resolve()
    # From the top of the file system, a relative path tells as much as an absolute one.
    if len(stores) > 1 or not root.is_relative_to(here) or here == here.parent:
        return "STORE"
    return root.relative_to(here).as_posix()


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
