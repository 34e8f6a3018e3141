import numpy as np
import pytest


def test_a_spoilt_file_loses_its_scores_until_it_is_mended_and_a_removed_one_keeps_them(lab):
    Y, path = np.random.default_rng(1).normal(size=(120, 2)), lab.cwd / "mine.npy"

    def shown(status):
        options = "dataset=blobs", "metrics=spread", "embeddings=[mine.npy]"
        lab.run("method=columns", *options, status=status)
        [row] = lab.results().query("method == 'mine'").itertuples()
        return row.value if row.status == "ok" else row.message

    np.save(path, Y)
    assert shown(0) == pytest.approx(Y.std())
    np.save(path, Y[1:])
    assert "It has 119 rows" in shown(1)
    np.save(path, Y)
    assert shown(0) == pytest.approx(Y.std())
    path.unlink()
    assert shown(1) == pytest.approx(Y.std())
