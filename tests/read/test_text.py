import pytest

from kgbuild.errors import UnreadableError
from kgbuild.read.characters import restore_ligatures
from kgbuild.read.text import read_text
from tests.read.samples import evidence, read, sentences

PAPER = """Counting Boats in Fog

Abstract

We count boats.

2 Experiments
We trained the model on 8 NVIDIA
H100 80GB
SXM5 GPUs. It took a day.

References

Anonymous. 2016. Training with Caffe on a K80. In Proceedings of Nothing.

A Training Details

We also tried one T4.
"""


def test_title_sections_and_references():
    document = read_text(PAPER)
    assert (document.metadata.title, document.metadata.abstract) == (
        "Counting Boats in Fog",
        "We count boats.",
    )
    found = evidence(document, "H100")
    assert (found.text, found.section, found.page) == (
        "We trained the model on 8 NVIDIA H100 80GB SXM5 GPUs.",
        "2 Experiments",
        None,
    )
    assert evidence(document, "T4").section == "A Training Details"
    assert "K80" not in document.text


@pytest.mark.parametrize(
    "saved",
    [
        PAPER.replace("\n", "\r\n"),
        PAPER.replace("\n", "\r"),
        "\ufeff" + PAPER,
        "\n\n" + PAPER.replace("\n\n", "\n \n\n"),
        PAPER.replace(" ", "\xa0"),
    ],
    ids=["crlf", "cr", "bom", "empty lines", "no-break spaces"],
)
def test_the_way_a_file_was_saved_changes_nothing(saved):
    assert read("text", saved) == read("text", PAPER)


def test_another_encoding_is_named():
    with pytest.raises(UnreadableError, match="not UTF-8"):
        read("text", PAPER.encode("utf-16"))


@pytest.mark.parametrize(
    "text", ["We trained on one T4.", "Experiments\n\nWe trained on one T4.\n", "8xA100"]
)
def test_a_snippet_is_read_and_has_no_title(text):
    document = read_text(text)
    assert document.metadata.title is None
    assert sentences(document)[-1] == text.strip().split("\n")[-1]


@pytest.mark.parametrize(
    "expected",
    [
        ["We follow Smith et al. (2020) and Fig. 3.", "It uses approx. 8 GPUs, e.g. V100s."],
        ["We used a Titan X.", "The run of J. Smith took 2.5 h."],
        ["It is fast.[3]", "spaCy is faster."],
        ["We wrote the parser ourselves.", "spaCy v3.1 did the rest."],
        ["1. We train (see Sec. 4).", "8 GPUs suffice!"],
    ],
)
def test_sentence_boundaries(expected):
    assert sentences(read_text(" ".join(expected))) == expected


@pytest.mark.parametrize(
    ("broken", "joined"),
    [
        ("Deep-\nSpeed", "DeepSpeed"),
        ("A100-\n80GB", "A100-80GB"),
        ("Tesla-\nV100", "Tesla-V100"),
        ("BERT-\nLarge", "BERT-Large"),
        ("scikit-\nlearn", "scikit-learn"),
        ("experi-\nments", "experiments"),
        ("pre-\nand post-training", "pre- and post-training"),
        ("warm-\nup, as warm-up", "warm-up, as warm-up"),
        ("na¨ıve", "naïve"),
        ("Tensorﬂow²", "Tensorflow"),
        ("10⁻⁴ per m²", "10⁻⁴ per m²"),
    ],
)
def test_words_come_out_whole(broken, joined):
    assert read_text(f"We tried {broken} first.").text == f"We tried {joined} first."


@pytest.mark.parametrize(
    "word",
    ["Tensorflow", "Diffusers", "efficient", "shuffled", "fine-tuned", "different", "effect", "official"],
)
def test_ligatures_with_no_letters_are_spelled_out(word):
    lost = word
    for ligature in ("ffi", "ffl", "ff", "fi", "fl"):
        lost = lost.replace(ligature, "\0")
    assert restore_ligatures(lost) == word


def test_form_feeds_are_pages_and_their_furniture_goes():
    pages = ["It began well.", "We trained the model on eight", "large A100 GPUs.", "It ended well."]
    document = read_text("\f".join(f"Boats in Fog\n\n{text}\n\n{n}\n" for n, text in enumerate(pages, 1)))
    found = evidence(document, "A100")
    assert (found.text, found.page) == ("We trained the model on eight large A100 GPUs.", 3)


def test_a_numbered_list_of_references_needs_no_heading():
    entries = "".join(f"[{n}] A. Anonymous, Caffe on a K80, Rev. 1, 2 (201{n}).\n" for n in (1, 2, 3))
    assert read_text(f"We used one T4.\n\n{entries}").text == "We used one T4."


def test_an_appendix_needs_no_heading():
    appendix = "Our runs used one T4 (Smith et al., 2020)."
    text = f"We count.\n\nReferences\n\nAnonymous. 2016. Caffe on a K80.\n\n{appendix}"
    assert sentences(read_text(text)) == ["We count.", appendix]


def test_a_very_long_sentence_is_kept_whole():
    sentence = "We describe " + "the data and " * 20_000 + "one A100."
    assert sentences(read_text(sentence)) == [sentence]
