"""`manibench fetch`."""

from collections.abc import Sequence

from manibench.cli.arguments import read_arguments
from manibench.cli.config import NAME, composed
from manibench.cli.console import say
from manibench.cli.sweep import configs_of, path_keys
from manibench.errors import InputError
from manibench.files.download import locate
from manibench.registry import installed


def fetch(words: Sequence[str], config_dir: str | None) -> int:
    """Download the files of a sweep's data sets, or without arguments those of all data sets."""
    datasets = installed().datasets
    names = list(datasets.specs)
    if words:
        arguments = read_arguments(words, path_keys())
        with composed(arguments, config_dir) as config:
            names = [options["dataset"][NAME] for options in configs_of(config, arguments)]
    downloads = {file.name: file for name in names for file in datasets[name].downloads}
    failures = 0
    for number, download in enumerate(downloads.values(), start=1):
        try:
            path, notes = locate(download, progress=True)
        except InputError as error:
            say(f"Error: {error}")
            failures += 1
        else:
            say(" ".join([f"[{number}/{len(downloads)}] {path}", *notes]))
    at_hand = f"{len(downloads) - failures} of {len(downloads)} files are at hand."
    say(at_hand if downloads else "These data sets need no download.")
    return int(failures > 0)
