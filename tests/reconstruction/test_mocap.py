import numpy as np
import pytest

import manibench_mocap
from manibench import InputError, Output
from manibench_atlas import Atlas
from manibench_mocap.acclaim import joint_positions, read_motion, read_skeleton
from manibench_mocap.loader import load
from manibench_reconstruction.pose import pose_error
from manibench_reconstruction.references import NearestPoint

DATASETS = {dataset.name: dataset for dataset in manibench_mocap.manibench_datasets()}
ARM = """:bonedata
begin\nname upper\ndirection 1 0 0\nlength 2\naxis 0 0 0 XYZ\ndof rz\nlimits (0 180)\nend
begin\nname lower\ndirection 1 0 0\nlength 1\naxis 0 0 90 XYZ\ndof rx\nend
:hierarchy\nbegin\nroot upper\nupper lower\nend"""


@pytest.fixture
def take(need_data):
    def loaded(name):
        for download in DATASETS[name].downloads:
            need_data(download.name)
        return load(**DATASETS[name].arguments)

    return loaded


def test_an_arm_bends_about_its_own_axes():
    motion = (
        ":DEGREES\n1\nroot 7 7 7 0 0 0\nupper 90\nlower 0\n2\nroot 0 0 0 0 0 0\nupper 0\nlower 90"
    )
    expected = [[[0, 0, 0], [0, 2, 0], [0, 3, 0]], [[0, 0, 0], [2, 0, 0], [2, 0, -1]]]
    found = joint_positions(read_skeleton(ARM), read_motion(motion))
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_first_frame_of_the_walk_is_the_known_pose(take):
    data = take("cmu_walk")
    first = dict(zip(data.feature_names, data.X[0], strict=True))
    for joint, place in {"head": (-1.84, 61.45, 1.47), "lfoot": (6.91, -86.66, 44.50)}.items():
        assert [first[f"{joint} {axis}"] for axis in "xyz"] == pytest.approx(place, abs=0.006)
    ends = np.r_[data.X, data.X_test].reshape(-1, 31, 3)[:, data.skeleton]
    assert np.ptp(np.linalg.norm(ends[:, :, 0] - ends[:, :, 1], axis=-1), axis=0).max() < 1e-3


@pytest.mark.parametrize(
    ("name", "sizes", "target"),
    [("cmu_walk", (343, 298), 3.0), ("cmu_swordplay", (938, 1033), 5.7)],
)
def test_atlas_recovers_poses_within_its_target(take, name, sizes, target):
    data = take(name)
    assert (len(data.X), len(data.X_test)) == sizes

    def fit_model(train):
        # The validation score is not looked at, so its fits may be cheap ones.
        is_whole = len(train) == len(data.X)
        return (Atlas(10, unwrap=None, random_state=0) if is_whole else NearestPoint()).fit(train)

    assert pose_error(data, Output(fit_model=fit_model)).value <= target


def test_a_damaged_file_is_named(tmp_path, monkeypatch):
    (tmp_path / "02.asf").write_text(ARM)
    monkeypatch.setenv("MANIBENCH_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"02\.asf is damaged"):
        load(**DATASETS["cmu_walk"].arguments)
