import os
from functools import partial

import pytest

from kgbuild import UsageError
from kgbuild.parallel.workers import Lost, Processes
from tests.ingest.acts import act


def results(tasks, n_workers=1, time_limit=120):
    with Processes(None, n_workers, time_limit) as pool:
        return list(pool.map(partial(pool.run, act), tasks))


def test_results_keep_their_order():
    assert results(range(1, 40), n_workers=3) == [1 / n for n in range(1, 40)]


def test_a_crash_or_an_exception_costs_one_task():
    first, crashed, raised, last = results([1, "crash", 0, 2])
    assert (first, last) == (1, 0.5) and "crashed" in crashed.cause and "ZeroDivisionError" in raised.cause


def test_a_worker_is_kept_until_it_loses_a_task():
    first, second, _, third = results(["pid", "pid", 0, "pid"])
    assert first == second != third


def test_a_hung_worker_is_stopped():
    assert results(["hang"], time_limit=0.5) == [Lost("reading it took over 0.5 seconds")]


def test_an_error_that_is_no_fault_of_the_task_ends_the_run():
    with pytest.raises(UsageError, match="no"):
        results(["refuse", "hang"])


def test_no_worker_outlives_a_run_that_is_left_early():
    with Processes(None, 1) as pool:
        pid = next(pool.map(partial(pool.run, act), ["pid", "hang"]))
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_tasks_are_drawn_only_as_they_are_needed():
    tasks = iter(range(1, 1000))
    with Processes(None, 1) as pool:
        next(pool.map(partial(pool.run, act), tasks))
    assert next(tasks) < 10
