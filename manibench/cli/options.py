"""Makes each plugin's parameters into typed Hydra options, and a composed config into a job."""

from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import AnyNode, BooleanNode, DictConfig, FloatNode, IntegerNode, OmegaConf

from manibench.registry import Registry, defaults
from manibench.run.plan import Job, make_job
from manibench.settings import read_settings
from manibench.specs import Dataset, Method

NAME = "_plugin_"

_NODES: dict[type, Any] = {bool: BooleanNode, int: IntegerNode, float: FloatNode}


def register(registry: Registry) -> None:
    """Offer every method and data set as a choice of its config group."""
    for group, catalogue in registry.groups.items():
        for name, spec in catalogue.specs.items():
            ConfigStore.instance().store(name, node(spec), group)


def node(spec: Method | Dataset) -> DictConfig:
    """A config with the spec's parameters. A default's type limits what may replace it."""
    fields = {NAME: spec.name, **defaults(spec)}
    return DictConfig(
        {
            name: value if isinstance(value, list | dict) else _typed(value)
            for name, value in fields.items()
        }
    )


def job_from(config: DictConfig, registry: Registry) -> Job:
    """The job that a composed config asks for."""
    options: Any = OmegaConf.to_container(config, resolve=True)
    # A preset may keep values of its own under a leading underscore, to interpolate from.
    options = {name: value for name, value in options.items() if not name.startswith("_")}
    params, dataset_params = options.pop("method"), options.pop("dataset")
    method = registry.methods[params.pop(NAME)]
    dataset = registry.datasets[dataset_params.pop(NAME)]
    return make_job(registry, read_settings(options), method, params, dataset, dataset_params)


def _typed(value: Any) -> Any:
    return _NODES.get(type(value), AnyNode)(value)
