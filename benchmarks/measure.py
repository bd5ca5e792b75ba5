"""Timing and tables, shared by every suite."""

import statistics
import threading
import time
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Timing:
    value: Any
    wall: float
    cpu: float
    megabytes: float  # the peak resident memory of the whole process


def timed(work):
    """Run `work()` once. Warm it up first on another input, to leave start-up out."""
    process, done = psutil.Process(), threading.Event()
    peak = process.memory_info().rss

    def watch():
        nonlocal peak
        while not done.wait(0.05):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        value = work()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    finally:
        done.set()
    return Timing(value, wall, cpu, max(peak, process.memory_info().rss) / 2**20)


def row(*cells):
    """Print one row of a Markdown table."""
    print("|", " | ".join(map(_cell, cells)), "|", flush=True)


def header(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def summary(label, ratios):
    """Print the geometric mean and the least of the ratios peer / ours."""
    if ratios:
        mean, least = _cell(statistics.geometric_mean(ratios)), _cell(min(ratios))
        print(f"\n{label}: {mean} times over {len(ratios)} cases, least {least}", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "–" if value is None else str(value)
