"""Draws a plot as PDF and PNG. Importing this module takes over a second."""

import io
import warnings
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from manibench.report.figures.draw_charts import draw_chart, draw_rank_diagram
from manibench.report.figures.draw_gallery import draw_gallery
from manibench.report.figures.draw_style import DPI, INK, MUTED
from manibench.report.figures.plots import Chart, Gallery, RankDiagram

_PNG_COLOURS = 96


def draw(content: Chart | RankDiagram | Gallery) -> dict[str, bytes]:
    """The figure's files, by extension."""
    with mpl.rc_context(_theme()), warnings.catch_warnings():
        # A name in a script that the font lacks is still complete in the page and the tables.
        warnings.filterwarnings("ignore", message=".*(missing from|does not support).*")
        if isinstance(content, Chart):
            figure = draw_chart(content)
        elif isinstance(content, RankDiagram):
            figure = draw_rank_diagram(content)
        else:
            figure = draw_gallery(content)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        pdf, png = io.BytesIO(), io.BytesIO()
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    photographs = isinstance(content, Gallery) and content.thumbnails
    (image if photographs else _with_palette(image)).save(png, "png", dpi=(DPI, DPI))
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}


def _with_palette(image: Image.Image) -> Image.Image:
    """The image in few colours, for a small file."""
    reduced = image.quantize(_PNG_COLOURS, Image.Quantize.FASTOCTREE)
    # Quantising averages the background with what is nearly white, which would show on a page.
    reduced.putpalette([255 if level > 250 else level for level in reduced.getpalette() or []])
    return reduced


def _theme() -> dict[Any, Any]:
    """Every setting, so that a user's matplotlibrc changes nothing."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return {
        **defaults,
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper"),
        "figure.dpi": DPI,
        "font.family": "DejaVu Sans",
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": "#c5cad1",
        "axes.formatter.useoffset": False,
        "grid.color": "#e9ebef",
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        # Users' names are text, even with two dollar signs in them.
        "text.parse_math": False,
        # Publishers refuse the default, Type 3.
        "pdf.fonttype": 42,
    }
