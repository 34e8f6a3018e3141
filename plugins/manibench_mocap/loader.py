"""Takes of one subject, as poses that all face the same way."""

from collections.abc import Sequence

import numpy as np

from manibench import Data
from manibench.data import FloatArray
from manibench.files.download import located
from manibench_mocap.acclaim import ROOT, joint_positions, read_motion, read_skeleton
from manibench_mocap.sources import SKELETON, download

# The files give lengths in inches times 0.45.
_CENTIMETRES = 2.54 / 0.45
# Sines differ in their last bit between processors, and the data's checksum must not.
_DECIMALS = 4


def load(training: Sequence[str], test: str, step: int) -> Data:
    """Every `step`th frame of the `training` takes, and every frame of the `test` take."""
    notes: list[str] = []
    with located(download(SKELETON), notes) as path:
        bones = read_skeleton(path.read_text(encoding="latin-1"))
        joints = [ROOT, *bones]
        hips = joints.index("lhipjoint"), joints.index("rhipjoint")
    takes = []
    for file in (*training, test):
        with located(download(file), notes) as path:
            motion = read_motion(path.read_text(encoding="latin-1"))
            poses = _facing_forward(joint_positions(bones, motion), *hips)
            # Adding 0.0 turns -0.0 into 0.0.
            takes.append((_CENTIMETRES * poses).round(_DECIMALS).reshape(len(poses), -1) + 0.0)
    return Data(
        np.vstack([take[::step] for take in takes[:-1]]),
        X_test=takes[-1],
        sequence=True,
        skeleton=np.array([[joints.index(b.parent), joints.index(n)] for n, b in bones.items()]),
        feature_names=[f"{joint} {axis}" for joint in joints for axis in "xyz"],
        notes=notes,
    )


def _facing_forward(poses: FloatArray, left: int, right: int) -> FloatArray:
    """Turned about y until, seen from above, the line from the right hip to the left is +x."""
    across = (poses[:, left] - poses[:, right]) * [1, 0, 1]
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    up = np.broadcast_to([0.0, 1, 0], across.shape)
    return np.asarray(poses @ np.stack([across, up, np.cross(across, up)], axis=2))
