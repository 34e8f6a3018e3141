"""Times a command whose runs are all in the store, on a large store and on a small one.

    python benchmarks/cached.py FOLDER

FOLDER is one that `report_size.py` has filled with 5,200 runs.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = "from manibench.cli.main import main; main()"
COMMAND = [sys.executable, "-c", PROGRAM, "-m", "method=pca,lle", "dataset=digits", "dim=2"]


def seconds(store):
    start = time.perf_counter()
    subprocess.run([*COMMAND, f"out={store}"], check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as small:
        stores = Path(sys.argv[1], "store"), small
        # The first round fits the runs and draws the reports.
        _, *rounds = ([seconds(store) for store in stores] for _ in range(4))
    on_large, on_small = map(statistics.median, zip(*rounds, strict=True))
    print(f"large {on_large:.2f} s, small {on_small:.2f} s, ratio {on_large / on_small:.2f}")


if __name__ == "__main__":
    main()
