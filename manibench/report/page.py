"""Renders the report as one page that needs no other file."""

import base64
import io
import math
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from manibench.report.contents import Contents
from manibench.report.figures.plots import Gallery, Plot
from manibench.report.files import figure_files
from manibench.report.text import counted, params_text


def render_page(contents: Contents, out: Path) -> str:
    """The page, with the figures that were drawn in `out` inside it."""

    def picture(plot: Plot) -> dict[str, object]:
        webp = (out / figure_files(plot)["webp"]).read_bytes()
        width, height = Image.open(io.BytesIO(webp)).size
        return {
            "data": base64.b64encode(webp).decode(),
            "width": width,
            "height": height,
            "wide": isinstance(plot.content, Gallery) and width > 900,
        }

    environment = Environment(
        loader=PackageLoader("manibench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "params": params_text, "picture": picture}
    environment.tests["finite"] = math.isfinite
    environment.globals["looks"] = contents.looks
    runs = [run for source in contents.sections for run in source.runs]
    return environment.get_template("page.html").render(report=contents, runs=runs)
