import sys

import pytest

from kgbuild.errors import UsageError
from kgbuild.link import embeddings
from kgbuild.link.similar import may_be_one_thing, similar_joins
from tests.link.marked_names import settle, shipped, used

DIFFERENT = [
    ("PyTorch", "PyTorch Lightning"),
    ("BLEU", "SacreBLEU"),
    ("Megatron", "Megatron-DeepSpeed"),
    ("PyTorch", "GPyTorch"),
    ("OpenCV", "OpenCL"),
    ("spaCy", "scispaCy"),
    ("Whisper", "WhisperX"),
    ("Quillmesh", "Quillmesh2"),
    ("Quillmesh 2", "Quillmesh 3"),
    ("torchtext", "torchtest"),
    ("Quillmesh", "pyQuillmesh"),
    ("Intel toolkit", "Google toolkit"),
    ("ViT", "VITS"),
    ("Quillcodec", "Quillcodec-S"),
    ("BigGAN", "BigVGAN"),
]
SAME = [
    ("Tensorflwo2", "TensorFlow2"),
    ("SentencePeice", "SentencePiece"),
    ("Quillmesh", "Google Quillmesh"),
    ("Gait Analyser", "Gait Analysers"),
    ("Elasticserch", "Elasticsearch"),
]


@pytest.mark.parametrize(("left", "right"), DIFFERENT)
def test_the_guards_keep_different_things_apart(left, right):
    assert not may_be_one_thing(left, right)
    assert not may_be_one_thing(right, left)


@pytest.mark.parametrize(("left", "right"), SAME)
def test_the_guards_pass_a_typo_a_plural_and_a_maker(left, right):
    assert may_be_one_thing(left, right)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    embeddings._model.cache_clear()
    with pytest.raises(UsageError, match=r"\[similar\] extra"):
        embeddings.embed(["PyTorch"])


@pytest.mark.extended
def test_similar_names_join_and_hard_pairs_do_not():
    names = sorted({name for pair in DIFFERENT[:11] for name in pair} | {"Elasticserch", "Intel Quillmesh"})
    texts = [f"We use the «{name}» library." for name in names]
    joins = similar_joins(settle(texts)[1], shipped())
    assert {frozenset(pair) for pair in joins} == {
        frozenset({"Elasticserch", "Elasticsearch"}),
        frozenset({"Intel Quillmesh", "Quillmesh"}),
    }
    _, records = settle(texts, joins=joins)
    assert used(records[names.index("Elasticserch")].software) == ["Elasticsearch"]
    assert similar_joins(records, shipped()) == joins
