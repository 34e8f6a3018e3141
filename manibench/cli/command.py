"""The main command: plans a sweep, launches it, then prints its table and builds the report."""

import argparse
import re
import tempfile
from importlib.resources import files
from pathlib import Path
from textwrap import TextWrapper

import hydra
from omegaconf import DictConfig, OmegaConf

from manibench.cli.arguments import read_arguments
from manibench.cli.config import composed, presets, register
from manibench.cli.console import say
from manibench.cli.journal import Journal
from manibench.cli.sweep import configs_of, jobs_of, path_keys
from manibench.errors import InputError
from manibench.registry import installed
from manibench.run.job import Job
from manibench.settings import CONFIG_MODULE
from manibench.store import Store

_HYDRA_FLAGS = {"--hydra-help", "--shell-completion", "-sc", "--info", "-i"}


def add_sweep_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that describe a sweep."""
    parser.add_argument("overrides", nargs="*", metavar="NAME=VALUE")
    parser.add_argument("-m", "--multirun", "-r", "--run", action="store_true", help="not needed")
    parser.add_argument("-cd", "--config-dir", help="a folder with presets in experiment/")


def run_command(words: list[str]) -> int:
    """Run the jobs that the arguments ask for. The status is 0 only if none of them failed."""
    if _HYDRA_FLAGS.intersection(words):
        register()
        hydra.main(f"pkg://{CONFIG_MODULE}", "config", version_base="1.3")(lambda config: None)()
        return 0
    parser = argparse.ArgumentParser("manibench", add_help=False, allow_abbrev=False)
    add_sweep_arguments(parser)
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-c", "--cfg", choices=("job", "hydra", "all"))
    parser.add_argument("--resolve", action="store_true")
    flags, others = parser.parse_known_intermixed_args(words)
    if others:
        raise InputError(f"Unknown flag {others[0]}. Options are set as name=value; see --help.")
    arguments = read_arguments(flags.overrides, path_keys())
    with composed(arguments, flags.config_dir) as config:
        if flags.help:
            print(_help(), end="")
            return 0
        jobs = jobs_of(config, arguments)
        if flags.cfg:
            shown = {} if flags.cfg == "hydra" else next(configs_of(config, arguments))
            shown |= {} if flags.cfg == "job" else {"hydra": OmegaConf.to_container(config.hydra)}
            print(OmegaConf.to_yaml(shown), end="")
            return 0
        store = Store(Path(jobs[0].settings.out))
        journal = _run(config, jobs, store)
    # Help and mistyped commands should not wait for the report's libraries.
    from manibench.cli.reporting import conclude

    return conclude(journal, store)


def _run(config: DictConfig, jobs: list[Job], store: Store) -> Journal:
    from manibench.cli.launch import launch
    from manibench.cli.progress import following
    from manibench.report.folder import check_folder

    if store.root.exists() and not store.root.is_dir():
        raise InputError(f"out must name a folder, but {store.root} is a file.")
    check_folder(store.root)
    (logs := store.root / "logs").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="journal-", dir=logs) as folder:
        journal = Journal(Path(folder).resolve())
        with following(journal, len(jobs)):
            launch(config, jobs, journal)
    for error in journal.errors:
        say(f"Error: {error}")
    return journal


def _help() -> str:
    choices = {group: sorted(catalogue.specs) for group, catalogue in installed().groups.items()}
    wrapper = TextWrapper(100, initial_indent="  ", subsequent_indent="    ")
    listed = choices | {"+experiment": presets()}
    config, template = (files(CONFIG_MODULE) / name for name in ("config.yaml", "help.txt"))
    options = [line for line in config.read_text("utf-8").splitlines() if re.match(r"\w+: ", line)]
    return template.read_text("utf-8").format(
        choices="\n".join(wrapper.fill(f"{k}: {', '.join(v)}") for k, v in listed.items()),
        options="\n".join(f"  {line}" for line in options),
    )
