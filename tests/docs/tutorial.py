"""Follows a tutorial as its reader would, for the tests and for docs/tutorials/make_pictures.py.

A fenced block's first line says what the reader does with it:

    sh                    runs each command
    python                runs the code
    any title="PATH"      saves it as that file
    text                  expects it in the output of the last block that ran

Everything runs in a throw-away virtual environment that sees this one's packages, so a tutorial's
`pip install` changes nothing here and needs no network.
"""

import os
import re
import shlex
import shutil
import site
import subprocess
import sysconfig
import venv
from dataclasses import dataclass, field
from pathlib import Path

TUTORIALS = Path(__file__).parents[2] / "docs/tutorials"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)
# pip reads its "no" options backwards: 0 turns build isolation off.
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
OPTIONAL_PROGRAMS = ("pdflatex", "bibtex")


@dataclass
class Visit:
    """What following one page left behind."""

    text: str
    folder: Path
    quotes: list[tuple[str, str]] = field(default_factory=list)
    """Each output that the page quotes, with what was really printed."""
    printed: str = ""
    missing: set[str] = field(default_factory=set)
    """The optional programs that are not installed, and so were not run."""


def follow(name: str, root: Path) -> Visit:
    """Do all that the tutorial `name` says, in a new folder under `root`."""
    visit = Visit((TUTORIALS / f"{name}.md").read_text("utf-8"), root / "work")
    visit.folder.mkdir(parents=True)
    python = _new_environment(root / "venv")
    programs = {
        "manibench": [python, "-P", "-c", "from manibench.cli.main import main; main()"],
        "pip": [python, "-m", "pip"],
        **{program: [program] for program in OPTIONAL_PROGRAMS if shutil.which(program)},
    }
    last = ""
    for language, title, body in BLOCK.findall(visit.text):
        if title:
            (visit.folder / title).write_text(body, "utf-8")
        elif language == "text":
            visit.quotes.append((body, last))
        elif language == "python":
            last = _run([python, "-c", body], visit)
        else:
            assert language == "sh", f"{name}.md has a block of {language} that nothing checks"
            last = ""
            for program, *arguments in map(shlex.split, body.replace("\\\n", " ").splitlines()):
                if program in OPTIONAL_PROGRAMS and program not in programs:
                    visit.missing.add(program)
                else:
                    last += _run([*programs[program], *arguments], visit)
    return visit


def _new_environment(folder: Path) -> str:
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
    Path(paths["purelib"], "outer.pth").write_text("".join(lines), "utf-8")
    return str(Path(paths["scripts"], "python"))


def _run(command: list[str], visit: Visit) -> str:
    done = subprocess.run(
        command,
        cwd=visit.folder,
        env=os.environ | OFFLINE | {"PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, f"{shlex.join(command)}\n{done.stdout}"
    visit.printed += done.stdout
    return done.stdout
