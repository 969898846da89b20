"""Graphs as earlier versions stored them. Add a folder for each format, and never make one again."""

import shutil
from pathlib import Path

import pytest

from kgbuild import Graph
from tests.conftest import EXAMPLES

FOLDER = Path(__file__).parent


@pytest.fixture(params=sorted(FOLDER.glob("format-*")), ids=lambda path: path.name)
def graph(request, tmp_path):
    return Graph(shutil.copytree(request.param, tmp_path / "graph"))


def assert_whole(graph):
    papers = {Path(paper.source).stem: paper for paper in graph.records()}
    assert {
        name: (paper.year, [(s.device, s.count, s.memory_gb) for s in paper.setups if s.role == "used"])
        for name, paper in papers.items()
    } == {
        "birdsong": (2023, [("NVIDIA A100", 4, 40)]),
        "ferry-notices": (2022, [("NVIDIA A100", 8, 40)]),
        "recipes": (2024, [("NVIDIA A100", 16, 80)]),
        "seed-packets": (2021, [("NVIDIA RTX 3090", 1, 24)]),
        "tide-tables": (2023, [("NVIDIA A100", None, None)]),
    }
    assert papers["recipes"].id == "doi:10.5555/made-up-recipes"  # given by --metadata
    assert "Librosa (audio)" in [tool.name for tool in papers["birdsong"].software]  # a correction
    [row] = graph.ask("A100 40GB about orchards")
    assert "4xA100-40G" in row["evidence"] and row["page"] == 2


def test_it_opens_whole(graph):
    assert_whole(graph)
    assert [row["source"] for row in graph.status() if row["status"] == "failed"] == ["../empty.pdf"]


def test_its_text_and_mentions_can_be_linked_again(graph):
    (graph.directory / "catalogues" / "platforms.csv").write_text("name\nMade-Up Cloud\n")
    assert graph.relink() == []
    assert_whole(graph)


def test_an_ingest_knows_its_papers(graph, in_process):
    assert graph.ingest(EXAMPLES).unchanged == 5
    assert_whole(graph)


def test_stale_links_are_told_once_and_mended_by_relink(graph, caplog):
    list(graph.records())
    assert ["kgbuild relink" in message for message in caplog.messages] == [True]
    graph.relink()
    caplog.clear()
    list(graph.records())
    assert not caplog.messages
