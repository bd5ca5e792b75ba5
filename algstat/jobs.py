"""Long work under supervision: progress, Ctrl-C, and limits on time and memory.

The work runs in a thread, so that the caller stays free to hear Ctrl-C and watch the limits.
Python code calls `checkpoint()` between steps; a kernel polls `stop_flag()`.
"""

import math
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from algstat.errors import AlgstatError, MemoryLimitError, TimeLimitError, UnfinishedError

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

POLL_SECONDS = 0.05
QUIET_SECONDS = 1.0  # work that ends sooner shows no progress
MEMORY_RESERVE = 0.08  # the share of the machine's memory that is left to other programs


class GivingUp(Exception):
    """Raised by a route that leaves the job to the others."""


class _Stopped(BaseException):
    """Unwinds a thread whose answer is no longer wanted."""


@dataclass
class _Job:
    """What all the threads under one outermost job share."""

    note: str = ""
    found: list[Callable[[], Any]] = field(default_factory=list)  # outermost first


@dataclass(eq=False)
class _Thread:
    job: "_Job"
    stop: bytearray = field(default_factory=lambda: bytearray(1))
    stopped: threading.Event = field(default_factory=threading.Event)
    children: list["_Thread"] = field(default_factory=list)

    def halt(self) -> None:
        self.stop[0] = 1
        self.stopped.set()
        for child in self.children[:]:
            child.halt()


_current: ContextVar[_Thread | None] = ContextVar("job", default=None)


def checkpoint(note: str | None = None) -> None:
    """Leave the job if it was stopped; otherwise show `note` as its progress."""
    thread = _current.get()
    if thread is not None:
        if thread.stop[0]:
            raise _Stopped
        if note is not None:
            thread.job.note = note


def pause(seconds: float) -> None:
    """Sleep, unless the job is stopped."""
    if (thread := _current.get()) is not None:
        thread.stopped.wait(seconds)
        checkpoint()


def stop_flag() -> "np.ndarray":
    """A `uint8[1]` that turns non-zero when a kernel should return. Call `checkpoint` after it."""
    import numpy as np

    thread = _current.get()
    return np.frombuffer(thread.stop if thread else bytearray(1), np.uint8)


def supervise(
    label: str,
    *routes: Callable[[], T],
    timeout: float | None = None,
    memory: int | None = None,
    found: Callable[[], Any] | None = None,
    head_start: float = POLL_SECONDS,
) -> T:
    """The answer of the first of `routes` to finish; the others are stopped.

    Each route has `head_start` seconds on the next, so that an easy job runs just the first. A
    limit that one route meets is an error only if all fail. On Ctrl-C, or past `timeout` seconds or
    `memory` more bytes, the error carries `found()`, or that of a job that this one started. Jobs
    nest: stopping one stops those that it started.
    """
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise AlgstatError(f"timeout must be a positive number of seconds, got {timeout!r}")
    outer = _current.get()
    job = outer.job if outer else _Job()
    first = len(job.found)
    if found is not None:
        job.found.append(found)

    def salvage() -> Any:
        return next(filter(len, (found() for found in job.found[first:])), ())

    try:
        if outer and len(routes) == 1 and timeout is None and memory is None:
            return routes[0]()
        with _started(routes, job) as (outcomes, start_next), ExitStack() as stack:
            start, launched, show = time.monotonic(), 0, None
            allowed = math.inf if memory is None else _resident() + memory
            failures: list[BaseException] = []
            while len(failures) < len(routes):
                if failures or time.monotonic() - start >= head_start * launched:
                    start_next()
                    launched += 1
                try:
                    wait = min(POLL_SECONDS, head_start, timeout or math.inf)
                    succeeded, value = outcomes.get(timeout=wait)
                except queue.Empty:
                    checkpoint()
                    elapsed = time.monotonic() - start
                    _enforce(label, elapsed, timeout, allowed)
                    if outer is None and elapsed > QUIET_SECONDS:
                        show = show or stack.enter_context(_display())
                        show(f"{label}: {job.note} ({elapsed:.0f} s)")
                else:
                    if succeeded:
                        return value
                    checkpoint()
                    if not isinstance(value, AlgstatError | MemoryError | GivingUp):
                        raise value
                    failures.append(value)
            raise min(failures, key=lambda failure: isinstance(failure, GivingUp))
    except (UnfinishedError, KeyboardInterrupt) as error:
        vars(error).update(generators=salvage())
        raise
    except MemoryError:
        exhausted = MemoryLimitError(f"{label} ran out of memory")
        exhausted.generators = salvage()
        raise exhausted from None


@contextmanager
def _started(
    routes: tuple[Callable[[], Any], ...], job: _Job
) -> Iterator[tuple[queue.SimpleQueue, Callable[[], None]]]:
    """Yield the queue of (succeeded, value) outcomes, and a way to start each route's thread."""
    outcomes: queue.SimpleQueue = queue.SimpleQueue()
    state, outer = _Thread(job), _current.get()
    siblings = outer.children if outer else []
    siblings.append(state)

    def run(route: Callable[[], Any]) -> None:
        _current.set(state)
        try:
            outcomes.put((True, route()))
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # or a lost route's matrices would linger
            outcomes.put((False, error))

    threads = [threading.Thread(target=run, args=(route,), daemon=True) for route in routes]
    patience: float | None = 0.5
    waiting = threads[::-1]
    try:
        yield outcomes, lambda: waiting.pop().start() if waiting else None
        patience = None  # a losing route may be compiling; let that reach the cache
    finally:
        state.halt()
        siblings.remove(state)
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(patience)


def _resident() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def _enforce(label: str, elapsed: float, timeout: float | None, allowed: float) -> None:
    if timeout is not None and elapsed >= timeout:
        raise TimeLimitError(f"{label} did not finish in {timeout:g} s")
    if elapsed >= POLL_SECONDS:
        import psutil

        used, machine = _resident(), psutil.virtual_memory()
        if used > allowed or machine.available < MEMORY_RESERVE * machine.total < used:
            raise MemoryLimitError(f"{label} was stopped at {used / 2**30:.2f} GB of memory")


@contextmanager
def _display() -> Iterator[Callable[[str], None]]:
    """One line that rewrites itself, on a terminal or in a notebook; nothing in a pipe."""
    visible = sys.stderr.isatty() or "ipykernel" in sys.modules
    shown = ""

    def show(line: str) -> None:
        nonlocal shown
        if visible and line != shown:
            print(f"\r{line:{len(shown)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            shown = line

    try:
        yield show
    finally:
        show("")
