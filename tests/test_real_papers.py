"""The whole product on real papers: the least that each measure must reach."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import kgbuild

pytestmark = pytest.mark.extended


def scores(script, *files):
    """A scorer's lines, as the numbers of each measure."""
    lines = subprocess.run(
        [sys.executable, script, *files], capture_output=True, text=True, check=True
    ).stdout
    return {
        name: [float(x) for x in rest if x[0].isdigit()] for name, *rest in map(str.split, lines.splitlines())
    }


def test_paper_level_scores(real_graph, shared, tmp_path):
    real_graph.export("jsonl", tmp_path / "found.jsonl")
    found = scores(
        shared / "eval" / "score_papers.py", shared / "eval" / "labels.jsonl", tmp_path / "found.jsonl"
    )
    least = {"device": 97, "setup": 90, "software": 80, "title": 95, "year": 95}
    least |= {"evidence_text": 95, "evidence_page": 95, "version": 85, "reports_time": 85}
    assert {name: found[name] for name in least if found[name][-2] < least[name]} == {}


def test_span_scores(shared, tmp_path):
    gold = shared / "datasets" / "sh-ner" / "test.jsonl"
    (tmp_path / "found.jsonl").write_text("\n".join(map(json.dumps, kgbuild.predict(gold))))
    exact, _ = scores(shared / "eval" / "score_spans.py", gold, tmp_path / "found.jsonl")["all"]
    assert exact >= 80


def test_nine_files_in_three_formats_are_three_papers(shared, tmp_path):
    ids = ("2402.00838", "2402.16819", "2403.03883")
    files = [path for path in (shared / "papers").rglob("*.*") if any(known in path.name for known in ids)]
    graph = kgbuild.Graph(tmp_path)
    assert graph.ingest(files).read == 9
    papers = [(paper.id, len(paper.sources), Path(paper.source).suffix) for paper in graph.records()]
    assert papers == [(f"arxiv:{known}", 3, ".pdf") for known in ids]
