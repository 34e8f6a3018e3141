"""Joint positions from Acclaim files: a skeleton (ASF), and its angles in each frame (AMC)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from manibench.data import FloatArray

ROOT = "root"

_ANGLES = ("rx", "ry", "rz")


@dataclass(frozen=True, eq=False)
class Bone:
    """A bone at rest. The joint at its far end has its name.

    Attributes:
        offset: Shape (3,). From its parent's end to its own, in the file's units.
        axis: The frame in which its angles are given.
        turns: The axes that it turns about, 0 to 2 for x to z, in the order of a frame's values.
    """

    parent: str
    offset: FloatArray
    axis: Rotation
    turns: list[int]


def read_skeleton(text: str) -> dict[str, Bone]:
    """The bones by name, each after its parent."""
    described, _, hierarchy = text.partition(":bonedata")[2].partition(":hierarchy")
    entries = [{words[0]: words[1:] for words in _lines(part)} for part in described.split("begin")]
    fields = {entry["name"][0]: entry for entry in entries[1:]}
    return {
        name: Bone(
            parent,
            float(fields[name]["length"][0]) * np.array(fields[name]["direction"], dtype=float),
            _rotation(np.array(fields[name]["axis"][:3], dtype=float)),
            [_ANGLES.index(angle) for angle in fields[name].get("dof", [])],
        )
        for parent, *children in _lines(hierarchy)
        for name in children
    }


def read_motion(text: str) -> dict[str, FloatArray]:
    """For the root and each bone that turns, its values in every frame: shape (frames, values)."""
    found: dict[str, list[list[str]]] = {}
    for name, *values in _lines(text):
        if values and name[0] not in "#:":
            found.setdefault(name, []).append(values)
    return {name: np.array(rows, dtype=float) for name, rows in found.items()}


def joint_positions(bones: dict[str, Bone], motion: dict[str, FloatArray]) -> FloatArray:
    """Shape (frames, 1 + bones, 3). The root, at the origin, and then the end of each bone."""
    frames = len(motion[ROOT])
    rotations, ends = {ROOT: _rotation(motion[ROOT][:, 3:])}, {ROOT: np.zeros((frames, 3))}
    for name, bone in bones.items():
        angles = np.zeros((frames, 3))
        if bone.turns:
            angles[:, bone.turns] = motion[name]
        rotations[name] = rotations[bone.parent] * bone.axis * _rotation(angles) * bone.axis.inv()
        ends[name] = ends[bone.parent] + rotations[name].apply(bone.offset)
    return np.stack(list(ends.values()), axis=1)


def _lines(text: str) -> list[list[str]]:
    return [words for line in text.splitlines() if (words := line.split())]


def _rotation(degrees: FloatArray) -> Rotation:
    """About the fixed x, y and z axes, in that order."""
    return Rotation.from_euler("xyz", degrees, degrees=True)
