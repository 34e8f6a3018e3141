"""The table of a data set's intrinsic dimension."""

from manibench.numerics.dimension import SCALES, IntrinsicDimension
from manibench.report.tables.table import Cell, Column, Table
from manibench.report.text import slug
from manibench.report.wording.dimension import dimension_sentence

_SOURCES = (
    "MLE is Levina and Bickel's estimator (2004) and Gride is Denti et al.'s (2022); both go by "
    "distances. ESS, of Johnsson et al. (2015), goes by angles."
)


def dimension_table(data: str, by_scale: dict[str, list[float]]) -> Table:
    """Each estimator at each scale."""
    rows = [
        [Cell(name), *(Cell(f"{value:.1f}", value) for value in values)]
        for name, values in by_scale.items()
    ]
    scales = [Column(f"k = {k}", "number") for k in SCALES[: len(rows[0]) - 1]]
    smaller, larger = IntrinsicDimension.of(by_scale).scales
    reading = f"This goes by k = {smaller} to {larger}, where estimates are low and change least."
    return Table(
        f"{slug(data)}-intrinsic-dimension",
        f"The intrinsic dimension of {data}, estimated from each point's k nearest neighbours.",
        [Column("estimator"), *scales],
        rows,
        legend=[dimension_sentence(by_scale), reading, _SOURCES],
    )
