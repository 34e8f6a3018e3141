"""What `fit_seconds` counts."""

import time

import numba
from numba.core.event import trigger_event

from manibench.numerics.sharing import sharing
from manibench.run.fitting import Fitted, _timing


def test_compiling_is_left_out_and_the_rest_is_counted(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(numba.core.event, "timer", lambda: now[0])
    with sharing("test") as savings, _timing(fitted := Fitted(savings)):
        now[0] += 2
        with trigger_event("numba:compile"):
            now[0] += 60
        now[0] += 3
    assert fitted.seconds == 5
