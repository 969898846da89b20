"""A pool of workers on a Ray cluster. Ray places the actors; each keeps a worker process as its child.

So the two kinds of death can be told apart: a file that kills the child has failed, while the task of an
actor that is killed goes to another. Ray is optional, and is imported only where it is used.
"""

import hashlib
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.link.catalogue import load_catalogue
from kgbuild.parallel.workers import (
    CALLED_OFF,
    CRASHED,
    SECONDS_PER_TASK,
    Lost,
    Pool,
    Result,
    State,
    Task,
    Worker,
)

_ATTEMPTS = 4  # Ray kills an actor whose node runs out of memory, which one file can cause every time
_SECONDS_OF_GRACE = 60  # past its child's time limits, a silent actor counts as dead
_POLL_SECONDS = 0.2
_CODE = ("*.py", "parallel/*.py", "read/**/*.py", "ner/**/*.py", "link/**/*.py")
_LIBRARIES = ("pypdfium2", "lxml", "markdown-it-py", "pylatexenc", "tokenizers", "onnxruntime")


def installation() -> dict[str, str]:
    """What decides a paper's facts, beside the files that travel."""
    code = hashlib.sha256()
    for pattern in _CODE:
        for path in sorted(Path(__file__).parents[1].glob(pattern)):
            code.update(path.read_bytes())
    return {
        **{name: version(name) for name in ("kgbuild", *_LIBRARIES)},
        "kgbuild code": code.hexdigest()[:16],
        "kgbuild catalogues": load_catalogue().fingerprint,
    }


class KgbuildActor:
    def __init__(self, state: object, time_limit: float) -> None:
        self._worker = Worker(state, time_limit)
        self._installation = installation()

    def describe(self) -> tuple[str, dict[str, str]]:
        return socket.gethostname(), self._installation

    def run(self, step: Callable[[Any, Task], Result], task: Task) -> Result | Lost:
        result = self._worker.run(step, task)
        # A node that is shutting down may end the child just before its actor.
        return self._worker.run(step, task) if result is CRASHED else result


class Actors(Pool[State]):
    def __init__(
        self,
        state: State,
        size: int,
        *,
        n_cpus: int = 1,
        n_gpus: int = 0,
        time_limit: float = SECONDS_PER_TASK,
    ) -> None:
        import ray

        super().__init__(size)
        self._class: Any = ray.remote(num_cpus=n_cpus, num_gpus=n_gpus)(KgbuildActor)
        self._state, self._time_limit = state, time_limit
        self._installation = installation()
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._retired = False
        for _ in range(size):
            self._hire()

    def run(self, step: Callable[[State, Task], Result], task: Task) -> Result | Lost:
        import ray
        from ray.exceptions import OutOfMemoryError, RayActorError, RayError, RayTaskError

        n_attempts = 0
        while n_attempts < _ATTEMPTS:
            actor = self._idle.get()
            if self._retired:
                self._idle.put(actor)  # wakes the next thread
                return CALLED_OFF
            try:
                self._check(*self._wait_for(actor.describe.remote()))
                n_attempts += 1  # only now: an actor that was dead already says nothing of this task
                result: Result | Lost = self._wait_for(actor.run.remote(step, task))
            except RayTaskError as error:
                raise (error.cause if isinstance(error.cause, KgbuildError) else _ray_failed(error)) from None
            except (RayActorError, OutOfMemoryError, TimeoutError) as error:
                if isinstance(error, RayActorError) and error.actor_init_failed:
                    raise UsageError(
                        f"a node cannot run this kgbuild ({_last_line(error)}); "
                        "install the same kgbuild on every node"
                    ) from None
                if not self._retired:
                    ray.kill(actor)
                    self._hire()
            except RayError as error:
                raise _ray_failed(error) from None
            else:
                self._idle.put(actor)
                return result
        return Lost(f"{_ATTEMPTS} actors died on it, or ran out of memory")

    def _hire(self) -> None:
        """An actor gets work only once it answers, so no task waits on one that Ray has no room for."""
        actor = self._class.remote(self._state, self._time_limit)
        actor.describe.remote().future().add_done_callback(lambda _: self._idle.put(actor))

    def _check(self, node: str, theirs: dict[str, str]) -> None:
        for part, ours in self._installation.items():
            if theirs.get(part) != ours:
                raise UsageError(
                    f"the node {node} has {part} {theirs.get(part)} and this machine has {ours}, "
                    "which could change the results; install the same on every node"
                )

    def _wait_for(self, call: Any) -> Any:
        import ray

        deadline = time.monotonic() + 2 * self._time_limit + _SECONDS_OF_GRACE
        while not self._retired and time.monotonic() < deadline:
            with suppress(ray.exceptions.GetTimeoutError):
                return ray.get(call, timeout=_POLL_SECONDS)
        raise TimeoutError

    def _retire(self) -> None:
        self._retired = True
        self._idle.put(None)


def _ray_failed(error: Exception) -> KgbuildError:
    return KgbuildError(f"Ray failed ({_last_line(error)}); finished papers are kept, so run it again")


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
