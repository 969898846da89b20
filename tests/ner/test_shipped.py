"""The extractor in extractors/."""

import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from msgspec import structs

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.ner.config import SHIPPED_EXTRACTOR
from kgbuild.ner.devices import resolve_device
from kgbuild.ner.extractor import Extractor
from kgbuild.ner.prediction import relabel
from kgbuild.read.text import read_text
from kgbuild.records import COUNT, DEVICE, MEMORY, SOFTWARE

SENTENCE = "We trained the model with PyTorch on four NVIDIA V100 GPUs (32GB)."
CLEAR, UNCLEAR = "We use the Zorbix library for tokenization.", "Errors are fewer with Zorbix."


@pytest.fixture(scope="module")
def extractor():
    return Extractor.load(SHIPPED_EXTRACTOR)


@pytest.fixture(scope="module")
def in_torch():
    return Extractor.load(SHIPPED_EXTRACTOR, "cpu:0")


class Watched:
    def __init__(self, runtime):
        self.runtime, self.batch_sizes = runtime, []
        self.batch_pieces, self.classify = runtime.batch_pieces, runtime.classify

    def read(self, batch):
        self.batch_sizes.append(len(batch.piece_ids))
        return self.runtime.read(batch)


def accepted(text, mentions):
    return {mention.type: text[slice(*mention.span)] for mention in mentions if mention.accepted}


def test_it_finds_each_type(extractor):
    found = accepted(SENTENCE, extractor.tagger.tag([SENTENCE])[0])
    assert (found[SOFTWARE], found[COUNT], found[MEMORY]) == ("PyTorch", "four", "32GB")
    assert "V100" in found[DEVICE]


def test_it_is_small_enough_to_ship():
    assert sum(path.stat().st_size for path in SHIPPED_EXTRACTOR.iterdir()) <= 50_000_000


def test_onnx_agrees_with_the_torch_network_that_a_gpu_uses(extractor, in_torch):
    sentences = [SENTENCE, SENTENCE.replace("the model", "all of the other models"), CLEAR]  # some are padded
    taggers = extractor.tagger, in_torch.tagger
    readings = [tagger.read(enumerate(sentences)) for tagger in taggers]
    words = [torch.cat([torch.as_tensor(batch) for batch in reading.words]) for reading in readings]
    assert torch.cosine_similarity(*words).mean() > 0.97
    by_onnx, by_torch = ([m for m in tagger.tag(sentences)[0] if m.accepted] for tagger in taggers)
    assert [(m.span, m.type) for m in by_onnx] == [(m.span, m.type) for m in by_torch]
    assert [m.score for m in by_onnx] == pytest.approx([m.score for m in by_torch], abs=0.1)


def test_the_cpu_imports_no_torch():
    program = f"import sys, kgbuild; assert kgbuild.extract_text({SENTENCE!r}).setups; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert {"torch", "transformers", "sklearn"}.isdisjoint(modules.stdout.split())


def test_memory_reaches_across_a_paper_and_no_further(extractor):
    tagger = replace(extractor.tagger, options=structs.replace(extractor.tagger.options, filter_threshold=0))
    weak = "We compare the errors with those of Zorbix."

    def chances(sentences, document_of):
        reading = tagger.read([(0, weak)])  # in a batch of its own, so that only memory can change it
        reading = tagger.read(enumerate(sentences, start=1), reading)
        found = [m for number, m in tagger.candidates(reading, [0, *document_of]) if number == 0]
        return [m.probabilities for m in found if weak[slice(*m.span)] == "Zorbix"]

    far = [*["The rain went on."] * 200, CLEAR]
    assert chances(far, [0] * 201) != chances([], []) == chances(far, [0] * 200 + [1])


def test_names_typed_lot_by_lot_come_out_the_same(extractor, monkeypatch):
    sentences = [SENTENCE, CLEAR, SENTENCE.replace("four", "eight"), UNCLEAR, "Our code needs PyTorch."]
    at_once = [m for found in extractor.tagger.tag(sentences) for m in found]
    monkeypatch.setattr("kgbuild.ner.onnx_runtime._NAMES_PER_LOT", 2)
    by_lots = [m for found in extractor.tagger.tag(sentences) for m in found]
    assert len(at_once) > 8 and [(m.span, m.type) for m in by_lots] == [(m.span, m.type) for m in at_once]
    assert [m.score for m in by_lots] == pytest.approx([m.score for m in at_once], abs=0.002)


