"""The program of a worker process: pickled tasks on its input, rows on its output."""

import json
import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from typing import Any

from algstat.census.tasks import Task, compute
from algstat.graphs.graph import Graph

ANSWER = "answer: "  # tells a row from whatever a library may print
IDLE_SECONDS = 60

# An ideal that takes a saturation, so that no graph's time limit pays for loading the kernels.
_REHEARSAL = Task(Graph("1 -> 2 -> 3 -> 4 -> 5, 1 -> 3 -> 5, 2 -> 5"), {"model": "gaussian"})


def serve() -> None:
    tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    compute(_REHEARSAL)
    threads = threading.active_count()
    _answer(None, spent=False)
    with suppress(queue.Empty):
        while True:
            row = compute(tasks.get(timeout=IDLE_SECONDS))
            # Work that did not heed its stop would slow every later graph.
            _answer(row, spent=row["status"] != "done" and threading.active_count() > threads)
    os._exit(0)


def _listen(tasks: "queue.SimpleQueue[Task]") -> None:
    """Pass tasks on, and end the process when the census has gone, even if it was killed."""
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(row: Any, spent: bool) -> None:
    print("\n" + ANSWER + json.dumps({"row": row, "spent": spent}), flush=True)
