"""Checks a whole sweep before any of it starts, and writes the overrides that Hydra is given."""

import copy
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import loky
from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from manibench.cli.console import say
from manibench.cli.options import NAME, job_from, node
from manibench.cli.overrides import MAX_JOBS, Override, read_overrides
from manibench.errors import InputError, unknown
from manibench.registry import Catalogue, Registry, defaults, missing_requirement
from manibench.run.plan import Job, check_parameter
from manibench.settings import Settings
from manibench.specs import REQUIRED

CONFIG_MODULE = "manibench_conf"

_EXTRAS = {"submitit_local": "slurm", "submitit_slurm": "slurm"}


@dataclass(frozen=True)
class Sweep:
    """A checked command. `at_once` of its jobs run on one machine at a time."""

    overrides: list[str]
    first_job: list[str]
    out: Path
    n_jobs: int
    at_once: int


def preflight(arguments: Sequence[str], registry: Registry) -> Sweep:
    """Raise an `InputError` for anything that a job would refuse before loading its data."""
    given = read_overrides(arguments, registry)
    hydra_own = {k: o for k, o in given.items() if k.startswith(("hydra.", "hydra/", "experiment"))}
    base = _compose(hydra_own)
    preset = OmegaConf.to_container(base.hydra.sweeper.get("params") or OmegaConf.create({}))
    assert isinstance(preset, dict)
    overrides = read_overrides((f"{k!s}={v}" for k, v in preset.items()), registry) | given
    overrides = {key: o for key, o in overrides.items() if key not in hydra_own}
    for group, catalogue in registry.groups.items():
        if group not in base:
            with open_dict(base):
                base[group] = {NAME: base.hydra.runtime.choices[group]}
        if group in overrides:
            overrides[group] = _choices(overrides[group], catalogue, overrides, group in given)
    # Hydra would refuse the keys that no config file has, which are checked here instead.
    overrides = {key: _checked(o, overrides, base, registry) for key, o in overrides.items()}
    n_jobs = math.prod(len(o.values) for o in overrides.values())
    if n_jobs > MAX_JOBS:
        raise InputError(f"This sweep has too many jobs. The limit is {MAX_JOBS}.")
    jobs = list(_jobs(base, overrides, registry))
    methods = {job.method.name for job in jobs}
    for key in given:
        if key.startswith("grid.") and (method := key.split(".")[1]) not in methods:
            raise InputError(f"{key} is given, but {method} is not among the methods.")
    if len(outs := {job.settings.out for job in jobs}) > 1:
        raise InputError("One command writes to one store, so out cannot be swept.")
    at_once, launcher = _parallelism(base, max(job.settings.threads for job in jobs))
    common = [*launcher, *map(str, hydra_own.values())]
    # A preset's sweep is among the overrides by now, and must not be applied twice.
    common += ["hydra.sweeper.params=null"] if preset else []
    return Sweep(
        overrides=[*common, *map(str, overrides.values())],
        first_job=[*common, *(str(replace(o, texts=o.texts[:1])) for o in overrides.values())],
        out=Path(outs.pop()).expanduser(),
        n_jobs=n_jobs,
        at_once=min(at_once, n_jobs),
    )


def _compose(overrides: dict[str, Override]) -> DictConfig:
    for override in overrides.values():
        if len(override.values) > 1 or override.glob:
            raise InputError(f"{override.key} cannot be swept. Run one command for each.")
    if "experiment" in overrides:
        overrides["experiment"] = replace(overrides["experiment"], prefix="+")
    with initialize_config_module(CONFIG_MODULE, version_base="1.3"):
        try:
            return compose("config", [*map(str, overrides.values())], return_hydra_config=True)
        except (HydraException, OmegaConfBaseException) as error:
            reason = str(error).strip().splitlines()[0]
        for group, override in overrides.items():
            options = GlobalHydra.instance().config_loader().get_group_options(group)
            if options and override.values and (name := str(override.values[0])) not in options:
                if extra := _EXTRAS.get(name):
                    raise InputError(f'{name} needs an extra: pip install ".[{extra}]"')
                raise unknown(group, name, options)
        raise InputError(reason)


