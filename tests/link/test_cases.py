"""Small hard inputs, from the file to the record, through the shipped model."""

import json
from pathlib import Path

import pytest

import kgbuild

FOLDER = Path(__file__).parent
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_text("utf-8").splitlines()]
# A device that no catalogue has can come from the model alone.
CASES.append(
    {
        "id": "made-up-device",
        "text": "We trained the model on four Zorblax Q900 GPUs.",
        "setups": [["Zorblax Q900", 4, None]],
        "software": [],
        "cloud": [],
    }
)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    papers = tmp_path_factory.mktemp("cases")
    for case in CASES:
        if "file" in case:
            (papers / f"{case['id']}.pdf").write_bytes((FOLDER / case["file"]).read_bytes())
        else:
            (papers / f"{case['id']}.txt").write_bytes(f"Experiments\n\n{case['text']}\n".encode())
    return {Path(record.source).stem: record for record in kgbuild.extract(papers, workers=1, device="cpu")}


def used(facts):
    return [fact for fact in facts if fact.role == "used"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(records, case):
    record = records[case["id"]]
    assert record.status == "ok"
    accelerators = [setup for setup in used(record.setups) if setup.kind != "cpu"]
    assert case["setups"] == [
        [
            setup.device.removeprefix(f"{setup.vendor} "),
            setup.count,
            setup.memory_gb if setup.memory_source == "stated" else None,
        ]
        for setup in accelerators
        if setup.device
    ]
    assert any(setup.device is None for setup in accelerators) == case.get("unnamed", False)
    for facts, expected in ((record.software, case["software"]), (record.cloud, case["cloud"])):
        names = [fact.name for fact in used(facts)]
        assert len(names) == len(expected)
        assert all(set(spellings) & set(names) for spellings in expected)