@pytest.mark.parametrize(
    "sentence", ["We trained on four Quill Q9 accelerators.", "It took 8 NPUs.", "We use the Zorbix toolkit."]
)
def test_a_cue_takes_an_unknown_name_through_the_screen(extractor, sentence):
    assert extractor.screen.passes(sentence)


def test_the_screen_passes_few_sentences_and_then_those_that_repeat_a_name(extractor):
    assert extractor.screen.passes(CLEAR) and not extractor.screen.passes(UNCLEAR)
    document = read_text(f"Parsing\n\n{CLEAR} The rain went on. So did the work. {UNCLEAR}")
    watched = Watched(extractor.tagger.runtime)
    replace(extractor, tagger=replace(extractor.tagger, runtime=watched)).find_mentions(document)
    assert watched.batch_sizes == [1, 1]


def test_papers_share_batches_and_keep_their_own_mentions(in_torch):
    documents = [read_text(f"Parsing\n\n{text}") for text in (f"{CLEAR} {UNCLEAR}", UNCLEAR, SENTENCE, CLEAR)]
    watched = Watched(in_torch.tagger.runtime)
    together = replace(in_torch, tagger=replace(in_torch.tagger, runtime=watched)).read_papers(
        [(document, in_torch.screen.select(document)) for document in documents]
    )
    alone = [in_torch.find_mentions(document) for document in documents]
    assert [[m.span for m in found] for found in together] == [[m.span for m in found] for found in alone]
    assert together[2] and not together[1] and max(watched.batch_sizes) == 2


def test_a_batch_is_halved_when_memory_runs_out(in_torch, monkeypatch):
    network, sizes = in_torch.tagger.runtime, []
    expected, forward = in_torch.tagger.tag([CLEAR] * 8), network.encoder.forward

    def cramped(piece_ids, mask):
        sizes.append(len(piece_ids))
        if len(piece_ids) > room:
            raise torch.OutOfMemoryError
        return forward(piece_ids, mask)

    monkeypatch.setattr(network, "batch_pieces", network.batch_pieces)
    monkeypatch.setattr(network.encoder, "forward", cramped)
    room = 3
    found = in_torch.tagger.tag([CLEAR] * 8)
    assert sizes == [8, 4, 2, 2, 2, 2]
    assert [accepted(CLEAR, mentions) for mentions in found] == [accepted(CLEAR, m) for m in expected]
    room = 0
    with pytest.raises(KgbuildError, match="too little free memory"):
        in_torch.tagger.tag([CLEAR] * 8)


@pytest.mark.parametrize("name", ["encoder.onnx", "types.onnx", "screen.json", "tokenizer.json"])
@pytest.mark.parametrize("content", [b"", b"cut off"])
def test_a_damaged_extractor_is_named(tmp_path, name, content):
    for path in SHIPPED_EXTRACTOR.iterdir():
        if path.name != name:
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match="is damaged"):
        Extractor.load(tmp_path)


def test_predicted_rows_keep_their_fields_and_ignore_other_papers(extractor):
    row = {"id": 7, "text": SENTENCE, "label": [[0, 2, "Old"]], "Comments": []}
    [alone] = relabel(extractor.tagger, [row])
    assert alone["id"] == 7 and [26, 33, SOFTWARE] in alone["label"] and [0, 2, "Old"] not in alone["label"]
    empty = {"text": "", "label": []}
    assert relabel(extractor.tagger, [{"text": CLEAR}, row, empty])[1:] == [alone, empty]


@pytest.mark.parametrize(("name", "message"), [("cuda:99", "no device"), ("fast", "no device name")])
def test_a_missing_device_is_named(name, message):
    with pytest.raises(UsageError, match=message):
        resolve_device(name)
