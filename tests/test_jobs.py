"""Supervision: races, limits, progress and Ctrl-C."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from algstat import AlgstatError, jobs
from algstat.errors import MemoryLimitError, TimeLimitError
from algstat.jobs import checkpoint, stop_flag, supervise


def forever():
    while True:
        checkpoint("still going")
        time.sleep(0.001)


def fail():
    raise AlgstatError("no way")


def test_the_first_answer_wins_and_the_other_routes_end():
    before = set(threading.enumerate())
    assert supervise("race", forever, fail, lambda: 3, head_start=0.001) == 3
    assert set(threading.enumerate()) <= before


def test_an_easy_job_runs_only_its_first_route():
    started = []
    assert supervise("race", lambda: 1, lambda: started.append(2), head_start=60) == 1
    assert not started


def test_an_error_is_raised_if_every_route_fails():
    with pytest.raises(AlgstatError, match="no way"):
        supervise("race", fail, fail)


def test_a_fault_in_one_route_is_not_hidden_by_another():
    with pytest.raises(ZeroDivisionError):
        supervise("race", lambda: 1 / 0, forever)


def test_a_timeout_carries_what_an_inner_job_found_and_stops_its_kernel():
    ended = threading.Event()

    def kernel():
        flag = stop_flag()
        while not flag[0]:
            time.sleep(0.001)
        ended.set()
        checkpoint()

    with pytest.raises(TimeLimitError, match=r"outer did not finish in 0\.2 s") as stop:
        supervise(
            "outer", lambda: supervise("inner", kernel, timeout=60, found=lambda: [7]), timeout=0.2
        )
    assert stop.value.generators == [7] and ended.wait(10)


def test_an_inner_timeout_leaves_the_outer_job_running():
    def work():
        with pytest.raises(TimeLimitError):
            supervise("inner", forever, timeout=0.01)
        checkpoint()
        return "done"

    assert supervise("outer", work) == "done"


def test_running_out_of_memory():
    def allocate():
        raise MemoryError

    for route in forever, allocate:
        with pytest.raises(MemoryLimitError, match="memory") as stop:
            supervise("job", route, memory=1, found=lambda: [7])
        assert stop.value.generators == [7]


@pytest.mark.parametrize("timeout", [0, -1, "5", float("nan")])
def test_a_timeout_must_be_positive(timeout):
    with pytest.raises(AlgstatError, match="timeout"):
        supervise("job", forever, timeout=timeout)


@pytest.mark.parametrize("place", ["terminal", "notebook", "pipe"])
def test_progress_is_shown_but_not_in_a_pipe(place, monkeypatch, capsys):
    monkeypatch.setattr(jobs, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: place == "terminal")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    with pytest.raises(TimeLimitError):
        supervise("job", forever, timeout=0.3)
    assert ("job: still going" in capsys.readouterr().err) == (place != "pipe")


INTERRUPTED = """
import signal, threading
from tests.singular import cyclic

signal.signal(signal.SIGINT, signal.default_int_handler)
cyclic(4).degree()
try:
    threading.Timer(0.5, print, ["working"], {"flush": True}).start()
    cyclic(11).degree()
except KeyboardInterrupt as stop:
    print(stop.generators, cyclic(5).degree())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="no signal to send")
def test_ctrl_c_stops_the_engine_and_leaves_it_usable(request):
    command, root = [sys.executable, "-c", INTERRUPTED], request.config.rootpath
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "working\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == "() 70\n"
        finally:
            process.kill()
    assert process.returncode == 0
