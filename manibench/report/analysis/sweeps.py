"""A metric against any one parameter: the dimension, a data set's or a method's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from manibench.report.analysis.comparison import Comparison
from manibench.report.analysis.grouping import differing, grouped, natural
from manibench.report.analysis.placing import setting_value
from manibench.report.analysis.variants import method_name
from manibench.report.text import params_text, value_text

DIMENSION = "d"

Value = float | str
_Point = tuple[str, Any, Comparison, str]


@dataclass(frozen=True, eq=False)
class Sweep:
    """One metric against one parameter, with all else held.

    Attributes:
        parameter: `d`, `dataset.<name>` or `method.<name>`.
        data: The data set, with the settings that are held.
        values: The parameter's values, in order.
        series: By method and value, a comparison and the method's name in it.
    """

    parameter: str
    data: str
    values: list[Value]
    series: dict[str, dict[Value, tuple[Comparison, str]]]

    @property
    def comparisons(self) -> list[Comparison]:
        found = (comparison for points in self.series.values() for comparison, _ in points.values())
        return list(dict.fromkeys(found))


def sweeps(comparisons: Sequence[Comparison]) -> list[Sweep]:
    """A sweep over d for every metric, and one over each parameter that takes several values."""
    by_dim = grouped(comparisons, lambda c: (c.data, c.rule, c.metric)).values()
    by_data = grouped(comparisons, lambda c: (c.dataset.title, c.rule, c.metric, c.dim)).values()
    return [
        *(_over_dimension(alike) for alike in by_dim),
        *(sweep for alike in by_data for sweep in _over_data(alike)),
        *(sweep for comparison in comparisons for sweep in _over_methods(comparison)),
    ]


def _over_dimension(comparisons: Sequence[Comparison]) -> Sweep:
    points = [(name, c.dim or "chosen", c, name) for c in comparisons for name in c.order]
    return _sweep(DIMENSION, comparisons[0].data, points)


def _over_data(comparisons: Sequence[Comparison]) -> Iterator[Sweep]:
    keys = differing([comparison.dataset.changed for comparison in comparisons])
    for key in keys:
        held = {
            c: params_text({k: setting_value(c.dataset, k) for k in keys if k != key})
            for c in comparisons
        }
        for setting, alike in grouped(comparisons, held.__getitem__).items():
            values = {c: setting_value(c.dataset, key) for c in alike}
            # Two versions of the data at one value do not lie on one curve.
            if len(set(map(_value, values.values()))) == len(alike) > 1:
                title = alike[0].dataset.title + (f" ({setting})" if setting else "")
                points = [(name, values[c], c, name) for c in alike for name in c.order]
                yield _sweep(f"dataset.{key}", title, points)


def _over_methods(comparison: Comparison) -> Iterator[Sweep]:
    runs = {name: comparison.entries[name].run for name in comparison.order}
    points: dict[str, list[_Point]] = {}
    for method, names in grouped(runs, lambda name: method_name(runs[name])).items():
        # What tuning chose is no sweep.
        keys = [
            key
            for key in differing([runs[name].method.changed for name in names])
            if comparison.rule == "grid" or not any(key in runs[name].grid for name in names)
        ]
        params = {
            name: {k: runs[name].method.params.get(k, "default") for k in keys} for name in names
        }
        # The variants' names begin with the method's display name, if it has one.
        plain = method if names[0].startswith(method) else names[0].partition(" (")[0]
        for key in keys:
            held = {n: params_text({k: v for k, v in params[n].items() if k != key}) for n in names}
            for setting, alike in grouped(names, held.__getitem__).items():
                if len({_value(params[name][key]) for name in alike}) == len(alike) > 1:
                    label = f"{plain} ({setting})" if setting else plain
                    found = [(label, params[name][key], comparison, name) for name in alike]
                    points.setdefault(key, []).extend(found)
    for key, found in points.items():
        yield _sweep(f"method.{key}", comparison.data, found)


def _sweep(parameter: str, data: str, points: Sequence[_Point]) -> Sweep:
    series: dict[str, dict[Value, tuple[Comparison, str]]] = {}
    for label, value, comparison, name in points:
        series.setdefault(label, {})[_value(value)] = comparison, name
    values = {value for found in series.values() for value in found}
    numbers = sorted(value for value in values if not isinstance(value, str))
    texts = sorted((value for value in values if isinstance(value, str)), key=natural)
    return Sweep(parameter, data, [*numbers, *texts], series)


def _value(value: Any) -> Value:
    number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if number else value_text(value)
