"""A trained extractor at work on whole papers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer

from kgbuild.errors import UsageError
from kgbuild.ner import config
from kgbuild.ner.model import ScdNER
from kgbuild.ner.programs import PROGRAMS_FILE, ProgramJudge
from kgbuild.ner.screen import Screen
from kgbuild.ner.tagger import Encoder, Tagger
from kgbuild.ner.tokens import PassageMaker
from kgbuild.records import COUNT, MEMORY, Document, Mention

_GPU_BATCH_PIECES = 16_384


@dataclass(frozen=True, slots=True)
class Extractor:
    tagger: Tagger
    screen: Screen
    judge: ProgramJudge | None = None

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> "Extractor":
        settings = config.read_config(folder)
        try:
            model = ScdNER(settings.hidden_width, len(settings.types), settings.model)
            model.load_state_dict(load_file(folder / config.HEADS_FILE))
            tokenizer = Tokenizer.from_buffer((folder / config.TOKENIZER_FILE).read_bytes())
            encoder = _load_encoder(folder, device)
            screen = Screen.load(folder / config.SCREEN_FILE)
            judge = ProgramJudge.load(folder / PROGRAMS_FILE) if (folder / PROGRAMS_FILE).exists() else None
        except (OSError, ValueError, SafetensorError) as error:
            raise UsageError(
                f"the extractor in {folder} is damaged ({error}); copy or train it again"
            ) from None
        passage_maker = PassageMaker(tokenizer, settings.model.max_span_words)
        tagger = Tagger(passage_maker, encoder, model.eval().to(device), settings.types, settings.threshold)
        if device != "cpu":
            tagger = replace(tagger, batch_pieces=_GPU_BATCH_PIECES)
        return cls(tagger, screen, judge)

    def find_mentions(self, document: Document, *, screened: bool = True) -> tuple[Mention, ...]:
        chosen = self.screen.select(document) if screened else range(len(document.sentences))
        return self.read_papers([(document, chosen)])[0]

    def read_papers(self, papers: Sequence[tuple[Document, Sequence[int]]]) -> list[tuple[Mention, ...]]:
        return [self._read(*paper) for paper in papers]

    @torch.inference_mode()
    def _read(self, document: Document, chosen: Sequence[int]) -> tuple[Mention, ...]:
        """Read the chosen sentences, then all others that repeat a name found in those."""
        sentences = [document.text[start:end] for start, end in document.sentences]
        first = {n: sentences[n] for n in chosen}
        encoded = self.tagger.encode(first.items())
        found = self.tagger.decode(encoded)
        if names := _names_pattern(sentences, found):
            repeats = [(n, text) for n, text in enumerate(sentences) if n not in first and names.search(text)]
            if repeats:
                found = self.tagger.decode(encoded + self.tagger.encode(repeats))
        mentions = tuple(
            replace(mention, char_start=start + mention.char_start, char_end=start + mention.char_end)
            for number, (start, _) in enumerate(document.sentences)
            for mention in found.get(number, ())
        )
        return self.judge.judge(document, mentions) if self.judge else mentions


def _load_encoder(folder: Path, device: str) -> Encoder:
    if device == "cpu":  # "cpu:0" takes the accelerator's path, on the CPU
        from kgbuild.ner.onnx_encoder import OnnxEncoder

        return OnnxEncoder(folder / config.ENCODER_ONNX_FILE)
    from kgbuild.ner.torch_encoder import TorchEncoder

    return TorchEncoder.load(folder, torch.device(device))


def _names_pattern(sentences: Sequence[str], found: Mapping[int, list[Mention]]) -> re.Pattern[str] | None:
    names = {
        sentences[number][slice(*mention.span)]
        for number, mentions in found.items()
        for mention in mentions
        if mention.accepted and mention.type not in (COUNT, MEMORY)  # "single" and "8" are no names
    }
    return re.compile(rf"(?:{'|'.join(map(re.escape, sorted(names)))})(?!\w)") if names else None
