"""Worker processes that can be killed, so that limits hold even inside compiled code.

A process serves many graphs in turn, and is replaced only after it overruns or dies.
"""

import atexit
import json
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any

import psutil

from algstat.census.tasks import Row, Task
from algstat.census.worker import ANSWER
from algstat.errors import AlgstatError
from algstat.jobs import POLL_SECONDS

GRACE_SECONDS = 2.0  # the time that a process has to stop by itself
ATTEMPTS = 2  # a process may die through no fault of its graph


class _Died(Exception):
    """The process ended without an answer."""


class _Process:
    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", "from algstat.census.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the census, which then ends its workers
        )
        self._probe = psutil.Process(self._child.pid)
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._idle_bytes: int | None = None
        threading.Thread(target=self._listen, args=(self._child.stdout,), daemon=True).start()

    def _listen(self, output: Any) -> None:
        last_words = ""
        with output:
            for line in (line.decode(errors="replace").strip() for line in output):
                if line.startswith(ANSWER) and line.endswith("}"):
                    self._answers.put(json.loads(line.removeprefix(ANSWER)))
                else:
                    last_words = line or last_words
        ending = f"the worker process ended with status {self._child.wait()}"
        self._answers.put(_Died(f"{ending}: {last_words}" if last_words else ending))

    def _answer(self, patience: float | None) -> Any:
        if isinstance(answer := self._answers.get(timeout=patience), _Died):
            raise answer
        return answer

    def _resident(self) -> int:
        try:
            return self._probe.memory_info().rss
        except psutil.Error:
            return 0

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    @property
    def started(self) -> bool:
        return self._idle_bytes is not None

    def run(self, task: Task) -> Row:
        if self._idle_bytes is None:
            self._answer(None)
            self._idle_bytes = self._resident()
        ceiling = self._idle_bytes + (task.memory or math.inf)
        requests: Any = self._child.stdin
        with suppress(OSError, ValueError):  # the listener reports a process that has gone
            pickle.dump(task, requests)
            requests.flush()
        start = time.perf_counter()
        while True:
            with suppress(queue.Empty):
                answer = self._answer(POLL_SECONDS)
                # Memory that one graph leaves behind must not count against the next.
                left = self._resident() - self._idle_bytes
                if answer["spent"] or left > (task.memory or math.inf) / 4:
                    self.kill()
                return answer["row"]
            seconds = time.perf_counter() - start
            if self._resident() > ceiling:
                status, excess = "memory", f"needed over {(task.memory or 0) / 2**30:.3g} GB"
            elif seconds > (task.timeout or math.inf) + GRACE_SECONDS:
                status, excess = "timeout", f"did not finish in {task.timeout:g} s"
            else:
                continue
            self.kill()
            return task.row(status, seconds, f"the computation {excess}")

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()
        requests: Any = self._child.stdin
        with suppress(OSError):
            requests.close()


class Workers:
    """As many processes as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._all: set[_Process] = set()
        self._closed = False

    def run(self, task: Task) -> Row:
        for _ in range(ATTEMPTS):
            process, start = self._take(), time.perf_counter()
            try:
                return process.run(task)
            except _Died as death:
                reason = str(death)
            finally:
                self._give_back(process)
        if not process.started:
            raise AlgstatError(f"the census cannot start a worker: {reason}")
        return task.row("crashed", time.perf_counter() - start, reason)

    def _take(self) -> _Process:
        with self._lock:
            if self._closed:
                raise AlgstatError("the census was stopped")
            while self._idle and not self._idle[-1].alive:  # it waited too long for work
                self._retire(self._idle.pop())
            process = self._idle.pop() if self._idle else _Process()
            self._all.add(process)
            return process

    def _give_back(self, process: _Process) -> None:
        with self._lock:
            if process.alive:
                self._idle.append(process)
            else:
                self._retire(process)

    def _retire(self, process: _Process) -> None:
        process.kill()
        self._all.discard(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._all:
                process.kill()


def run_anywhere(task: Task) -> Row:
    """The row of a task, from the workers of whichever process an executor calls this in."""
    return _workers_of(os.getpid()).run(task)


@cache
def _workers_of(pid: int) -> Workers:
    """Keyed by process, since a forked one must not talk to its parent's workers."""
    workers = Workers()
    atexit.register(workers.close)
    return workers
