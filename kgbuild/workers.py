"""Worker processes that may crash or hang at the cost of one task.

They are plain child processes and not `multiprocessing`'s, which would run a user's script again
or fork a process that has threads.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import LifoQueue, SimpleQueue
from typing import Any, TypeVar

from kgbuild.errors import KgbuildError

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_IN_FLIGHT_PER_WORKER = 4
_MOST_DEFAULT_WORKERS = 8  # each holds a model in memory


@dataclass(frozen=True, slots=True)
class Lost:
    """In place of a result: the task raised, killed its worker, or was stopped at the time limit."""

    cause: str


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_DEFAULT_WORKERS)


def run_in_workers(
    function: Callable[[Task], Result], tasks: Iterable[Task], n_workers: int, time_limit: float
) -> Generator[tuple[Task, Result | Lost]]:
    """Each task with its result, in order. A worker starts when needed, and keeps its own `function`."""
    workers = [_Worker(function, time_limit) for _ in range(n_workers)]
    idle: LifoQueue[_Worker] = LifoQueue()
    for worker in workers:
        idle.put(worker)

    def run(task: Task) -> tuple[Task, Result | Lost]:
        worker = idle.get()
        try:
            return task, worker.run(task)
        finally:
            idle.put(worker)

    in_flight: deque[Future[tuple[Task, Result | Lost]]] = deque()
    with ThreadPoolExecutor(n_workers) as threads:
        try:
            for task in tasks:
                in_flight.append(threads.submit(run, task))
                if len(in_flight) >= _TASKS_IN_FLIGHT_PER_WORKER * n_workers:
                    yield in_flight.popleft().result()
            while in_flight:
                yield in_flight.popleft().result()
        finally:
            for worker in workers:
                worker.retire()


class _Worker:
    def __init__(self, function: Callable[[Any], Any], time_limit: float) -> None:
        self._function, self._time_limit = function, time_limit
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self._lock = threading.Lock()

    def run(self, task: Any) -> Any:
        with self._lock:
            if self._retired:
                return Lost("the work was called off")
            messages = [task] if self._process else [self._function, task]
            process = self._process = self._process or _start_process()
        assert process.stdin and process.stdout
        timer = threading.Timer(self._time_limit, process.kill)
        timer.daemon = True
        started = time.monotonic()
        timer.start()
        try:
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._stop()
            if time.monotonic() - started >= self._time_limit:
                return Lost(f"reading it took over {self._time_limit:g} seconds")
            return Lost("the reader crashed on it, or ran out of memory")
        finally:
            timer.cancel()
        if isinstance(result, KgbuildError):
            raise result
        return result

    def retire(self) -> None:
        self._retired = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
                with suppress(OSError), self._process:  # closes its pipes, and waits for it
                    self._process = None


def _start_process() -> subprocess.Popen[bytes]:
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
    return subprocess.Popen(
        [sys.executable, "-P", "-c", "import kgbuild.workers; kgbuild.workers._serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | one_thread | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C reaches the parent alone, which then stops its workers
    )


def _serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the results
    messages: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        # In a thread of its own, this ends even a hung worker when its parent dies.
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    function = messages.get()
    while True:
        try:
            result = function(messages.get())
        except KgbuildError as error:
            result = error
        except ImportError as error:  # no fault of this task: every other would fail alike
            result = KgbuildError(f"kgbuild's installation is broken ({error}); install it again")
        except Exception as error:
            result = Lost(
                f"the reader failed on it ({type(error).__name__}: {' '.join(str(error).split())[:200]})"
            )
        try:
            pickle.dump(result, results)
            results.flush()
        except BrokenPipeError:
            os._exit(0)
