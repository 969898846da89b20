"""Ray is only ever imported in child processes, which get the environment of `local_cluster`."""

import json
import os
import shutil
import signal
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from kgbuild import Graph, UsageError
from kgbuild.ner.config import CONFIG_FILE, SHIPPED_EXTRACTOR
from kgbuild.parallel.cluster import share_out
from tests.conftest import EXAMPLES, REPOSITORY
from tests.ingest.local_cluster import LocalCluster, free_port
from tests.ingest.test_faults import n_stored, wait_for
from tests.made_up import exported, write

ACTOR = "ray::KgbuildActor"


@pytest.mark.parametrize(
    ("resources", "device", "n_workers", "shares"),
    [
        ({"CPU": 16.0}, "auto", None, ("cpu", 16, 0)),
        ({"CPU": 16.0, "GPU": 2.0}, "auto", None, ("cuda", 14, 2)),
        ({"CPU": 16.0, "GPU": 2.0}, "cpu", 3, ("cpu", 3, 0)),
        ({"CPU": 1.0, "GPU": 2.0}, "cuda", None, ("cuda", 1, 2)),
        ({}, "auto", 50, ("cpu", 50, 0)),
    ],
)
def test_a_cluster_is_shared_out(resources, device, n_workers, shares):
    assert share_out(resources, device, n_workers) == shares


def test_a_cluster_with_no_cpus_is_not_waited_for():
    with pytest.raises(UsageError, match="no CPUs"):
        share_out({"memory": 1e9}, "auto", None)


