"""The `manibench` command: picks the sub-command, and turns errors into one line."""

import argparse
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from manibench.cli.console import say
from manibench.errors import InputError, unknown
from manibench.hooks import PROJECT
from manibench.registry import installed

KINDS = ("method", "dataset", "metric")


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    try:
        status = _dispatch(sys.argv[1:] or ["--help"])
    except InputError as error:
        say(f"Error: {error}")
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
        raise unknown("command", word, [*_COMMANDS, "--help"])
    from manibench.cli.sweep import sweep

    return sweep(arguments)


def _list(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Show the methods, data sets and metrics of every installed plugin."""
    from manibench.cli.listing import print_registry

    parser.parse_args(arguments)
    print_registry(installed())
    return 0


def _report(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Build one report from the runs in one or more result stores."""
    from manibench.cli.reporting import report_on
    from manibench.settings import default_options

    default = Path(default_options()["out"])
    parser.add_argument("stores", nargs="*", type=Path, default=[default], metavar="DIR")
    parser.add_argument("--out", type=Path, help="where to write it (default: the first DIR)")
    options = parser.parse_intermixed_args(arguments)
    report_on(options.stores, options.out or options.stores[0])
    return 0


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
    """Run the conformance suite on a method, data set or metric."""
    from manibench.cli.overrides import read_parameters
    from manibench.conformance import verdicts

    parser.add_argument("name")
    parser.add_argument("params", nargs="*", metavar="PARAMETER=VALUE")
    options = parser.parse_args(arguments)
    failures = 0
    for verdict in verdicts(options.name, read_parameters(options.params)):
        print(verdict, flush=True)
        failures += not verdict.passed
    print(f"{options.name} fails {failures} checks." if failures else f"{options.name} conforms.")
    return int(failures > 0)


_COMMANDS: dict[str, Callable[[argparse.ArgumentParser, list[str]], int]] = {
    "list": _list,
    "report": _report,
    "new-plugin": _new_plugin,
    "check": _check,
}
