"""A worker's log keeps its first and last words, however they arrive."""

import io
import logging
import time
from contextlib import closing

from hypothesis import given, settings
from hypothesis import strategies as st

from manibench.sandbox.log import END_OF_CALL, LOG_BYTES, LogCopier
from manibench.sandbox.worker import Worker


class Pieces(io.RawIOBase):
    """A pipe that gives these pieces, once the log is named."""

    def __init__(self, pieces):
        self.pieces, self.open = list(filter(None, pieces)), False

    def read1(self, size):
        while not self.open:
            time.sleep(0.001)
        return self.pieces.pop(0) if self.pieces else b""


def copied(pieces, log):
    pipe = Pieces(pieces)
    copier = LogCopier(pipe)
    copier.begin(log)
    pipe.open = True
    copier.finish()
    return log.read_bytes() if log.exists() else b""


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([b"a", b"\n", b"\0", b"\0end of"])).map(b"".join),
    st.lists(st.integers(0, 60)).map(sorted),
    st.booleans(),
)
def test_the_log_is_what_was_printed_wherever_the_pipe_divides_it(
    tmp_path_factory, printed, cuts, returned
):
    stream = printed + END_OF_CALL * returned
    pieces = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert copied(pieces, tmp_path_factory.mktemp("log") / "log") == printed


def test_last_words_survive_a_cut_that_they_cause(tmp_path):
    log = copied([b"first", b"x" * (LOG_BYTES - 7), b"last", END_OF_CALL], tmp_path / "log")
    assert len(log) < LOG_BYTES
    assert log.startswith(b"first")
    assert log.endswith(b"xlast")


def test_each_call_has_its_own_log(tmp_path):
    with closing(Worker(1)) as worker:
        for turn in range(50):
            worker.call(tmp_path / f"{turn}.log", print, turn)
            assert (tmp_path / f"{turn}.log").read_text() == f"{turn}\n"


def test_an_onlooker_hears_what_a_plugin_is_doing(tmp_path):
    def work():
        logging.getLogger("manibench.progress").info("finding %s", "neighbours")

    steps = set()
    with closing(Worker(1)) as worker:
        worker.onlooker = lambda step, seconds: steps.add(step)
        worker.call(tmp_path / "log", work)
    assert "start-up, finding neighbours" in steps
    assert not (tmp_path / "log").exists()
