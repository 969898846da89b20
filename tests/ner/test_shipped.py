"""The extractor in extractors/."""

from dataclasses import replace

import pytest
import torch

from kgbuild.errors import UsageError
from kgbuild.ner.config import SHIPPED_EXTRACTOR
from kgbuild.ner.devices import resolve_device
from kgbuild.ner.extractor import Extractor
from kgbuild.ner.prediction import relabel
from kgbuild.ner.torch_encoder import TorchEncoder
from kgbuild.read import read_text
from kgbuild.records import COUNT, DEVICE, MEMORY, SOFTWARE

SENTENCE = "We trained the model with PyTorch on four NVIDIA V100 GPUs (32GB)."
CLEAR, UNCLEAR = "We parse all sentences with the Zorbix toolkit.", "Errors are fewer with Zorbix."


@pytest.fixture(scope="module")
def extractor():
    return Extractor.load(SHIPPED_EXTRACTOR)


def accepted(text, mentions):
    return {mention.type: text[slice(*mention.span)] for mention in mentions if mention.accepted}


def test_it_finds_each_type(extractor):
    found = accepted(SENTENCE, extractor.tagger.tag([SENTENCE])[0])
    assert (found[SOFTWARE], found[COUNT], found[MEMORY]) == ("PyTorch", "four", "32GB")
    assert "V100" in found[DEVICE]


def test_it_is_small_enough_to_ship():
    assert sum(path.stat().st_size for path in SHIPPED_EXTRACTOR.iterdir()) <= 50_000_000


def test_onnx_agrees_with_the_torch_encoder_that_a_gpu_uses(extractor):
    in_torch = replace(extractor.tagger, encoder=TorchEncoder.load(SHIPPED_EXTRACTOR, torch.device("cpu")))
    sentences = [
        SENTENCE,
        SENTENCE.replace("the model", "all of the other models"),
        CLEAR,
    ]  # so some are padded
    with torch.inference_mode():
        words = [tagger.encode(enumerate(sentences)).words for tagger in (extractor.tagger, in_torch)]
    assert torch.cosine_similarity(*words).mean() > 0.97
    assert accepted(SENTENCE, in_torch.tag(sentences)[0]).keys() == {SOFTWARE, COUNT, DEVICE, MEMORY}


def test_memory_reaches_across_a_paper_and_no_further(extractor):
    tagger = extractor.tagger
    sentences = [CLEAR, *["The rain went on."] * 200, UNCLEAR]
    with torch.inference_mode():
        encoded = tagger.encode(enumerate(sentences))
        chosen = torch.zeros_like(encoded.entity_logits, dtype=torch.bool)
        names = {
            p.sentence: n for n, (p, position) in enumerate(encoded.places) if p.words[position] == "Zorbix"
        }
        chosen[names[201], 0] = True
        alone = tagger.classify(encoded, chosen)[0]
        chosen[names[0], 0] = True
        row = sorted(names.values()).index(names[201])
        same_paper = tagger.classify(encoded, chosen)[row]
        other_paper = tagger.classify(encoded, chosen, [0] * 201 + [1])[row]
    torch.testing.assert_close(other_paper, alone)
    assert not torch.allclose(same_paper, alone, atol=0.01)


def test_the_screen_passes_few_sentences_and_then_those_that_repeat_a_name(extractor):
    read = []

    def watched(piece_ids, mask):
        read.extend(piece_ids)
        return extractor.tagger.encoder(piece_ids, mask)

    assert extractor.screen.passes(CLEAR) and not extractor.screen.passes(UNCLEAR)
    document = read_text(f"Parsing\n\n{CLEAR} The rain went on. So did the work. {UNCLEAR}")
    replace(extractor, tagger=replace(extractor.tagger, encoder=watched)).find_mentions(document)
    assert len(read) == 2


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
