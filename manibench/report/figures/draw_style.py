"""What all figures share."""

from matplotlib.figure import Figure

from manibench.report.text import one_line

DPI = 160
INK = "#1c2330"
MUTED = "#5b6472"


def titled_figure(title: str, width: float, height: float) -> Figure:
    """A figure of this size in inches, whose top 0.35 inches hold the title."""
    figure = Figure(figsize=(width, height))
    # A title is never cut, since its end may say that the scores are an oracle's.
    text = one_line(title)
    size = min(10, 115 * (width - 0.2) / max(len(text), 1))
    figure.text(0.1 / width, 1 - 0.1 / height, text, va="top", size=size)
    return figure


def shortened(name: str, length: int) -> str:
    """The name without its middle if it is too long. Variants differ at their ends."""
    name = one_line(name)
    head = length // 3
    return name if len(name) <= length else f"{name[:head]}…{name[head + 1 - length :]}"
