"""Two Ray nodes on 127.0.0.1 that reach for nothing outside. docs/scaling.md explains each setting."""

import os
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.conftest import REPOSITORY

_NODES = """
import sys
from ray.cluster_utils import Cluster

options = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "num_gpus": 0, "resources": {"TPU": 0}}
cluster = Cluster()
cluster.add_node(**options, include_dashboard=False, dashboard_agent_listen_port=0)
second = cluster.add_node(**options)
print(cluster.address, flush=True)
for _ in sys.stdin:  # which ends when the tests do
    cluster.remove_node(second, allow_graceful=False)
    print("removed", flush=True)
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class LocalCluster:
    def __init__(self, home):
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "TPU_"))
        }
        self._environment = inherited | {
            "HOME": str(home),
            "RAY_TMPDIR": str(home),
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "off",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "PYTHONPATH": str(REPOSITORY),
        }
        self._nodes = subprocess.Popen(
            [sys.executable, "-c", _NODES],
            cwd=home,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # tells the cluster's processes from all others
        )
        self.address = self._nodes.stdout.readline().strip()

    def python(self, *arguments, cwd, **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [sys.executable, *arguments], cwd=cwd, env=self._environment | variables, **pipes
        )

    def ingest(self, *arguments, **options):
        return self.python("-m", "kgbuild", "ingest", "--ray", self.address, *arguments, **options)

    def pids(self, title=""):
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_ours = os.getsid(int(folder.name)) == self._nodes.pid
                if is_ours and (folder / "cmdline").read_bytes().startswith(title.encode()):
                    found.append(int(folder.name))
        return found

    def kill_second_node(self):
        print(file=self._nodes.stdin, flush=True)
        assert self._nodes.stdout.readline() == "removed\n"

    def close(self):
        with self._nodes:
            for pid in self.pids():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
