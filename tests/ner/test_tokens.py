import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from kgbuild.ner.config import SHIPPED_EXTRACTOR, TOKENIZER_FILE
from kgbuild.ner.tokens import N_SHAPES, PassageMaker, split_words

MAKER = PassageMaker(Tokenizer.from_file(str(SHIPPED_EXTRACTOR / TOKENIZER_FILE)), max_span_words=10)


def words(text):
    return [text[start:end] for start, end in split_words(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("8xA100-40G", "8 x A 100 - 40 G"), ("4xv100", "4 x v 100"), ("T4x2", "T 4 x 2"), ("2 Xeon", "2 Xeon")],
)
def test_glued_forms_come_apart(text, expected):
    assert words(text) == expected.split()


def test_spacing_changes_nothing():
    [spaced], [tight] = MAKER.passages(0, "HuggingFace 's ( 8GB )"), MAKER.passages(0, "HuggingFace's (8GB)")
    assert spaced.piece_ids == tight.piece_ids


def test_every_span_of_a_long_sentence_is_whole_in_some_window():
    text = " ".join(["electroencephalographically", "x"] * 400)
    spans, windows = split_words(text), list(MAKER.passages(0, text))
    assert len(windows) > 1 and all(len(window.piece_ids) <= 512 for window in windows)
    covered = {span for w in windows for span in zip(w.word_spans, w.word_spans[9:], strict=False)}
    assert covered == set(zip(spans, spans[9:], strict=False))


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_offsets_slice_the_text(text):
    for passage in MAKER.passages(0, text):
        assert passage.words == [text[start:end] for start, end in passage.word_spans]
        assert all(0 < first <= last < len(passage.piece_ids) - 1 for first, last in passage.word_pieces)


def test_a_listed_name_is_marked_in_any_case_and_spacing():
    tokenizer = Tokenizer.from_file(str(SHIPPED_EXTRACTOR / TOKENIZER_FILE))
    maker = PassageMaker(tokenizer, 10, ["Stable-Baselines3", "Stable Baselines", "JAX"])
    [passage] = maker.passages(0, "stable - baselines 3, Jax, stable")
    assert [shape // N_SHAPES for shape in passage.shapes] == [2, 1, 1, 3, 0, 4, 0, 0]
    assert [shape % N_SHAPES for shape in passage.shapes] == next(
        MAKER.passages(0, " ".join(passage.words))
    ).shapes
