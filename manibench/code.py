"""Turns `module:attribute` into the thing that it names."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from manibench.errors import InputError

Code = str | Callable[..., Any]


def resolve(code: Code) -> Callable[..., Any]:
    """Import named code, from the working directory if no installed package has it."""
    if not isinstance(code, str):
        return code
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    target: Callable[..., Any] = pkgutil.resolve_name(code)
    if not callable(target):
        raise InputError(f"{code} is not a class or function. Write it as module:Name.")
    return target


def accepted(function: Callable[..., Any], **arguments: Any) -> dict[str, Any]:
    """Those of the arguments that the function's signature names."""
    names = inspect.signature(function).parameters
    return {name: value for name, value in arguments.items() if name in names}
