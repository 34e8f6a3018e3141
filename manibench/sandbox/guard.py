"""Makes sure that no process outlives the one that started it, even after SIGKILL.

Processes inherit a marker in their environment. A small watcher holds a pipe from the owner, and
when that closes, it stops every process with the marker. It runs this file as a script.
"""

import contextlib
import subprocess
import sys
import uuid

import psutil


class Guard:
    """A watcher for the processes that are started with `environment`."""

    def __init__(self) -> None:
        self._marker = f"MANIBENCH_GUARD_{uuid.uuid4().hex.upper()}"
        self.environment = {self._marker: "1"}
        self._watcher = subprocess.Popen(
            [sys.executable, "-P", __file__, self._marker],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def stop_all(self, grace: float = 0) -> None:
        """Stop the marked processes now."""
        _stop(self._marker, grace)

    def dismiss(self) -> None:
        """End the watcher, and leave the marked processes alone."""
        self._watcher.kill()
        self._watcher.communicate()


def _stop(marker: str, grace: float) -> None:
    marked = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if marker in process.environ():
                marked |= {process, *process.children(recursive=True)}
    if grace:
        # A pool's clean-up process ignores SIGTERM, and needs a moment after the others have gone.
        for process in marked:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        psutil.wait_procs(marked, timeout=grace)
    for process in marked:
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    sys.stdin.read()
    _stop(sys.argv[1], grace=1)
