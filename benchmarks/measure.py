"""Timing, memory and reporting that all benchmarks share."""

import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command, **options):
    """Wall time of a command, and the peak resident memory of all its processes together."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    parent = psutil.Process(process.pid)
    ended = threading.Event()
    threading.Thread(target=lambda: (process.wait(), ended.set())).start()
    while not ended.is_set():
        with suppress(psutil.Error):
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        ended.wait(0.1)
    if process.returncode:
        raise SystemExit(f"{command[0]} failed with status {process.returncode}")
    return Cost(time.perf_counter() - start, peak / 1e6)


def best_of(repeats, work):
    """The shortest time that `work` takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_turns(rounds, sides):
    """Each side's shortest time. They take turns, so that a slow spell falls on all of them."""
    times = [[best_of(1, side) for side in sides] for _ in range(rounds)]
    return list(map(min, zip(*times, strict=True)))


def megabytes_in(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def print_table(header, rows):
    """A Markdown table, a row at a time, so that a long run shows each figure as it has it."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
    print()


def _cell(value):
    """Counts in full, and measurements to three figures, with at most four decimals."""
    if isinstance(value, float):
        rounded = float(f"{value:.3g}")
        decimals = sum(abs(rounded) < bound for bound in (100, 10, 1, 0.1))
        return f"{rounded:,.{decimals}f}"
    return f"{value:,}" if isinstance(value, int) else value or ""
