"""Prints pip constraints that hold each direct dependency at its lowest declared version."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in map(Requirement, group):
        if requirement.marker is None or requirement.marker.evaluate():
            for bound in requirement.specifier:
                if bound.operator == ">=":
                    print(f"{requirement.name}=={bound.version}")
