import numpy
import pytest

from kgbuild.errors import UsageError
from kgbuild.query.fits import fits, read_machine
from tests.fakes import FakePapers, paper, setup
from tests.query.corpus import A100, CATALOGUE, V100, small_graph

ONE_FITS = "one of its set-ups fits"
XEON = setup("Intel Xeon Gold 6248", kind="cpu")


@pytest.mark.parametrize(
    ("text", "count", "memory_gb"),
    [
        ("1x RTX 4090", 1, 24),
        ("rtx4090", 1, 24),
        ("4090 x2", 2, 24),
        ("2 × A100 80GB", 2, 80),
        ("eight V100s with 32 GB each", 8, 32),
        ("a single 24 GB card", 1, 24),
        ("4x48GB", 4, 48),
        ("L40 (46GB)", 1, 48),
        ("8 A100", 8, 40),
    ],
)
def test_a_machine_as_people_write_it(text, count, memory_gb):
    assert read_machine(text, CATALOGUE)[:2] == (count, memory_gb)


def test_an_assumed_size_is_told():
    assert "smallest size; add '80GB'" in read_machine("8 A100", CATALOGUE).words


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "as a machine"),
        ("my laptop", "as a machine"),
        ("A100 and V100", "one kind of device"),
        ("at least 2 A100", "as a machine"),
        ("0x A100", "as a machine"),
        ("over 24GB", "as a machine"),
        ("2 GPUs", "add it, as in '2 GPUs 24GB'"),
        ("Xeon", "compares accelerators"),
    ],
)
def test_an_unclear_machine_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        read_machine(text, CATALOGUE)


@pytest.mark.parametrize(
    ("setups", "verdict", "why"),
    [
        ([setup(V100, 2, 32), XEON], "fits", "2× NVIDIA V100 32 GB fits"),
        ([setup(V100, 1)], "fits", "1× NVIDIA V100 fits in any of its sizes"),
        ([setup(None, 1, 12), setup(A100, 8, 80, role="mentioned")], "fits", "1× GPU 12 GB fits"),
        (
            [setup(A100, 1, 80), setup(V100, 1, 16)],
            ONE_FITS,
            "1× NVIDIA V100 16 GB fits; 1× NVIDIA A100 80 GB needs more memory",
        ),
        ([setup(V100, 1, 16), setup(None)], ONE_FITS, "1× NVIDIA V100 16 GB fits; GPU has no size or count"),
        ([setup(V100, 8, 16, count_min=1)], ONE_FITS, "1–8× NVIDIA V100 16 GB fits at its smallest"),
        ([setup(V100, None, 16)], "unknown", "NVIDIA V100 16 GB has no count"),
        ([setup("Acme Z9", 1)], "unknown", "1× Acme Z9 has no size"),
        (
            [setup("Google TPU v2", 4, 16, count_unit="core")],
            "unknown",
            "4 cores of Google TPU v2 16 GB has no count of devices",
        ),
        ([XEON], "unknown", "reports no accelerator"),
        ([], "unknown", "reports no accelerator"),
        ([setup(V100, 4, 16)], None, None),
        ([setup(A100)], None, None),
        ([setup(None, 3), setup(A100, 1, 40)], None, None),
    ],
)
def test_verdicts_on_two_cards_of_32_gb(tmp_path, setups, verdict, why):
    table = fits(FakePapers(tmp_path, [paper("one", *setups)]), "2x V100 32GB")
    assert [(row["verdict"], row["why"]) for row in table] == ([(verdict, why)] if verdict else [])


def test_verdicts_are_kept_apart_and_counted(tmp_path):
    table = fits(small_graph(tmp_path), "1x RTX 4090")
    assert [(row["id"], row["verdict"]) for row in table] == [
        ("card", "fits"),
        ("large", ONE_FITS),
        ("silent", "unknown"),
    ]
    assert table.rows[1]["evidence"] == "We trained on 1 NVIDIA T4 16GB GPUs."
    assert table.notes == (
        "Read as: 1× NVIDIA RTX 4090 24 GB.",
        f"Papers: fits 1, {ONE_FITS} 1, unknown 1; too large, and not listed, 7.",
    )


@pytest.fixture
def three_topics(tmp_path):
    small = setup(V100, 1, 16)
    records = [
        paper("birds", small, title="Telling finches apart by their song", year=2024),
        paper("french", small, title="Turning French sentences into German", year=2020),
        paper("unsaid", title="Translating between languages with neural networks", year=2024),
    ]
    return FakePapers(tmp_path, records)


def test_a_topic_ranks_within_each_verdict(three_topics, monkeypatch):
    def embed(texts):
        return numpy.array([[0.0, 1.0] if "finches" in text else [1.0, 0.0] for text in texts])

    monkeypatch.setattr("kgbuild.link.embeddings.embed", embed)
    table = fits(three_topics, "24GB", about="machine translation")
    assert [(row["id"], row["similarity"]) for row in table] == [("french", 1), ("birds", 0), ("unsaid", 1)]


@pytest.mark.extended
def test_a_topic_ranks_by_meaning(three_topics):
    table = fits(three_topics, "24GB", about="machine translation")
    assert [row["id"] for row in table] == ["french", "birds", "unsaid"]
