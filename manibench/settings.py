"""The options of a comparison, beside its method and data set. `conf/config.yaml` explains each."""

import math
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal, get_args

from omegaconf import OmegaConf

from manibench.errors import InputError, unknown

Rule = Literal["validation", "oracle"]


@dataclass(frozen=True)
class Settings:
    """Checked options."""

    dim: list[int] | None
    seed: int
    metrics: list[str]
    out: str
    timeout: float
    memory_gb: float | None
    threads: int
    tune: bool
    tune_dim: bool
    grid: dict[str, dict[str, Any]]
    select: list[Rule]
    select_by: str
    published: bool
    thumbnails: bool


def default_options() -> dict[str, Any]:
    """The defaults in `conf/config.yaml`."""
    config = OmegaConf.create(files("manibench_conf").joinpath("config.yaml").read_text("utf-8"))
    plain: Any = OmegaConf.to_container(config)
    return {name: plain[name] for name in Settings.__annotations__}


def read_settings(options: dict[str, Any]) -> Settings:
    """Check the options, which hold a value for each field of `Settings`."""
    for name in options.keys() - Settings.__annotations__.keys():
        raise unknown("option", name, [*Settings.__annotations__, "method", "dataset"])
    for name in Settings.__annotations__.keys() - options.keys():
        raise InputError(f"The option {name} cannot be removed.")
    select = _listed("select", options["select"])
    for rule in select:
        if rule not in get_args(Rule):
            raise unknown("selection rule", str(rule), get_args(Rule))
    dim, memory, grid = options["dim"], options["memory_gb"], options["grid"]
    if not isinstance(grid, dict) or not all(isinstance(g, dict) for g in grid.values()):
        raise InputError("Write a grid as grid.<method>.<parameter>=[a,b].")
    if options["out"] in (None, ""):
        raise InputError("out must name a folder.")
    return Settings(
        dim=None if dim is None else [_whole("dim", d, 1) for d in _listed("dim", dim)],
        seed=_whole("seed", options["seed"], 0),
        metrics=[str(name) for name in _listed("metrics", options["metrics"])],
        out=str(options["out"]),
        timeout=_positive("timeout", options["timeout"]),
        memory_gb=None if memory is None else _positive("memory_gb", memory),
        threads=_whole("threads", options["threads"], 1),
        tune=_flag("tune", options["tune"]),
        tune_dim=_flag("tune_dim", options["tune_dim"]),
        grid=grid,
        select=select,
        select_by=str(options["select_by"]),
        published=_flag("published", options["published"]),
        thumbnails=_flag("thumbnails", options["thumbnails"]),
    )


def _listed(name: str, value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if not values:
        raise InputError(f"{name}=[] selects nothing.")
    return [item for i, item in enumerate(values) if item not in values[:i]]


def _whole(name: str, value: Any, least: int) -> int:
    if type(value) is not int or not least <= value < 2**32:
        raise InputError(f"{name} must be a whole number from {least} to 2^32 - 1, not {value!r}.")
    return value


def _positive(name: str, value: Any) -> float:
    if type(value) not in (int, float) or math.isnan(value) or value <= 0:
        raise InputError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return value
