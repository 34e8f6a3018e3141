"""What a plugin declares. Code is named as `module:attribute`, and imported only when it runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

REQUIRED = "???"
"""The default of a parameter that the user must give."""

Role = Literal["method", "control", "reference"]
Scale = Literal["", "local", "global"]


@dataclass(frozen=True)
class Method:
    """A way to reduce dimension.

    Attributes:
        estimator: A class whose `fit_transform(X)` maps shape (n, D) to (n, dim). If `REQUIRED`,
            the user names the class with `method.estimator=...`, and may set any parameter of it.
        params: The parameters that users may set, with their defaults.
        grid: The values that `tune=true` tries, by parameter.
        role: A `control` is shown but not ranked. A `reference` keeps every dimension, so it runs
            once and stands beside every `dim`.
        requires: Modules that an optional method needs, each with the command that installs it.
        without_embedding: Parameters under which `fit(X)` is enough for the other outputs. The
            host uses them when no requested metric needs an embedding.
        note: What a reader of the method's scores must know. It goes wherever they are shown.
        arguments: The constructor's own names for `n_components`, `random_state` or `n_clusters`.
        paths: The parameters that name files. An edit to such a file causes a fresh fit.
        form_of: The method whose embedding this one shares. Where both are compared, only that
            one is ranked on scores of the embedding.
        developed_on: The data sets that were in view when its defaults or its grid were chosen.
        embeds: If False it is only a model of the data, with `fit(X)` and no `fit_transform`. It
            runs only where some metric needs `reconstruct` or `impute`.

    Example:
        >>> Method("trimap", "trimap:TRIMAP", arguments={"n_components": "n_dims"}).role
        'method'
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
    arguments: Mapping[str, str] = field(default_factory=dict)
    paths: Sequence[str] = ()
    form_of: str = ""
    developed_on: Sequence[str] = ()
    embeds: bool = True


@dataclass(frozen=True)
class Published:
    """A figure from a paper, with the parameters behind it under our names.

    Attributes:
        dim: None for a reference method.
        params: The method's parameters.
        extras: Other published facts of the row, by metric name.
        source: The paper and table, and any way in which its conditions differ from ours.
        metric_params: The metric's parameters, where they differ from its defaults.

    Example:
        >>> Published("lle", 5, "model_nn_error", 15.84, {"n_neighbors": 5}).value
        15.84
    """

    method: str
    dim: int | None
    metric: str
    value: float
    params: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, float] = field(default_factory=dict)
    source: str = ""
    metric_params: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Download:
    """A file that a data set needs. `manibench.files.download.locate` gives its path.

    Attributes:
        name: The file's name in the cache, and in the folder that `MANIBENCH_DATA` names.
        checksums: Its SHA-256 at each address, in the order that they are tried. Where a source
            publishes only an MD5, write `md5:...`.
        unzipped: For a gzip file, the SHA-256 of its content. With it, a copy that was compressed
            again is accepted too.

    Example:
        >>> Download("points.npy", {"https://example.org/points.npy": "9f86d081..."}).name
        'points.npy'
    """

    name: str
    checksums: Mapping[str, str]
    unzipped: str = ""


@dataclass(frozen=True)
class Dataset:
    """A source of points.

    Attributes:
        loader: A function that takes `params`, and `seed` if it accepts one, and returns `Data`.
        dims: The default of `dim`.
        published: Figures from papers, which the report sets beside the measured ones.
        kind: Toy and real data are ranked apart.
        paths: The names of the parameters that are file paths.
        domain: What the points are, such as `images` or `text`. Standings are split by it.
        preparation: Its own defaults for `subsample`, `noise`, `standardize`, `normalize` and
            `pca`, which the host applies to what the loader returns.
        downloads: The files to fetch before the loader runs.
        arguments: Fixed arguments of the loader, so that one function can serve many data sets.

    Example:
        >>> Dataset("cells", "my_data:load", preparation={"standardize": True}).dims
        (2,)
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
    domain: str = ""
    preparation: Mapping[str, Any] = field(default_factory=dict)
    downloads: Sequence[Download] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Metric:
    """A score for a method's output.

    Attributes:
        function: Takes `(Data, Output, **params)`. Returns a number, a `Score`, or None where it
            does not apply.
        needs: `labels`, `truth`, `skeleton` and the names of outputs. Without them the metric is
            left out.
        summary: What it measures, in one line. The report prints it beside the scores.
        default: Whether it is measured when the user names no metrics.
        validates: Whether it returns `Score.validation`, so that tuning can go by it.
        params: What users may set as `metric.<name>.<parameter>`, with the defaults.
        scale: Whether it judges `local` or `global` structure, if either.
        examples: Whether it returns `Score.examples`.

    Example:
        >>> Metric("spread", "my_metrics:spread", params={"power": 2}).needs
        ('embedding',)
    """

    name: str
    function: str
    needs: Sequence[str] = ("embedding",)
    higher_is_better: bool = True
    citation: str = ""
    summary: str = ""
    unit: str = ""
    default: bool = False
    validates: bool = False
    params: Mapping[str, Any] = field(default_factory=dict)
    scale: Scale = ""
    examples: bool = False


@dataclass(frozen=True)
class OutputKind:
    """Something that an estimator may offer beside its embedding.

    It is computed only when a metric or a figure needs it, and is then stored with the run. If the
    estimator's attribute `<name>_caveat_` gives a reason, no score that needs it is ranked.

    Attributes:
        name: What metrics and figures list in `needs`, and read as `output.<name>`.
        member: An estimator offers this output if it has this attribute or method.
        function: Takes the fitted estimator and X, and returns an array of numbers, usually with a
            row for each point. By default the output is `member`, or what a call to it returns.
        stored: If False there is no array: a metric fits its own, with `Output.fit_model`.
        fallback: The output that a metric gets from a method without this one. Such scores do not
            all measure the same thing, so they never give a report its headline.

    Example:
        >>> OutputKind("density", member="density_").stored
        True
    """

    name: str
    member: str
    function: str = ""
    stored: bool = True
    fallback: str = ""


@dataclass(frozen=True)
class Figure:
    """A figure that the report draws for each data set where some method has what it needs.

    Attributes:
        function: Takes an empty matplotlib figure, a `Data` whose X has at most three coordinates,
            and an `Output` for each such method by name, the best first. It draws on the figure.
        needs: Names of outputs, and of metrics whose `Score` it reads from `Output.scores`.
        examples: Whether it draws those metrics' `Score.examples`. Only methods that have them
            stored are then passed.

    Example:
        >>> Figure("density", "my_figures:draw", needs=("embedding", "density")).caption
        ''
    """

    name: str
    function: str
    needs: Sequence[str] = ("embedding",)
    caption: str = ""
    examples: bool = False
