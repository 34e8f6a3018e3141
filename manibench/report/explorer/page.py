"""Writes the page, with BokehJS from the installed package."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2

from manibench.report.explorer.contents import contents
from manibench.report.explorer.views import View
from manibench.report.figures.draw_style import CLASS_COLOURS
from manibench.report.figures.plots import digest_of

MOST_BYTES = 15_000_000

_FOLDER = Path(__file__).parent
# The markup, our scripts, and the names of what is left out.
_PAGE_BYTES = 200_000


def explorer_page(views: Sequence[View], most_bytes: int = MOST_BYTES) -> str:
    """The page's HTML. It holds points' IDs and labels, and requests nothing.

    Args:
        most_bytes: The page's largest size. It names the runs that did not fit.

    Example:
        >>> from manibench.report.explorer import explorer_page
        >>> explorer_page([]).startswith("<!doctype html>")
        True
    """
    # Bokeh takes a second to import, which a report with an unchanged explorer need not spend.
    from bokeh.palettes import Viridis11
    from bokeh.resources import Resources

    files = Resources("absolute", components=["bokeh", "bokeh-api"], minified=True).js_files
    library = [Path(file).read_text(encoding="utf-8") for file in files]
    room = most_bytes - _PAGE_BYTES - sum(len(script.encode()) for script in library)
    index, blocks = contents(views, room)
    loader = jinja2.FileSystemLoader(_FOLDER / "templates")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("explorer.html")
    settings = {"classColours": CLASS_COLOURS, "ramp": Viridis11, "megabytes": most_bytes / 1e6}
    return template.render(library=library, index={"views": index, **settings}, blocks=blocks)


def explorer_digest(views: Sequence[View]) -> str:
    """Changes whenever the page would. It reads no array."""
    sources = sorted([*_FOLDER.glob("*.py"), *_FOLDER.glob("templates/*")])
    code = [version("bokeh"), CLASS_COLOURS, [path.read_bytes() for path in sources]]
    return digest_of([code, [_describe(view) for view in views]])


def _describe(view: View) -> list[object]:
    files = [
        path
        for store in view.stores
        for run in (pane.record for pane in view.panes)
        for path in (store.path(run.run_id), store.preview_path(run.dataset.preview))
    ]
    stats = [path.stat() for path in files if path.exists()]
    panes = [(p.name, p.colour, p.caveats, p.record.run_id) for p in view.panes]
    written = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
    return [view.dataset, view.setting, view.metric, panes, written]
