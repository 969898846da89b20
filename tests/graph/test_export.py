import csv
import io
import json
import re

import msgspec
import networkx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kgbuild.errors import UsageError
from kgbuild.graph.export import FORMATS, export, to_networkx
from kgbuild.records import PaperRecord
from tests.graph.samples import AWKWARD, BARE, FULL, RECORDS, awkward_paper

texts = given(st.text(min_size=1))
quick = settings(derandomize=True, deadline=None, max_examples=40)


def exported(records, format, **options):
    out = io.StringIO(newline="")
    export(records, format, out, **options)
    return out.getvalue()


def sheet(records):
    return list(csv.DictReader(io.StringIO(exported(records, "csv"), newline="")))


def test_json_lines_hold_every_record_whole():
    records = [*RECORDS, awkward_paper()]
    lines = exported(records, "jsonl").splitlines()
    assert [msgspec.json.decode(line, type=PaperRecord) for line in lines] == records
    assert json.loads(lines[-1])["title"] == AWKWARD


def test_csv_has_a_row_for_each_fact_and_for_a_paper_with_none():
    rows = sheet([FULL, BARE])
    assert [(row["fact"], row["role"], row["name"]) for row in rows] == [
        ("setup", "mentioned", "NVIDIA V100"),
        ("setup", "used", "NVIDIA L40"),
        ("setup", "used", ""),
        ("software", "used", "PyTorch"),
        ("software", "mentioned", "JAX"),
        ("platform", "used", "Google Colab"),
        ("platform", "mentioned", "Kaggle"),
        ("duration", "used", ""),
        ("", "", ""),
    ]
    expected = {"count": "8", "memory_gb": "46", "nominal_memory_gb": "48", "page": "6", "year": "2024"}
    assert expected.items() <= rows[1].items()
    assert rows[1]["evidence"] == "We trained on up to eight L40s."
    assert rows[-1]["id"] == BARE.id


@pytest.mark.parametrize("text", [AWKWARD, "+1", "-1", "@name", "\t=1", "\r\n=1", " =1"])
def test_csv_keeps_a_formula_as_text(text):
    hardware, tool = sheet([awkward_paper(text)])
    assert hardware["title"] == hardware["evidence"] == tool["name"] == tool["version"] == f"'{text}"


@quick
@texts
def test_csv_changes_no_other_text(text):
    assert sheet([awkward_paper(f"a{text}")])[0]["title"] == f"a{text}"


def test_graphml_is_the_networkx_graph():
    read, built = networkx.parse_graphml(exported(RECORDS, "graphml")), to_networkx(RECORDS)
    assert dict(read.nodes(data=True)) == dict(built.nodes(data=True))
    assert networkx.to_dict_of_dicts(read) == networkx.to_dict_of_dicts(built)


@quick
@texts
@example(AWKWARD)
def test_graphml_keeps_all_text_that_xml_can_hold(text):
    record = awkward_paper(text)
    node = f"paper/{record.id}"
    assert to_networkx([record]).nodes[node]["title"] == text
    title = networkx.parse_graphml(exported([record], "graphml")).nodes[node]["title"]
    assert title == re.sub("[^\t\n\r -\ufffd\U00010000-\U0010ffff]", "\ufffd", text)


@pytest.mark.parametrize("format", FORMATS[1:])
def test_an_unreadable_file_is_in_json_lines_only(format):
    assert "broken" not in exported(RECORDS, format)


def test_a_wrong_call_writes_nothing():
    out = io.StringIO()
    with pytest.raises(UsageError, match="no export format 'xlsx'; choose one of jsonl, csv"):
        export(RECORDS, "xlsx", out)
    with pytest.raises(UsageError, match="csv has no IRIs"):
        export(RECORDS, "csv", out, base_iri="https://example.org/")
    for base_iri in ("my graph", "example.org/graph", "https://example.org/a b/", ""):
        with pytest.raises(UsageError, match="is no base IRI"):
            export(RECORDS, "jsonld", out, base_iri=base_iri)
    assert not out.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_write_is_raised_as_it_came(format):
    class FullDisk(io.StringIO):
        def write(self, text):
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space left") as raised:
        export(RECORDS, format, FullDisk())
    assert raised.value.errno == 28