@pytest.mark.parametrize(
    ("address", "device", "message"),
    [
        ("local", "auto", "no address"),
        ("", "auto", "no address"),
        ("auto", "auto", "'local' is no address"),
        ("127.0.0.1", "auto", "no address"),
        ("127.0.0.1:99999", "auto", "no address"),
        ("ray://127.0.0.1:{port}", "auto", "no address"),
        ("127.0.0.1:{port}", "auto", "no Ray cluster answers"),
        ("127.0.0.1:{port}", "cuda:1", "shares out the GPUs"),
    ],
)
def test_a_wrong_call_starts_no_cluster_and_no_graph(address, device, message, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    monkeypatch.setattr("kgbuild.parallel.cluster.find_spec", lambda _: True)
    monkeypatch.setitem(sys.modules, "ray", None)  # importing it would raise
    with pytest.raises(UsageError, match=message):
        Graph(tmp_path / "graph").ingest(EXAMPLES, ray=address.format(port=free_port()), device=device)
    assert not (tmp_path / "graph").exists()


def test_without_ray_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(UsageError, match=r"pip install 'kgbuild\[ray\]'"):
        Graph(tmp_path / "graph").ingest(EXAMPLES, ray="auto")


@pytest.fixture(scope="module")
def cluster():
    # Ray's sockets live in this folder, and pytest's would make their paths too long.
    with (
        TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home,
        closing(LocalCluster(Path(home))) as cluster,
    ):
        assert cluster.address.startswith("127.0.0.1:")
        yield cluster


def refusal(process):
    _, said = process.communicate()
    assert process.returncode == 2 and said.count("\n") == 1, said
    return said


@pytest.mark.extended
def test_cuda_needs_a_gpu_in_the_cluster(cluster, tmp_path):
    assert "has no GPU" in refusal(cluster.ingest(EXAMPLES, "--device", "cuda", cwd=tmp_path))


@pytest.mark.extended
def test_a_wrong_token_is_named(cluster, tmp_path):
    process = cluster.ingest(EXAMPLES, cwd=tmp_path, RAY_AUTH_TOKEN="0" * 64)
    *_, last_line = process.communicate()[1].splitlines()  # Ray logs a line of its own first
    assert process.returncode == 2 and "token is missing or wrong" in last_line


@pytest.mark.extended
def test_a_node_with_other_code_is_refused(cluster, tmp_path):
    changed = shutil.copytree(REPOSITORY / "kgbuild", tmp_path / "kgbuild") / "link" / "paper.py"
    changed.write_text(changed.read_text("utf-8") + "# changed\n", "utf-8")
    assert "has kgbuild code" in refusal(cluster.ingest(EXAMPLES, cwd=tmp_path))
    assert n_stored(Graph(tmp_path / "kgbuild-graph")) == 0


FAULTS = """
import json, sys
from functools import partial
from pathlib import Path
from kgbuild.parallel.actors import Actors
from kgbuild.parallel.cluster import join
from tests.ingest.acts import act, kill_the_actor

# Ray has room for only two of the three.
with join(sys.argv[1], Path.cwd()), Actors(None, 3, time_limit=6) as pool:
    results = list(pool.map(partial(pool.run, act), ["hang", 1, "crash", 2]))
    results += [pool.run(kill_the_actor, Path("mark").resolve()), pool.run(kill_the_actor, None)]
Path("results").write_text(json.dumps([getattr(result, "cause", result) for result in results]))
"""


@pytest.mark.extended
def test_a_faulty_task_costs_itself_and_a_killed_actor_nothing(cluster, tmp_path):
    (tmp_path / "faults.py").write_text(FAULTS)
    _, said = cluster.python("faults.py", cluster.address, cwd=tmp_path).communicate()
    assert (tmp_path / "results").exists(), said
    hung, first, crashed, second, killed_once, killed_always = json.loads((tmp_path / "results").read_text())
    assert (first, second, killed_once) == (1, 0.5, "done")
    assert "took over" in hung and "crashed" in crashed and "actors died" in killed_always


@pytest.mark.extended
def test_the_export_is_a_local_runs_after_ctrl_c_killed_actors_and_a_lost_node(cluster, tmp_path):
    """The last test, as it costs the cluster a node. Paths are relative, so no actor can open them."""
    papers = shutil.copytree(EXAMPLES, tmp_path / "papers")
    for n in range(80):
        sentences = f"We trained on {n + 2} A100 GPUs with PyTorch 2.{n} and the Lampwick library. " * 8
        write(papers / f"{n}.md", sentences, title=f"Paper {n}", abstract=f"Number {n}.")
    (papers / "zero.pdf").touch()
    extractor = shutil.copytree(SHIPPED_EXTRACTOR, tmp_path / "own")
    settings = json.loads((extractor / CONFIG_FILE).read_text()) | {"fingerprint": "own", "threshold": 0.9}
    (extractor / CONFIG_FILE).write_text(json.dumps(settings))
    local, spread = Graph(tmp_path / "local"), Graph(tmp_path / "spread")
    for graph in (local, spread):
        (graph.directory / "catalogues").mkdir(parents=True)
        (graph.directory / "catalogues" / "software.csv").write_text("name,aliases\nWickTools,Lampwick\n")
    call = ("papers", "--graph", "spread", "--extractor", "own")

    with cluster.ingest(*call, cwd=tmp_path) as process:
        wait_for(spread, 5, process)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().startswith("Stopped.") and process.wait() == 130
    while cluster.pids(ACTOR):
        time.sleep(0.1)

    with cluster.ingest(*call, cwd=tmp_path) as process:
        wait_for(spread, n_stored(spread) + 5, process)
        while len(actors := cluster.pids(ACTOR)) < 2:
            assert process.poll() is None
        for actor in actors:
            os.kill(actor, signal.SIGKILL)
        assert n_stored(spread) < 75
        cluster.kill_second_node()
        printed, said = process.communicate()
    assert not printed
    assert process.returncode == 1 and "Could not read 1 file" in said and "Traceback" not in said

    local.ingest(papers, extractor=extractor, device="cpu", workers=1)
    assert exported(spread) == exported(local) and "WickTools" in exported(local)
    assert spread.status(extractor=extractor).rows == local.status(extractor=extractor).rows
