"""Reads `key=value` arguments by Hydra's grammar, except that an existing path is just that."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob
from hydra.errors import HydraException
from omegaconf import OmegaConf

from manibench.errors import InputError
from manibench.registry import Registry
from manibench.run.provenance import literal

MAX_JOBS = 10_000


@dataclass(frozen=True)
class Override:
    """One argument.

    Attributes:
        prefix: Hydra's `+`, `++` or `~`, or nothing.
        texts: The values as Hydra is to read them. More than one makes a sweep.
        glob: The pattern that picks the values, if there is one.
    """

    prefix: str
    key: str
    texts: list[str]
    values: list[Any]
    glob: Glob | None = None

    def __str__(self) -> str:
        return self.prefix + self.key + (f"={','.join(self.texts)}" if self.texts else "")

    def choosing(self, names: list[str]) -> "Override":
        """The same override, over these choices of its config group."""
        return replace(self, texts=[literal(name) for name in names], values=names, glob=None)


def read_overrides(arguments: Iterable[str], registry: Registry) -> dict[str, Override]:
    """The arguments by key. As in Hydra, the last one of a key counts."""
    paths = {f"dataset.{p}" for spec in registry.datasets.specs.values() for p in spec.paths}
    overrides = (_read(_protect(argument, paths)) for argument in arguments)
    return {override.key: override for override in overrides}


def read_parameters(arguments: Iterable[str]) -> dict[str, Any]:
    """Plain values by parameter name, from `name=value` or `method.name=value`."""
    overrides = [_read(argument) for argument in arguments]
    for override in overrides:
        if len(override.values) != 1:
            raise InputError(f"Give one value for {override.key}.")
    values = {override.key.rpartition(".")[2]: override.values[0] for override in overrides}
    resolved: Any = OmegaConf.to_container(OmegaConf.create(values), resolve=True)
    return dict(resolved)


def _protect(argument: str, paths: set[str]) -> str:
    key, equals, value = argument.partition("=")
    name, path = key.lstrip("+"), os.path.expanduser(value)  # noqa: PTH111
    if not equals or not value:
        return argument
    # `out` cannot be swept, and need not exist yet.
    is_out = name == "out" and value[0] not in "'\"" and "${" not in value
    if is_out or (name in paths and os.path.exists(path)):  # noqa: PTH110
        return f"{key}={literal(path)}"
    try:
        OverridesParser.create().parse_override(argument)
    except HydraException:
        if name in paths:
            raise InputError(f"No such file: {value}") from None
        # Plain text such as a column's name, in letters that the grammar does not know.
        if not set(value) & set("[]{},'\"") and "(" not in value.split()[0]:
            return f"{key}={literal(value)}"
    return argument


def _read(argument: str) -> Override:
    try:
        parsed = OverridesParser.create().parse_override(argument)
        prefix = parsed.get_key_element().removesuffix(parsed.key_or_group)
        if parsed.package is not None:
            raise HydraException("packages (@) are not supported")
        if isinstance(glob := parsed.value(), Glob):
            return Override(prefix, parsed.key_or_group, [], [], glob)
        if parsed.is_delete():
            return Override(prefix, parsed.key_or_group, [], [])
        if not parsed.is_sweep_override():
            text = parsed.get_value_element_as_str()
            return Override(prefix, parsed.key_or_group, [text], [parsed.value()])
        elements: list[Any] = list(islice(parsed.sweep_iterator(), MAX_JOBS + 1))
    except HydraException as error:
        reason = str(error).splitlines()[0] if "=" in argument else "it has no ="
        raise InputError(
            f"Cannot read {argument!r} as key=value ({reason}). "
            "Put text with special characters in two kinds of quotes: 'key=\"text\"'."
        ) from None
    if not elements:
        raise InputError(f"{argument} selects nothing.")
    texts = [parsed._get_value_element_as_str(element) for element in elements]
    values = [parsed._convert_value(element) for element in elements]
    return Override(prefix, parsed.key_or_group, texts, values)
