import pytest

from kgbuild.errors import UsageError
from kgbuild.query.audit import audit, is_complete
from kgbuild.records import Duration
from tests.fakes import paper, setup, software

HOURS = Duration(hours=3, unit="wall")
VERSIONED = software("PyTorch", "2.1")
XEON = setup("Intel Xeon Gold 6248", kind="cpu")
COMPLETE = paper("complete", setup("NVIDIA A100", 8, 40), HOURS, VERSIONED, year=2024, venue="ACL")
SILENT = paper("silent", year=2024)
UNREADABLE = paper("file:1", status="no_text", error="it is a scan", source="scan.pdf")


@pytest.mark.parametrize(
    ("facts", "missing"),
    [
        ([setup("NVIDIA A100", 8, 40), HOURS, VERSIONED, software("NumPy")], []),
        ([], ["device_model", "count", "memory", "time", "software_versions"]),
        ([setup(None, 8), HOURS, software("PyTorch")], ["device_model", "memory", "software_versions"]),
        ([setup("NVIDIA T4", nominal_memory_gb=16, memory_source="catalogue"), VERSIONED], ["count", "time"]),
        ([XEON, HOURS, VERSIONED], []),
        ([XEON, setup(None), HOURS, VERSIONED], ["device_model", "count", "memory"]),
        (
            [
                setup("NVIDIA A100", 8, 40, role="mentioned"),
                Duration(hours=3, unit="wall", role="mentioned"),
                software("PyTorch", "2.1", role="mentioned"),
            ],
            ["device_model", "count", "memory", "time", "software_versions"],
        ),
    ],
)
def test_what_is_missing(facts, missing):
    record = paper("draft", *facts)
    (row,) = audit([record])
    assert row["missing"] == missing
    assert [item for item, reported in row.items() if reported is False] == missing
    assert is_complete([record]) == (not missing)


def test_a_draft_is_told_what_to_add():
    notes = audit([paper("draft", setup("NVIDIA A100", 8), HOURS, VERSIONED)]).notes
    assert notes == ('Missing: give the memory of one device, as in "40 GB".',)


def test_sums_by_year_and_venue():
    records = [paper("undated", HOURS), COMPLETE, SILENT, paper("older", setup(None, 2), year=2021)]
    assert [list(row.values()) for row in audit(iter(records), by="year")] == [
        [2021, 1, 0, 1, 0, 1, 1, 1],
        [2024, 2, 1, 1, 1, 1, 1, 1],
        [None, 1, 0, 1, 1, 1, 0, 1],
    ]
    assert [(row["venue"], row["papers"]) for row in audit(records, by="venue")] == [("ACL", 1), (None, 3)]
    with pytest.raises(UsageError, match="by year or by venue"):
        audit(records, by="title")


@pytest.mark.parametrize("by", [None, "year"])
def test_an_unreadable_file_is_named_and_never_passes(by):
    table = audit([COMPLETE, UNREADABLE], by=by)
    assert len(table) == 1
    assert table.notes == ("scan.pdf was not audited: it is a scan",)
    assert not is_complete([COMPLETE, UNREADABLE])
