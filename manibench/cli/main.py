"""The `manibench` command: picks the sub-command, and turns errors into one line."""

import argparse
import re
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from manibench.cli.console import say
from manibench.cli.mistakes import unknown_command, unknown_plugin
from manibench.errors import InputError
from manibench.hooks import PROJECT
from manibench.registry import Catalogue, installed

KINDS = ("method", "dataset", "metric")
_STORE = "the folder that you gave as out, if you gave one"


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    try:
        status = _dispatch(sys.argv[1:] or ["--help"])
    except InputError as error:
        say(f"Error: {error.message}")
        for choice in error.choices:
            say(choice, indent="  ")
        status = 2
    except BrokenPipeError:
        status = 1
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        say(f"Error: {error.strerror or error}{where}")
        status = 1
    except KeyboardInterrupt:
        say("Interrupted. Finished runs are stored, and the same command resumes.")
        status = 130
    sys.exit(status)


def _dispatch(arguments: list[str]) -> int:
    for problem in installed().problems:
        say(f"Warning: {problem}")
    word = arguments[0]
    if word == "--version":
        print(PROJECT, version(PROJECT))
        return 0
    if word in _COMMANDS:
        command = _COMMANDS[word]
        parser = argparse.ArgumentParser(f"manibench {word}", description=command.__doc__)
        return command(parser, arguments[1:])
    if "=" not in word and not word.startswith(("-", "~")):
        raise unknown_command(word, [*_COMMANDS, "--help"])
    from manibench.cli.command import run_command

    return run_command(arguments)


def _list(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Show the methods, data sets and metrics of every installed plugin."""
    from manibench.cli.listing import print_catalogues

    registry = installed()
    kinds: dict[str, Catalogue[Any]] = {
        "methods": registry.methods,
        "datasets": registry.datasets,
        "metrics": registry.metrics,
    }
    parser.add_argument("kind", nargs="?", choices=kinds, help="show only these")
    kind = parser.parse_args(arguments).kind
    print_catalogues([kinds[kind]] if kind else kinds.values())
    return 0


def _outside_brackets(sign: str, text: str, most: int = 0) -> list[str]:
    """The text split at this sign, but not within a name such as `lle (n_neighbors=8, reg=1)`."""
    return [part.strip() for part in re.split(rf"{sign}(?![^(]*\))", text, maxsplit=most)]


def _report(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Rebuild the report of a result store. Further stores are copied into the first."""
    parser.add_argument(
        "stores", nargs="*", type=Path, default=[_default_store()], metavar="DIR", help=_STORE
    )
    parser.add_argument("--out", type=Path, help="write the report here, and copy no runs")
    parser.add_argument("--methods", metavar="A,B", help="show only these methods")
    parser.add_argument(
        "--name", action="append", default=[], metavar="METHOD=TEXT", help="a name to display"
    )
    parser.add_argument("--standalone", action="store_true", help="make a small page to share")
    options = parser.parse_intermixed_args(arguments)
    names = [_outside_brackets("=", name, 1) for name in options.name]
    for name, parts in zip(options.name, names, strict=True):
        if len(parts) != 2 or not all(parts):
            raise InputError(f"Write --name METHOD=TEXT, not {name!r}.")
    from manibench.cli.reporting import report_on
    from manibench.store import Store

    report_on(
        [Store.existing(folder) for folder in options.stores],
        options.out or options.stores[0],
        options.methods and _outside_brackets(",", options.methods),
        dict(names),
        options.standalone,
    )
    return 0


def _export(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Write one run's coordinates, with each point's row, ID, label and scores."""
    parser.add_argument(
        "store", nargs="?", type=Path, default=_default_store(), metavar="DIR", help=_STORE
    )
    parser.add_argument("--method")
    parser.add_argument("--dataset", help="a data set's name, or the name of its file")
    parser.add_argument("--dim", type=int)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--run", help="a run's id, if several runs match the other options")
    parser.add_argument(
        "--to", required=True, type=Path, metavar="FILE", help=".csv, .parquet, .npz or .h5ad"
    )
    parser.add_argument("--data", type=Path, help="the run's h5ad file, if it has moved")
    parser.add_argument("--force", action="store_true", help="replace a file of that name")
    asked = parser.parse_args(arguments)
    from manibench.cli.exporting import export
    from manibench.export import find_run
    from manibench.store import Store

    store = Store.existing(asked.store)
    record = find_run(
        store.records(), asked.method, asked.dataset, asked.dim, asked.seed, asked.run
    )
    export(store, record, asked.to.expanduser(), asked.data, asked.force)
    return 0


def _fetch(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Download the data sets that a command needs, for machines that have no network."""
    from manibench.cli.command import add_sweep_arguments
    from manibench.cli.fetching import fetch

    add_sweep_arguments(parser)
    options = parser.parse_intermixed_args(arguments)
    return fetch(options.overrides, options.config_dir)


def _new_plugin(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Write an installable plugin package into the working directory."""
    from manibench.cli.scaffold import write_plugin

    parser.add_argument("name")
    parser.add_argument("--kind", choices=KINDS, default="method")
    options = parser.parse_args(arguments)
    folder = write_plugin(options.name, options.kind, Path())
    print(f"Wrote {folder}. Next:\n  pip install -e ./{folder}\n  manibench check {options.name}")
    return 0


def _check(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Look for common mistakes in an installed method, data set or metric."""
    from manibench.cli.arguments import read_parameters
    from manibench.conformance import findings

    parser.add_argument("name")
    parser.add_argument("params", nargs="*", metavar="PARAMETER=VALUE")
    options = parser.parse_args(arguments)
    if options.name not in installed().names:
        raise unknown_plugin("plugin", options.name, installed().names)
    failures = 0
    for finding in findings(options.name, read_parameters(options.params)):
        print(finding, flush=True)
        failures += finding.level == "FAIL"
    print(f"{options.name} fails {failures} checks." if failures else f"{options.name} conforms.")
    return int(failures > 0)


def _default_store() -> Path:
    from manibench.settings import default_options

    return Path(default_options()["out"])


_COMMANDS: dict[str, Callable[[argparse.ArgumentParser, list[str]], int]] = {
    "list": _list,
    "export": _export,
    "report": _report,
    "fetch": _fetch,
    "new-plugin": _new_plugin,
    "check": _check,
}
