"""Steps that misbehave on cue. Workers import this, so it imports little."""

import os
import signal
import time
from pathlib import Path

from kgbuild import UsageError


def act(_, task):
    print("a library's chatter")
    if task == "crash":
        os._exit(9)
    if task == "hang":
        time.sleep(600)
    if task == "refuse":
        raise UsageError("no")
    return os.getpid() if task == "pid" else 1 / task


def kill_the_actor(_, mark):
    """Every time, or with the path of a mark only the first time."""
    if not (mark and Path(mark).exists()):
        if mark:
            Path(mark).touch()
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(600)
    return "done"
