"""The applications on the 64 real papers, against their labels and against plain sums over the records."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.query.corpus import CATALOGUE

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def records(real_graph):
    return list(real_graph.records())


def used(facts):
    return [fact for fact in facts if fact.role == "used"]


@pytest.mark.parametrize("question", ["papers using A100 40GB", "Which studies trained on 40 GB A100s?"])
def test_the_headline_question_gives_the_labelled_papers(shared, real_graph, question):
    pages = {
        label["file"]: setup["page"]
        for label in map(json.loads, (shared / "eval/labels.jsonl").read_text().splitlines())
        for setup in label["setups"]
        if (setup["device"], setup["memory_gb"]) == ("NVIDIA A100", 40)
    }
    table = real_graph.ask(question)
    assert sorted(Path(row["source"]).name for row in table) == sorted(pages)
    assert len(table) == 5
    for row in table:
        assert "A100" in row["evidence"] and "40" in row["evidence"]
        assert row["page"] == pages[Path(row["source"]).name]


def test_audit_agrees_with_the_records(real_graph, records):
    expected, by_year = {}, Counter()
    for record in records:
        setups = [setup for setup in used(record.setups) if setup.kind != "cpu"]
        cpu_only = used(record.setups) and not setups
        reported = {
            "device_model": [setup for setup in setups or used(record.setups) if setup.device],
            "count": cpu_only or [setup for setup in setups if setup.count],
            "memory": cpu_only or [setup for setup in setups if setup.memory_source],
            "time": used(record.durations),
            "software_versions": [tool for tool in used(record.software) if tool.version],
        }
        expected[record.id] = [item for item, facts in reported.items() if not facts]
        by_year.update((record.year, item) for item in expected[record.id])

    assert len(expected) == 64
    assert {row["id"]: row["missing"] for row in real_graph.audit()} == expected
    sums = {
        (row["year"], item): row[f"no_{item}"] for row in real_graph.audit(by="year") for item in reported
    }
    assert +Counter(sums) == by_year


@pytest.mark.parametrize(
    ("machine", "count", "memory_gb"), [("1x RTX 4090", 1, 24), ("4x V100 32GB", 4, 32), ("8x H100", 8, 80)]
)
def test_fits_agrees_with_the_records(real_graph, records, machine, count, memory_gb):
    """For each set-up, every reading that its words allow is tried against the machine."""
    real_sizes = {device.name: device.memory_sizes_gb for device in CATALOGUE.hardware}

    def outcomes(setup, stated_count):
        sizes = [setup.nominal_memory_gb] if setup.nominal_memory_gb else real_sizes.get(setup.device)
        counts = (
            [stated_count, stated_count / 2]
            if setup.count_unit == "core" and stated_count
            else [stated_count]
        )
        return {
            n <= count and gb <= memory_gb
            for n in (counts if stated_count else [1, 9999])
            for gb in sizes or [1, 9999]
        }

    expected = {}
    for record in records:
        runs = [
            outcomes(setup, stated_count)
            for setup in used(record.setups)
            if setup.kind != "cpu"
            for stated_count in {setup.count_min or setup.count, setup.count}
        ]
        if {True} in runs:
            expected[record.id] = "fits" if all(run == {True} for run in runs) else "one of its set-ups fits"
        elif not runs or {True, False} in runs:
            expected[record.id] = "unknown"

    assert {row["id"]: row["verdict"] for row in real_graph.fits(machine)} == expected
    assert {"fits", "unknown"} <= set(expected.values())
