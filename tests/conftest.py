import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

if folder := os.environ.get("MANIBENCH_DATA"):
    os.environ["MANIBENCH_DATA"] = str(Path(folder).resolve())


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def need_data():
    """Call it with a file's name to skip a test where that file is not at hand."""

    def need(name):
        folder = os.environ.get("MANIBENCH_DATA")
        if not folder or not (Path(folder) / name).is_file():
            pytest.skip(f"{name} is not in the folder that MANIBENCH_DATA names")

    return need
