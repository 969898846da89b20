import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.link.corpus import LinkedPaper, link_corpus
from kgbuild.link.corrections import Correction
from kgbuild.link.names import list_names
from kgbuild.link.software.acronyms import defined_acronyms
from tests.link.marked_names import link, settle, shipped, used

WITNESS = "We mesh the parts with the «Quillmesh|software=0.97,program=0.95» library."
WEAK = "We use «quillmesh|software=0.15,program=0.2» for the boundary layer."
DEFINED = "We use the «Rapid Gait Analyser» («RGA») software."


def test_other_papers_rescue_a_weak_mention():
    assert link(WEAK).facts.software == ()
    _, records = settle([WEAK, *[WITNESS] * 4])
    [tool] = records[0].software
    assert (tool.name, tool.surface_forms, tool.found_by) == ("Quillmesh", ("quillmesh",), "model")
    assert tool.evidence[0].text == "We use quillmesh for the boundary layer."


def test_other_papers_overrule_a_stray_platform():
    stray = "We run the «Quillmesh|cloud=0.6,software=0.2» server to refine the grid."
    assert used(link(stray).facts.cloud) == ["Quillmesh"]
    _, records = settle([stray, *[WITNESS] * 4])
    assert (used(records[0].cloud), used(records[0].software)) == ([], ["Quillmesh"])


def test_other_papers_overrule_a_stray_device():
    stray = "We refine the grid using four «Qm3D|device=0.6,software=0.3» cards."
    assert [setup.device for setup in link(stray).facts.setups] == ["Qm3D"]
    _, records = settle([stray, *[WITNESS.replace("Quillmesh", "Qm3D")] * 4])
    assert records[0].setups == ()


def test_other_papers_drop_a_doubtful_program_but_not_a_sure_one():
    doubters = ["We compare with «Brindle|program=0.02» too."] * 4
    doubtful, sure = (f"We adapt «Brindle|program={program}»." for program in (0.8, 0.9))
    assert used(link(doubtful).facts.software) == ["Brindle"]
    assert used(settle([doubtful, *doubters])[1][0].software) == []
    assert used(settle([sure, *doubters])[1][0].software) == ["Brindle"]


def test_a_name_that_only_the_judge_found_casts_no_vote_on_its_type():
    stray = "We rent «Heronix|cloud=0.6» cloud instances."
    _, records = settle([stray, *["We use «Heronix|software=0,program=0.25» [3]."] * 6])
    assert used(records[0].cloud) == ["Heronix"]


def test_a_confident_reading_stands():
    _, records = settle(["We train on «Quillmesh|cloud=0.99» instances.", *[WITNESS] * 20])
    assert (used(records[0].cloud), used(records[0].software)) == (["Quillmesh"], [])


def test_a_paper_has_one_vote_however_often_it_names_a_tool():
    _, records = settle([WEAK, " ".join([WITNESS] * 10)])
    assert records[0].software == ()


def test_spellings_join_and_the_commonest_names_the_node():
    corpus, records = settle([WITNESS, WITNESS, WITNESS.replace("Quillmesh", "Quill-Mesh")])
    assert {(tool.id, tool.name) for record in records for tool in record.software} == {
        ("quillmesh", "Quillmesh")
    }
    rows = [(row["spelling"], row["spelling_papers"], row["reason"]) for row in list_names(records, corpus)]
    assert rows == [("Quillmesh", 2, "commonest spelling"), ("Quill-Mesh", 1, "same letters and digits")]


def test_an_acronym_joins_its_long_form_in_every_paper():
    corpus, records = settle(
        [DEFINED, "We use the «RGA» toolkit.", "We use the «Rapid Gait Analyser» package."]
    )
    assert len({tool.id for record in records for tool in record.software}) == 1
    assert "acronym defined in a paper" in [row["reason"] for row in list_names(records, corpus, "RGA")]


def test_an_acronym_with_two_long_forms_joins_neither():
    other = DEFINED.replace("Rapid Gait Analyser", "Robust Genome Aligner")
    _, records = settle([DEFINED, other])
    assert "Rapid Gait Analyser" not in used(records[1].software)
    assert "Robust Genome Aligner" in used(records[1].software)


def test_a_split_undoes_a_join():
    corpus, records = settle([DEFINED, "We use the «RGA» toolkit."], (Correction("here", "split", "RGA"),))
    assert used(records[0].software) == ["RGA", "Rapid Gait Analyser"]
    assert corpus.idle_corrections([]) == []


def test_no_chain_of_joins_makes_two_catalogued_tools_one():
    _, records = settle(
        [WITNESS, "We use PyTorch and JAX."], joins=[("Quillmesh", "PyTorch"), ("Quillmesh", "JAX")]
    )
    assert [used(record.software) for record in records] == [["Quillmesh"], ["JAX", "PyTorch"]]


@pytest.mark.parametrize(
    ("text", "long_forms"),
    [
        ("we use the Rapid Gait Analyser (RGA) here", ["rapidgaitanalyser"]),
        ("the Toolkit for Open Meshes (TOM; Lee, 2020)", ["toolkitforopenmeshes"]),
        ("the Natural Language Toolkit (NLTK)", ["naturallanguagetoolkit"]),
        ("we use a large corpus (RGA)", []),
    ],
)
def test_an_acronym_is_defined_by_the_words_that_spell_it(text, long_forms):
    keys = {"rga", "tom", "nltk", "largecorpus", "alargecorpus", *long_forms}
    assert [acronym.long for acronym in defined_acronyms(text, keys)] == long_forms


def test_the_listing_finds_a_node_by_any_spelling_or_by_a_part():
    corpus, records = settle(
        [WITNESS, "We use sklearn on AWS with one Tesla V100 GPU.", "We use scikit-learn."]
    )

    def listed(*name, **options):
        return [
            (row["name"], row["spelling"], row["reason"])
            for row in list_names(records, corpus, *name, **options)
        ]

    assert listed("SKLEARN") == [
        ("scikit-learn", "scikit-learn", "catalogue name"),
        ("scikit-learn", "sklearn", "catalogue alias"),
    ]
    assert [(name, reason) for name, _, reason in listed("v100")] == [("NVIDIA V100", "model number")]
    assert listed("quill") == listed(uncatalogued=True) == [("Quillmesh", "Quillmesh", "commonest spelling")]
    assert list_names(records, corpus, "nothing").notes == ("No name in the graph is like 'nothing'.",)


def test_a_linked_paper_survives_the_store():
    linked = link(f"{DEFINED} {WEAK} We trained on 8 A100 GPUs on AWS for 3 hours with PyTorch 2.1.")
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(linked), type=LinkedPaper) == linked


PAPERS = [
    WITNESS,
    WITNESS.replace("Quillmesh", "QuillMesh"),
    WEAK,
    DEFINED,
    "We use the «Rga|software=0.61» toolkit on «Quillmesh|cloud=0.55,software=0.33» servers.",
    "We trained on four «NVIDIA Z77|device=0.9» GPUs with Pytorch.",
    "We trained on one «Nvidia Z-77|device=0.9» accelerator.",
]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.permutations(range(len(PAPERS))))
def test_the_order_of_papers_changes_nothing(order):
    papers = [link(text) for text in PAPERS]
    shuffled, in_order = (
        link_corpus([papers[n] for n in ns], shipped(), ()) for ns in (order, sorted(order))
    )
    assert [shuffled.facts((), paper) for paper in papers] == [in_order.facts((), paper) for paper in papers]
