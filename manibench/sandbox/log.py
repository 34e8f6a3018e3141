"""Copies what a worker prints into the log of its current call, and keeps that log short.

The worker prints into a pipe, so that a log has one writer, and cutting it loses no last words.
"""

import contextlib
import io
import os
import threading
from pathlib import Path

LOG_BYTES = 2**20
END_OF_CALL = b"\0end of call\0"

_CUT = b"\n[The log is too long, so its middle is left out.]\n"
# A process that has slipped away from the guard could hold the pipe open for ever.
_PATIENCE_SECONDS = 10


class LogCopier:
    """Reads one worker's pipe until it closes."""

    def __init__(self, pipe: io.BufferedReader) -> None:
        self._log: Path | None = None
        self._complete = threading.Event()
        self._thread = threading.Thread(target=self._copy, args=(pipe,), daemon=True)
        self._thread.start()

    def begin(self, log: Path) -> None:
        """Add what comes to this log, up to `END_OF_CALL`."""
        self._complete.clear()
        self._log = log

    def finish(self) -> None:
        """Wait for all that the call printed. It has returned, or its process has been stopped."""
        if self._thread.is_alive():
            self._complete.wait(_PATIENCE_SECONDS)

    def _copy(self, pipe: io.BufferedReader) -> None:
        held = b""
        with pipe:
            while chunk := pipe.read1(LOG_BYTES // 4):
                text, ended, _ = (held + chunk).partition(END_OF_CALL)
                # The marker may come in two pieces.
                whole = len(text) if ended else _marker_start(text)
                self._append(text[:whole])
                held = text[whole:]
                if ended:
                    self._log = None
                    self._complete.set()
        self._append(held)
        self._complete.set()

    def _append(self, text: bytes) -> None:
        if not text or self._log is None:
            return
        # A full disk must not block the worker on its pipe.
        with contextlib.suppress(OSError), self._log.open("a+b") as file:
            file.write(text)
            if file.tell() > LOG_BYTES:
                part = LOG_BYTES // 4
                file.seek(-part, os.SEEK_END)
                tail = file.read()
                file.truncate(part)
                file.write(_CUT + tail)


def _marker_start(text: bytes) -> int:
    """Where the end of `text` begins to spell the marker, or else its length."""
    starts = range(max(len(text) - len(END_OF_CALL), 0), len(text) + 1)
    return next(start for start in starts if END_OF_CALL.startswith(text[start:]))
