import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import EXAMPLES, REPOSITORY


@pytest.mark.extended
def test_a_wheel_holds_all_that_ingest_and_queries_need(tmp_path):
    clutter = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "tests", "kgbuild-graph")
    source = shutil.copytree(REPOSITORY, tmp_path / "source", ignore=clutter)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True
    )
    shutil.rmtree(source)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")

    def run(*arguments):
        call = [sys.executable, *arguments]
        return subprocess.run(
            call, cwd=tmp_path, env={"PYTHONPATH": site}, stdout=subprocess.PIPE, check=True
        ).stdout

    assert run("-c", "import kgbuild.ner.config as c; print(c.SHIPPED_EXTRACTOR)").startswith(bytes(site))
    run("-m", "kgbuild", "ingest", EXAMPLES)
    assert len(json.loads(run("-m", "kgbuild", "ask", "papers using A100 40GB", "--format", "json"))) == 2
    assert b"NVIDIA A100" in run("-m", "kgbuild", "query", "top-hardware", "--sparql")
