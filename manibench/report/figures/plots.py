"""All that a figure shows, as plain data. A figure is drawn again only when this changes."""

import functools
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from manibench.data import BoolArray, FloatArray
from manibench.report.palette import Look


@dataclass(frozen=True)
class Series:
    """An entrant's scores `y` at the places `x`, with their margins and any published figures."""

    name: str
    look: Look
    x: list[float]
    y: list[float]
    margins: list[float]
    published: list[float]
    flagged: list[bool]
    reference: bool


@dataclass(frozen=True)
class Chart:
    """Scores against the dimension, as curves, or against the time, as points. Best first."""

    against: Literal["dimension", "time"]
    title: str
    y_label: str
    series: list[Series]


@dataclass(frozen=True)
class RankDiagram:
    """Mean ranks, best first, and the runs of them that cannot be told apart."""

    title: str
    entrants: list[tuple[str, float, Look]]
    critical_difference: float
    cliques: list[tuple[float, float]]


@dataclass(frozen=True)
class Panel:
    """One point cloud in two or three dimensions.

    Attributes:
        tones: Each point's class, or its value on a continuous scale.
        hollow: The points to draw as rings.
        images: Shape (n, height, width). Some are drawn over their points.
    """

    title: str
    subtitle: str
    points: FloatArray
    tones: NDArray[Any]
    look: Look | None = None
    hollow: BoolArray | None = None
    images: NDArray[np.uint8] | None = None


@dataclass(frozen=True)
class Gallery:
    """Point clouds side by side, each at equal aspect.

    Attributes:
        classes: Whether the tones are classes. If so, `legend` may name those that occur, in order.
    """

    title: str
    panels: list[Panel]
    columns: int
    classes: bool
    legend: Sequence[str] = ()

    @property
    def thumbnails(self) -> bool:
        return self.panels[0].images is not None


@dataclass(frozen=True)
class Plot:
    """A figure, with the stem of its file names."""

    name: str
    caption: str
    content: Chart | RankDiagram | Gallery

    @property
    def digest(self) -> str:
        """Changes with what the figure shows, and with the code that draws it."""
        described = json.dumps([_code_digest(), self.content], default=_describe)
        return hashlib.sha256(described.encode()).hexdigest()[:16]


def _describe(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    return vars(value)


@functools.cache
def _code_digest() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("draw*.py")))
    return hashlib.sha256(sources).hexdigest() + version("matplotlib") + version("seaborn")
