import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.errors import UsageError
from kgbuild.query.ask.answer import ask
from kgbuild.query.cypher import run_cypher
from tests.fakes import FakePapers, paper, setup
from tests.query.corpus import CATALOGUE, small_graph
from tests.query.wordings import ANSWERS, REFUSALS


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    return small_graph(tmp_path_factory.mktemp("graph"))


@pytest.fixture
def quick(monkeypatch):
    """Reads the catalogues once for all questions."""
    monkeypatch.setattr("kgbuild.query.ask.answer.load_catalogue", lambda folder: CATALOGUE)


def ids(table):
    return sorted(row["id"] for row in table)


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_each_wording_finds_exactly_its_papers(papers, quick, question, expected):
    table = ask(papers, question)
    assert ids(table) == sorted(expected.split()), table.notes


@pytest.mark.parametrize(("question", "message"), REFUSALS.items())
def test_what_cannot_be_placed_is_refused(papers, quick, question, message):
    with pytest.raises(UsageError, match=message) as error:
        ask(papers, question)
    assert "\n" not in str(error.value)


def test_the_headline_answer(papers):
    table = ask(papers, "papers using A100 40GB")
    assert [row["id"] for row in table] == ["birds", "bert"]
    assert table.rows[1] == {
        "id": "bert",
        "title": "Paper bert",
        "year": 2022,
        "matched": "8× NVIDIA A100 40 GB",
        "evidence": "Runs took eight A100 with 40GB each.",
        "page": 6,
        "source": "papers/bert.pdf",
    }
    assert table.notes == (
        "Read as: papers that ran on NVIDIA A100 [40 GB].",
        "Not listed: 1 paper that names NVIDIA A100 and gives no size.",
    )


@pytest.mark.parametrize(
    ("question", "matched", "evidence"),
    [
        ("A100 and sklearn", "8× NVIDIA A100 40 GB; scikit-learn", "The A100s were shared."),
        ("8 A100", "8× NVIDIA A100 40 GB", "Runs took eight A100 with 40GB each."),
        ("PyTorch 1", "PyTorch 1.12.1", "Our code uses PyTorch."),
        ("fine-tuning ferries", '"fine-tuning" "ferries"', "We study ferries."),
        (
            "fine-tuning BERT-Large",
            '"fine-tuning"; "BERT-Large"',
            "We are fine-tuning BERT-Large on notices.",
        ),
        ("only mention PyTorch", "mentions PyTorch", "Our code uses PyTorch."),
        ("TPU", "32 cores of Google TPU v3", "We trained on 32 Google TPU v3 GPUs."),
        ("8 GPUs in 2024", "8× GPU 40 GB", "We trained on 8 40GB GPUs."),
        ("from 2019", None, None),
    ],
)
def test_what_matched_and_its_sentence(papers, quick, question, matched, evidence):
    assert [(row["matched"], row["evidence"]) for row in ask(papers, question)] == [(matched, evidence)]


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("at least 8 A100", "Not listed: 1 paper that names NVIDIA A100 and gives no count."),
        ("PyTorch 2", "Not listed: 1 paper that names PyTorch and gives no version."),
        ("since 2024", "Not listed: 1 paper that has no year."),
        ("papers using pytorhc", 'No paper says "pytorhc". Did you mean PyTorch?'),
        ("A100 64GB", "The catalogue has NVIDIA A100 with 40 or 80 GB."),
        (
            "papers wielding JAX",
            "Not listed: 2 papers that would match but for the words searched in the text.",
        ),
        ("tidekit", "TideKit is in no catalogue. In double quotes it finds 1 paper more."),
        ("all papers", "Read as: every paper."),
    ],
)
def test_notes_say_what_the_answer_may_miss(papers, quick, question, note):
    assert note in ask(papers, question).notes


@pytest.mark.parametrize("question", ["A100 40GB", 'PyTorch 2 or JAX, since 2021, without "ferries" or TPUs'])
def test_the_explained_cypher_gives_the_same_papers(papers, quick, question):
    table = ask(papers, question, explain=True)
    (cypher,) = (note.removeprefix("Cypher:\n") for note in table.notes if note.startswith("Cypher:"))
    assert ids(run_cypher(papers, cypher)) == ids(table) != []


def test_a_graphs_own_catalogue_is_used(tmp_path):
    (tmp_path / "catalogues").mkdir()
    (tmp_path / "catalogues" / "hardware.csv").write_text("name,aliases\nNVIDIA A100,Workhorse 7\n")
    papers = FakePapers(tmp_path, [paper("one", setup("NVIDIA A100", evidence=()))])
    assert [(row["id"], row["evidence"]) for row in ask(papers, "on a workhorse 7")] == [("one", None)]


def test_an_empty_graph_has_no_answer(tmp_path, quick):
    assert not ask(FakePapers(tmp_path), "fine-tuning with PyTorch 2 on 8 A100 40GB in 2023").rows


WORDS = sorted({word for question in [*ANSWERS, *REFUSALS] for word in question.split() if len(word) < 20})


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=7).map(" ".join))
def test_any_question_is_answered_or_refused(papers, question):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kgbuild.query.ask.answer.load_catalogue", lambda folder: CATALOGUE)
        try:
            assert ask(papers, question).notes[0].startswith("Read as")
        except UsageError as error:
            assert "Cypher" not in str(error)


def test_the_sh_ner_papers_own_question_finds_an_example_paper(examples_graph):
    question = "Find papers fine-tuning BERT-Large using PyTorch and A100 GPUs with 40GB memory"
    (row,) = examples_graph.ask(question)
    assert row["source"].endswith("ferry-notices.pdf")
    assert "fine-tuned BERT-Large" in row["evidence"]
