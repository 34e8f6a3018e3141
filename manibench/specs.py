"""What a plugin declares. Code is named as `module:attribute`, and imported only when it runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

REQUIRED = "???"
"""The default of a parameter that the user must give."""

Role = Literal["method", "control", "reference"]
Need = Literal["labels", "truth", "embedding", "neighbors", "clusters", "transform"]


@dataclass(frozen=True)
class Method:
    """A way to reduce dimension.

    Attributes:
        estimator: A class with `fit_transform(X)`. If `REQUIRED`, the user names the class with
            `method.estimator=...`, and may set any parameter of it.
        params: The parameters that users may set, with their defaults.
        grid: The values that `tune=true` tries, by parameter.
        role: A `control` is shown but not ranked. A `reference` keeps every dimension, so it runs
            once and stands beside every `dim`.
        requires: Modules that an optional method needs, each with the command that installs it.
        without_embedding: Parameters under which `fit(X)` is enough for `rank_neighbors`. The host
            uses them when no requested metric needs an embedding.
        note: What a reader of the method's scores must know. The report prints it.
    """

    name: str
    estimator: str
    params: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    citation: str = ""
    summary: str = ""
    role: Role = "method"
    requires: Mapping[str, str] = field(default_factory=dict)
    without_embedding: Mapping[str, Any] | None = None
    note: str = ""


@dataclass(frozen=True)
class Published:
    """A figure from a paper, with the parameters behind it under our names.

    Attributes:
        dim: None for a reference method.
        extras: Other published facts of the row, by metric name, such as a chart count.
        source: The paper and table, and any way in which its conditions differ from ours.
    """

    method: str
    dim: int | None
    metric: str
    value: float
    params: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, float] = field(default_factory=dict)
    source: str = ""


@dataclass(frozen=True)
class Dataset:
    """A source of points.

    Attributes:
        loader: A function that takes `params`, and `seed` if it accepts one, and returns `Data`.
        dims: The default of `dim`.
        published: Figures from papers, which the report sets beside the measured ones.
        kind: Toy and real data are ranked apart.
        paths: The names of the parameters that are file paths.
    """

    name: str
    loader: str
    params: Mapping[str, Any] = field(default_factory=dict)
    dims: Sequence[int] = (2,)
    citation: str = ""
    published: Sequence[Published] = ()
    summary: str = ""
    kind: Literal["real", "toy"] = "real"
    paths: Sequence[str] = ()


@dataclass(frozen=True)
class Metric:
    """A score for a method's output.

    Attributes:
        function: Takes `(Data, Output)`. Returns a number, a `Score`, or None where it does not
            apply.
        needs: What the data and the output must hold, or the metric is left out. `neighbors` is
            met by a method's own ranking, or else by its embedding.
        default: Whether it is measured when the user names no metrics.
        validates: Whether it returns `Score.validation`, so that tuning on labelled data uses it.
    """

    name: str
    function: str
    needs: Sequence[Need] = ("embedding",)
    higher_is_better: bool = True
    citation: str = ""
    summary: str = ""
    unit: str = ""
    default: bool = False
    validates: bool = False
