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
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import LifoQueue, SimpleQueue
from typing import Any, Generic, Self, TypeVar

from kgbuild.errors import KgbuildError

State = TypeVar("State")
Task = TypeVar("Task")
Result = TypeVar("Result")

SECONDS_PER_TASK = 300
_TASKS_IN_FLIGHT_PER_WORKER = 4
_MOST_DEFAULT_WORKERS = 8  # each holds a model in memory


@dataclass(frozen=True, slots=True)
class Lost:
    """In place of a result: the task raised, killed its worker, or was stopped at the time limit."""

    cause: str


CRASHED = Lost("the reader crashed on it, or ran out of memory")
CALLED_OFF = Lost("the work was called off")


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_DEFAULT_WORKERS)


class Pool(ABC, Generic[State]):
    """Workers that each keep their own copy of one state, such as a model that is slow to load."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size)  # each only waits for a worker

    @abstractmethod
    def run(self, step: Callable[[State, Task], Result], task: Task) -> Result | Lost:
        """Wait for a free worker, and then for its `step(state, task)`. A KgbuildError is raised here."""

    @abstractmethod
    def _retire(self) -> None:
        """Make every `run` return at once, now and later."""

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        ahead: int = _TASKS_IN_FLIGHT_PER_WORKER,
    ) -> Iterator[Result]:
        """Results in order, with at most `ahead` tasks a worker under way. `function` calls `run`."""
        in_flight: deque[Future[Result]] = deque()
        for task in tasks:
            in_flight.append(self._threads.submit(function, task))
            while in_flight and (len(in_flight) >= ahead * self.size or in_flight[0].done()):
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._retire()
        self._threads.shutdown(cancel_futures=True)


class Processes(Pool[State]):
    """Children of this process. One starts only when those that have started are busy."""

    def __init__(self, state: State, size: int, time_limit: float = SECONDS_PER_TASK) -> None:
        super().__init__(size)
        self._workers = [Worker(state, time_limit) for _ in range(size)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def run(self, step: Callable[[State, Task], Result], task: Task) -> Result | Lost:
        worker = self._idle.get()
        try:
            return worker.run(step, task)
        finally:
            self._idle.put(worker)

    def _retire(self) -> None:
        for worker in self._workers:
            worker.retire()


class Worker:
    """One child process at a time: a new one takes over after each lost task."""

    def __init__(self, state: object, time_limit: float) -> None:
        self._state, self._time_limit = state, time_limit
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self._lock = threading.Lock()

    def run(self, step: Callable[[Any, Task], Result], task: Task) -> Result | Lost:
        with self._lock:
            if self._retired:
                return CALLED_OFF
            messages = [(step, task)] if self._process else [self._state, (step, task)]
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
            result: Result | Lost | KgbuildError = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            is_late = time.monotonic() - started >= self._time_limit
            result = Lost(f"reading it took over {self._time_limit:g} seconds") if is_late else CRASHED
        finally:
            timer.cancel()
        if isinstance(result, KgbuildError):
            raise result
        if isinstance(result, Lost):
            self._stop()  # after a CUDA error, every later call in that process fails too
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
        [sys.executable, "-P", "-c", "import kgbuild.parallel.workers; kgbuild.parallel.workers._serve()"],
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
    state = messages.get()
    while True:
        step, task = messages.get()
        try:
            result = step(state, task)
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
