import pytest

from kgbuild.errors import UsageError
from kgbuild.link.corrections import read_corrections
from kgbuild.link.names import list_names
from tests.link.marked_names import link, paper_id, settle, used

PAPERS = [
    "We use the «Quillmesh» library, PyTorch 2.1 and the Lightning package on Google Colab.",
    "We use the «QMesh» toolkit and Pytorch. We trained on 8 A100 GPUs for 10 hours. "
    "Inference ran on one A100.",
    "We trained on two RTX 3090 GPUs. We also trained on two RTX 3090 Ti GPUs for 5 hours.",
]


@pytest.fixture
def corrected(tmp_path):
    """The records after these lines, and the reports on lines that change nothing."""

    def correct(*lines):
        path = tmp_path / "corrections.csv"
        path.write_text("\n".join(["action,name,to,paper,which", *lines]))
        corpus, records = settle(PAPERS, read_corrections(path))
        papers = [([paper_id(number)], link(text)) for number, text in enumerate(PAPERS)]
        return records, corpus.idle_corrections(papers), corpus

    return correct


def test_merge_makes_one_node_and_the_listing_says_why(corrected):
    records, idle, corpus = corrected("merge,qmesh,Quillmesh")
    assert used(records[1].software) == ["PyTorch", "Quillmesh"]
    rows = [(row["spelling"], row["papers"], row["reason"]) for row in list_names(records, corpus, "QMesh")]
    assert rows == [("QMesh", 2, "merged by a correction"), ("Quillmesh", 2, "commonest spelling")]
    assert idle == []


def test_a_merge_into_a_catalogued_tool_gives_one_fact(corrected):
    records, _, _ = corrected("merge,Quillmesh,torch")
    [pytorch] = [tool for tool in records[0].software if tool.id == "pytorch"]
    assert (pytorch.surface_forms, pytorch.version) == (("PyTorch", "Quillmesh"), "2.1")


def test_split_gives_an_alias_its_own_node(corrected):
    records, _, _ = corrected("split,Lightning")
    assert [(tool.id, tool.catalogued) for tool in records[0].software][:1] == [("lightning", False)]
    assert "PyTorch Lightning" not in used(records[0].software)


def test_rename_keeps_the_id_and_later_lines_may_use_the_new_name(corrected):
    records, idle, _ = corrected(
        "rename,Quillmesh,Quill Mesher", "merge,QMesh,Quill Mesher", "rename,A100,Ampere"
    )
    assert [(tool.id, tool.name) for tool in records[1].software][1] == ("quillmesh", "Quill Mesher")
    assert {(setup.device_id, setup.device) for setup in records[1].setups} == {("nvidia-a100", "Ampere")}
    assert idle == []


def test_renaming_back_and_merging_back_end(corrected):
    lines = ["rename,QMesh,Other", "rename,Other,QMesh", "merge,QMesh,Quillmesh", "merge,Quillmesh,QMesh"]
    records, idle, _ = corrected(*lines)
    assert used(records[1].software) == ["PyTorch", "Quillmesh"]
    assert len(idle) == 1


def test_drop_removes_a_name_from_every_paper(corrected):
    records, _, _ = corrected("drop,pytorch", "drop,colab", "drop,Tesla A100")
    assert (used(records[1].software), records[0].cloud, records[1].setups) == (["QMesh"], (), ())
    assert [duration.setup for duration in records[1].durations] == [None]


def test_merged_devices_become_one_setup_that_keeps_its_time(corrected):
    records, _, _ = corrected("merge,RTX 3090 Ti,RTX 3090")
    [setup] = records[2].setups
    assert (setup.device, len(setup.evidence), setup.hours) == ("NVIDIA RTX 3090", 2, 5)
    assert [duration.setup for duration in records[2].durations] == [0]


def test_reject_touches_one_fact_of_one_paper(corrected):
    records, _, _ = corrected("reject,PyTorch,,2401.00001v2", "reject,A100,,ARXIV:2401.00001,count=1")
    assert "PyTorch" in used(records[0].software)
    assert used(records[1].software) == ["QMesh"]
    assert [setup.count for setup in records[1].setups] == [8]


def test_fix_changes_what_follows_from_a_field(corrected):
    records, idle, _ = corrected(
        "fix,A100,count=4 | memory_gb=78,2401.00001,count=8",
        "fix,A100,device=T4,2401.00001,count=1",
        "fix,PyTorch,version= | role=mentioned,2401.00000",
        "fix,time,hours=6,2401.00002",
    )
    first, second = records[1].setups
    assert (first.count_min, first.device_hours, first.nominal_memory_gb) == (4, 40, 80)
    assert (second.device, second.memory_gb, second.memory_source) == ("NVIDIA T4", 16, "catalogue")
    [pytorch] = [tool for tool in records[0].software if tool.id == "pytorch"]
    assert (pytorch.version, pytorch.role, pytorch.found_by) == (None, "mentioned", "correction")
    assert (records[2].setups[1].hours, records[2].setups[1].device_hours) == (6, 12)
    assert idle == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("merge,QMesh,Pytoch", "nothing is named 'Pytoch'"),
        ("merge,QMesh,A100", "hardware merges with hardware only"),
        ("rename,QMesh,sklearn", "merge them instead"),
        ("split,PyTorch", "no spelling that can be split"),
        ("split,Quillmesh", "no spelling that can be split"),
        ("reject,PyTorch,,2401.99999", "no paper has the id"),
        ("reject,JAX,,2401.00000", "has no fact about 'JAX'"),
        ("reject,A100,,2401.00001,count=3", "fits the 'which' cell"),
        ("fix,A100,count=2,2401.00001", "has 2 such facts"),
        ("fix,PyTorch,count=2,2401.00001", "has no count"),
        ("fix,A100,device=Z9,2401.00001,count=1", "no device is named 'Z9'"),
    ],
)
def test_a_line_that_fits_nothing_is_reported_and_changes_nothing(corrected, line, cause):
    records, [report], _ = corrected(line)
    assert "line 2 changes nothing" in report
    assert cause in report
    assert records == settle(PAPERS)[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("join,a,b", "'join' is no action"),
        ("merge,a", "merge needs a value under 'to'"),
        ("drop,a,,2401.00001", "drop takes no value under 'paper'"),
        ("fix,A100,count=many,p", "count must be a whole number above 0, not 'many'"),
        ("fix,A100,memory_gb=nan,p", "memory_gb must be a number above 0"),
        ("fix,A100,colour=red,p", "'colour=red' is not FIELD=VALUE"),
        ("fix,A100,role=,p", "role needs a value"),
    ],
)
def test_a_wrong_line_is_refused_with_its_number(corrected, line, message):
    with pytest.raises(UsageError, match=f"line 4: {message}"):
        corrected("drop,QMesh", "", line)


def test_a_file_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "corrections.csv"
    assert read_corrections(path) == ()
    path.write_bytes(
        "\ufeffFix\r\nPaper;Action;Name;To;Note\r\np; FIX ;A100;Count = 4, memory_gb=80 GB;why\r\n".encode()
    )
    [correction] = read_corrections(path)
    assert (correction.action, correction.changes) == ("fix", {"count": 4, "memory_gb": 80})
