"""A trained extractor at work on whole papers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import msgspec
from safetensors import SafetensorError
from tokenizers import Tokenizer

from kgbuild.errors import UsageError
from kgbuild.ner import config
from kgbuild.ner.programs import PROGRAMS_FILE, ProgramJudge
from kgbuild.ner.screen import Screen
from kgbuild.ner.tagger import Runtime, Tagger
from kgbuild.ner.tokens import PassageMaker
from kgbuild.records import COUNT, MEMORY, Document, Mention


@dataclass(frozen=True, slots=True)
class Extractor:
    tagger: Tagger
    screen: Screen
    judge: ProgramJudge | None

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> "Extractor":
        try:
            tagger = load_tagger(folder, device)
            judge_file = folder / PROGRAMS_FILE
            judge = ProgramJudge.load(judge_file) if judge_file.exists() else None
            return cls(tagger, Screen.load(folder / config.SCREEN_FILE), judge)
        except (OSError, ValueError, SafetensorError) as error:
            raise UsageError(
                f"the extractor in {folder} is damaged ({error}); copy or train it again"
            ) from None

    def find_mentions(self, document: Document, *, screened: bool = True) -> tuple[Mention, ...]:
        chosen = self.screen.select(document) if screened else range(len(document.sentences))
        return self.read_papers([(document, chosen)])[0]

    def read_papers(self, papers: Sequence[tuple[Document, Sequence[int]]]) -> list[tuple[Mention, ...]]:
        """Read each paper's chosen sentences, then all its others that repeat a name found in those.

        The papers share batches, and never memory. Their sentences are numbered straight through.
        """
        sentences = [document.text[start:end] for document, _ in papers for start, end in document.sentences]
        document_of = [number for number, (document, _) in enumerate(papers) for _ in document.sentences]
        ends = list(accumulate(len(document.sentences) for document, _ in papers))
        ranges = list(map(range, [0, *ends], ends))

        first = {numbers[n] for numbers, (_, chosen) in zip(ranges, papers, strict=True) for n in chosen}
        reading = self.tagger.read((n, sentences[n]) for n in sorted(first))
        found = self.tagger.mentions(reading, document_of)
        if repeats := [
            n for numbers in ranges for n in _repeats(sentences, numbers, found) if n not in first
        ]:
            reading = self.tagger.read(((n, sentences[n]) for n in repeats), reading)
            found = self.tagger.mentions(reading, document_of)
        return [
            self._in_document(document, [found.get(n, []) for n in numbers])
            for (document, _), numbers in zip(papers, ranges, strict=True)
        ]

    def _in_document(self, document: Document, by_sentence: list[list[Mention]]) -> tuple[Mention, ...]:
        mentions = tuple(
            replace(mention, char_start=start + mention.char_start, char_end=start + mention.char_end)
            for (start, _), found in zip(document.sentences, by_sentence, strict=True)
            for mention in found
        )
        return self.judge.judge(document, mentions) if self.judge else mentions


def load_tagger(folder: Path, device: str, n_threads: int = 1) -> Tagger:
    """One thread suits ingest, which spreads papers over processes."""
    settings = config.read_config(folder)
    runtime: Runtime
    if device == "cpu":  # "cpu:0" takes the accelerator's path, on the CPU
        from kgbuild.ner.onnx_runtime import OnnxRuntime

        runtime = OnnxRuntime(folder, n_threads)
    else:
        from kgbuild.ner.network import Network

        runtime = Network.load(folder, settings, device)
    tokenizer = Tokenizer.from_buffer((folder / config.TOKENIZER_FILE).read_bytes())
    names: list[str] = []
    if settings.model.catalogue_features:
        names = msgspec.json.decode((folder / config.NAMES_FILE).read_bytes(), type=list[str])
    passage_maker = PassageMaker(tokenizer, settings.model.max_span_words, names)
    return Tagger(passage_maker, runtime, settings.model, settings.types, settings.threshold)


def _repeats(sentences: Sequence[str], numbers: range, found: Mapping[int, list[Mention]]) -> Iterator[int]:
    """The sentences of one paper that hold a name found in it."""
    names = {
        sentences[number][slice(*mention.span)]
        for number in numbers
        for mention in found.get(number, ())
        if mention.accepted and mention.type not in (COUNT, MEMORY)  # "single" and "8" are no names
    }
    if names:
        pattern = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(names)))})(?!\w)")
        yield from (number for number in numbers if pattern.search(sentences[number]))
