import csv
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.errors import UsageError
from kgbuild.link.catalogue import load_catalogue
from kgbuild.link.spelling import spelling_key
from tests.link.marked_names import link, shipped, used

ONTOLOGY = Path(__file__).parents[2] / "ontology"


def keys_in(file_name):
    with (ONTOLOGY / file_name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [spelling_key(name) for row in rows for name in [row["name"], *row["aliases"].split("|")] if name]


def found(text):
    return [(text[slice(*m.span)], m.entry.name, m.needs_context) for m in shipped().names.find(text)]


def test_no_spelling_is_listed_twice():
    counts = Counter(keys_in("software.csv") + keys_in("platforms.csv"))
    assert [key for key, count in counts.items() if count > 1] == []


def test_a_spelling_with_another_meaning_needs_context():
    catalogue = shipped()
    for entry in [*catalogue.software, *catalogue.platforms]:
        for spelling in entry.spellings:
            is_device = any(match.span == (0, len(spelling)) for match in catalogue.hardware.find(spelling))
            if catalogue.lookalikes.lookup(spelling) or is_device or len(spelling) < 3:
                assert spelling in entry.needs_context


def test_every_spelling_finds_its_own_entry():
    for entry in [*shipped().software, *shipped().platforms]:
        for spelling in entry.spellings:
            assert found(spelling) == [(spelling, entry.name, spelling in entry.needs_context)]


def test_the_tools_are_many_and_each_has_a_kind_and_its_own_id():
    tools = list(shipped().software)
    assert len({tool.id for tool in tools}) == len(tools) >= 400
    assert all(tool.kind for tool in tools)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("with SCIKIT LEARN.", [("SCIKIT LEARN", "scikit-learn", False)]),
        (
            "Hugging Face’s Transformers",
            [("Hugging Face’s Transformers", "Hugging Face Transformers", False)],
        ),
        ("PyTorch Lightning", [("PyTorch Lightning", "PyTorch Lightning", False)]),
        ("PyTorch3D and PyTorch4", [("PyTorch3D", "PyTorch3D", False), ("PyTorch", "PyTorch", False)]),
        ("a fast text encoder", [("fast text", "fastText", True)]),
        ("Fair-seq", [("Fair-seq", "fairseq", True)]),
        ("QG is hard; jax2tf; ajax; spacy_model", []),
        ("tensor. Flow", []),
    ],
)
def test_names_are_found_in_any_spelling_but_not_by_chance(text, expected):
    assert found(text) == expected


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(["İ", "ß", "ﬂ", "Py", "Torch", " ", "-", "’s", "2", "AWS", "++", "\n"])))
def test_a_match_slices_its_own_name(pieces):
    text = "".join(pieces)
    for match in shipped().names.find(text):
        assert spelling_key(text[slice(*match.span)]) == match.key


def test_a_user_adds_a_tool_an_alias_and_a_lookalike(tmp_path):
    (tmp_path / "software.csv").write_text("name,kind,aliases\nQuillmesh,meshing,QMesh\nsklearn,,SKL\n")
    (tmp_path / "lookalikes.csv").write_text("name\nBrindle\n")
    catalogue = load_catalogue(tmp_path)
    facts = link("We use QMesh, SKL and the «Brindle» library.", catalogue).facts
    assert used(facts.software) == ["Quillmesh", "scikit-learn"]
    assert catalogue.fingerprint != shipped().fingerprint == load_catalogue(tmp_path / "absent").fingerprint


def test_a_catalogue_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    text = "\ufeffOurs\r\n\r\nName;Kind;Aliases;By\r\nHeron Cloud ;cloud; HeronCompute | Heron HPC\r\n;;\r\n"
    (tmp_path / "Platforms (lab).CSV").write_bytes(text.encode())
    (tmp_path / "~$Platforms.csv").write_bytes(b"\xff\x00")
    entry = load_catalogue(tmp_path).platforms.lookup("heron-hpc")
    assert (entry.id, entry.kind, entry.aliases) == ("heron-cloud", "cloud", ("HeronCompute", "Heron HPC"))


@pytest.mark.parametrize(
    ("file_name", "text", "message"),
    [
        ("software.csv", "name,aliases\nQuillmesh,Sklearn\n", "line 2: 'Sklearn' already names scikit-learn"),
        ("software.csv", "name\nQuillmesh\nquill-mesh\n", "line 3: 'quill-mesh' is on line 2 too"),
        ("software.csv", "name,aliases\n,QMesh\n", "line 2: a name or an alias is empty"),
        ("software.csv", "name,needs_context\nQuillmesh,yes\n", "line 2: 'yes' under needs_context"),
        ("software.csv", "name,alias\nQuillmesh,QMesh\n", "a column 'alias'; name it 'aliases'"),
        ("software.csv", "name\nColab\n", "'Colab' names both the software Colab and the platform"),
        ("tools.csv", "name\nQuillmesh\n", "tools.csv is no catalogue"),
    ],
)
def test_a_wrong_catalogue_is_refused_with_its_cause(tmp_path, file_name, text, message):
    (tmp_path / file_name).write_text(text)
    with pytest.raises(UsageError, match=message):
        load_catalogue(tmp_path)
