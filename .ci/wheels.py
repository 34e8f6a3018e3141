"""Checks that an install needs no compiler on any supported system. Needs uv, and a registry."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from uv import find_uv_bin

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
# Each system with its Pythons. docs/install.md says why some lack the newest.
SYSTEMS = {
    "x86_64-manylinux_2_28": PYTHONS,
    "aarch64-manylinux_2_28": PYTHONS,
    "aarch64-apple-darwin": PYTHONS,
    "x86_64-apple-darwin": PYTHONS[:3],
    "x86_64-pc-windows-msvc": PYTHONS[:4],
}
OLDEST_MACOS = "14.0"
PURE_PYTHON = {"antlr4-python3-runtime"}
# Only the extra `trimap` brings it, and the docs say that this one needs a compiler.
COMPILED_OUTSIDE_WINDOWS = {"annoy"}


def without_wheels(system: str, python: str) -> set[str]:
    """What `.[all]` would build. Like pip, this prefers a newer source to an older wheel."""
    command = [find_uv_bin(), "pip", "compile", "pyproject.toml", "--extra=all", "--quiet"]
    command += [f"--python={sys.executable}", "--format=pylock.toml"]
    command += [f"--python-platform={system}", f"--python-version={python}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    lock = subprocess.check_output(command, cwd=Path(__file__).parents[1], env=environment)
    return {p["name"] for p in tomllib.loads(lock.decode())["packages"] if not p.get("wheels")}


def main() -> int:
    faults = 0
    for system, pythons in SYSTEMS.items():
        allowed = PURE_PYTHON | (set() if "windows" in system else COMPILED_OUTSIDE_WINDOWS)
        for python in pythons:
            lacking = sorted(without_wheels(system, python) - allowed)
            verdict = f"no wheel of {', '.join(lacking)}" if lacking else "ok"
            print(f"{system}, Python {python}: {verdict}", flush=True)
            faults += len(lacking)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
