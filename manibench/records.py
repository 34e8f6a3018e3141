"""What the store holds about one run. `docs/results.md` describes the format."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from manibench.specs import Published, Role

FORMAT_VERSION = 1

Status = Literal["ok", "failed", "timeout", "skipped"]
Selection = Literal["fixed", "grid", "validation", "oracle"]


@dataclass(frozen=True)
class Measurement:
    """One metric's value for one run.

    Attributes:
        higher_is_better: None for a fact that is recorded but never ranked, such as `fit_seconds`.
        ranked: If False, `note` says why the value must not be ranked or chosen.
        replicates: Jackknife replicates, which pair with those of any run on this data and seed.
        version: A digest of the metric's code, so that an edited metric is measured again.
    """

    value: float
    higher_is_better: bool | None = None
    unit: str = ""
    note: str = ""
    ranked: bool = True
    replicates: list[float] = field(default_factory=list)
    citation: str = ""
    version: str = ""


@dataclass(frozen=True)
class DataInfo:
    """The data of a run.

    Attributes:
        checksum: SHA-256 of the loaded arrays. For sampled data it differs from seed to seed.
        published: The published figures for this data set, which have only this run's `dim` or
            none.
        file: The file that it was read from, if the user names one.
    """

    name: str
    params: dict[str, Any]
    checksum: str
    n_samples: int
    n_features: int
    kind: Literal["real", "toy"] = "real"
    citation: str = ""
    notes: list[str] = field(default_factory=list)
    published: list[Published] = field(default_factory=list)
    file: str = ""

    @property
    def title(self) -> str:
        """What tells this data from other data. Two of a user's files are two data sets."""
        return self.file or self.name


@dataclass(frozen=True)
class MethodInfo:
    """The method of a run.

    Attributes:
        params: Every parameter as it was asked for, defaults included.
        tunable: False if it has no grid, so that a `fixed` run is valid under every selection rule.
    """

    name: str
    params: dict[str, Any]
    role: Role = "method"
    tunable: bool = True
    citation: str = ""
    note: str = ""


@dataclass(frozen=True)
class Record:
    """One run: a method on a data set, at one dimension, seed and setting.

    Attributes:
        run_id: `<slot>-<key>-<selection>`. The slot digests what was asked for, and the key also
            the data's content and the code.
        finished: UTC time in ISO 8601. Of runs with one slot and selection, the latest counts.
        left_out: Metrics that did not apply, each with its `version`, or that failed, with none.
        grid: For `validation` and `oracle`, the values chosen from. It has `dim` if that was too.
        details: What the estimator reports that is not a number, such as the solver that it used.
        caveat: The estimator's reason not to rank scores from its own neighbour ranking.
        offers: Which of `embedding`, `neighbors`, `clusters` and `transform` the method can give.
        command: The command that repeats this run.
        environment: `python`, `platform`, `cpu`, `cores`, `threads`, and `libraries` by name.
    """

    run_id: str
    dataset: DataInfo
    method: MethodInfo
    dim: int
    seed: int
    selection: Selection = "fixed"
    status: Status = "ok"
    message: str = ""
    finished: str = ""
    metrics: dict[str, Measurement] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)
    caveat: str = ""
    offers: list[str] = field(default_factory=list)
    command: str = ""
    environment: dict[str, Any] = field(default_factory=dict)

    @property
    def slot(self) -> str:
        """What a newer run must share with this one, beside `selection`, to supersede it."""
        return self.run_id.partition("-")[0]


def to_json(record: Record) -> str:
    """The record as stored."""
    return json.dumps({"format_version": FORMAT_VERSION, **vars(record)}, default=vars)


def from_json(text: str | bytes) -> Record:
    """The inverse of `to_json`."""
    fields = json.loads(text)
    version = fields.pop("format_version")
    if version != FORMAT_VERSION:
        raise ValueError(f"it has format version {version}; upgrade manibench to read it")
    dataset = fields["dataset"]
    dataset["published"] = [Published(**figure) for figure in dataset["published"]]
    fields["dataset"] = DataInfo(**dataset)
    fields["method"] = MethodInfo(**fields["method"])
    fields["metrics"] = {name: Measurement(**m) for name, m in fields["metrics"].items()}
    return Record(**fields)