def _choices(
    override: Override, catalogue: Catalogue[Any], overrides: dict[str, Override], typed: bool
) -> Override:
    if override.glob is None:
        specs = [catalogue[str(name)] for name in override.values]
        for spec in specs if typed and override.key == "method" else ():
            if reason := missing_requirement(spec):
                raise InputError(reason)
        return override.choosing(list(dict.fromkeys(spec.name for spec in specs)))
    names = []
    for name in override.glob.filter(sorted(catalogue.specs)):
        params = defaults(catalogue[name]).items()
        keys = (f"{override.key}.{key}" for key, value in params if value == REQUIRED)
        if lacking := [key for key in keys if key not in overrides]:
            say(f"Leaving out {override.key}={name}, which needs {' and '.join(lacking)}.")
        else:
            names.append(name)
    if not names:
        raise InputError(f"{override.key}=glob({','.join(override.glob.include)}) selects nothing.")
    return override.choosing(names)


def _checked(
    override: Override, overrides: dict[str, Override], base: DictConfig, registry: Registry
) -> Override:
    root, _, rest = override.key.partition(".")
    if root not in base or root == "hydra":
        raise unknown("option", root, [*registry.groups, "experiment", *Settings.__annotations__])
    if not override.values:
        raise InputError(f"{override.prefix}{override.key} selects nothing. Give it a value.")
    if not rest:
        return replace(override, prefix="")
    if root in registry.groups:
        names = overrides[root].values if root in overrides else [base[root][NAME]]
        for name in () if override.prefix else names:
            _check_shared(registry.groups[root], name, names, rest)
    return replace(override, prefix="++")


def _check_shared(catalogue: Catalogue[Any], name: str, names: list[str], parameter: str) -> None:
    owners = [other for other in names if parameter in defaults(catalogue[other])]
    try:
        check_parameter(catalogue[name], parameter.partition(".")[0])
    except InputError:
        if not owners or catalogue.kind != "method":
            raise
        raise InputError(
            f"{name} has no parameter {parameter}. "
            f"To set it for {owners[0]} alone, write grid.{owners[0]}.{parameter}=..."
        ) from None


def _jobs(base: DictConfig, overrides: dict[str, Override], registry: Registry) -> Iterator[Job]:
    """Compose each job as Hydra will, in a hundredth of the time."""
    keys = sorted(overrides, key=lambda key: key not in registry.groups)
    options = OmegaConf.masked_copy(base, [str(key) for key in base if key != "hydra"])
    OmegaConf.set_struct(options, False)
    for values in itertools.product(*(overrides[key].values for key in keys)):
        config = copy.deepcopy(options)
        try:
            for key, value in zip(keys, values, strict=True):
                if key not in registry.groups:
                    OmegaConf.update(config, key, value, force_add=True)
                elif value != config[key][NAME]:
                    config[key] = node(registry.groups[key][value])
            yield job_from(config, registry)
        except OmegaConfBaseException as error:
            raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None


def _parallelism(base: DictConfig, threads: int) -> tuple[int, list[str]]:
    """How many jobs run at once, and the overrides that keep that within the cores."""
    fitting = max(1, loky.cpu_count() // threads)
    match base.hydra.runtime.choices["hydra/launcher"]:
        case "joblib" if (asked := base.hydra.launcher.n_jobs) > 0:
            return asked, ["hydra.launcher.batch_size=1"]
        case "joblib":
            return fitting, ["hydra.launcher.batch_size=1", f"hydra.launcher.n_jobs={fitting}"]
        case "submitit_local":
            # It starts all of a batch at once.
            batch = base.hydra.sweeper.max_batch_size or fitting
            return batch, [f"hydra.sweeper.max_batch_size={batch}"]
    return 1, []
