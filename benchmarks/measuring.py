"""What a `kgbuild` command or a function costs. Memory is read from /proc, so this needs Linux."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

QUESTION = "papers using A100 40GB"
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True, slots=True)
class Run:
    """One command. CPU time counts every process that it waited for, as `time` does."""

    wall_seconds: float
    cpu_seconds: float
    main_mb: float
    workers_mb: tuple[float, ...]
    output: str

    @property
    def total_mb(self) -> float:
        """The sum of each process's own peak."""
        return self.main_mb + sum(self.workers_mb)


def run_kgbuild(*arguments: object) -> Run:
    command = [sys.executable, "-m", "kgbuild", *map(str, arguments)]
    print("kgbuild", *command[3:], file=sys.stderr)
    peaks: dict[int, float] = {}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        finished = thread.submit(process.communicate)
        while wait([finished], _SECONDS_BETWEEN_LOOKS).not_done:
            peaks |= _peaks_of_family(process.pid)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    output, messages = finished.result()
    if process.returncode:
        sys.exit(f"that command failed, so its cost means nothing:\n{messages}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(wall, cpu, peaks.pop(process.pid, 0), tuple(peaks.values()), output)


def in_fresh_process(function: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """The function's result, and the peak memory in MB of a process that did nothing else."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result(), process.submit(_own_peak_mb).result()


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="kgbuild-benchmark-")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, as the docs have it."""
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|")
    print(flush=True)


def _own_peak_mb() -> float:
    return _peaks_of_family(os.getpid())[os.getpid()]


def _peaks_of_family(pid: int) -> dict[int, float]:
    """`ru_maxrss` would not do: it gives one process only, and starts from the size of its parent."""
    peaks = {}
    with suppress(OSError):  # the process has just ended
        if kibibytes := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            peaks[pid] = int(kibibytes[1]) * 1024 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                peaks |= _peaks_of_family(int(child))
    return peaks
