"""The usual baseline: an encoder with a linear layer that tags each word B, I or O.

python -m benchmarks.bio_tagger TRAINING_FILE TEST_FILE [--recipe FILE] > predicted.jsonl
kgbuild evaluate TEST_FILE --predicted predicted.jsonl
"""

import argparse
import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
import transformers
from torch import Tensor

from kgbuild.errors import KgbuildError
from kgbuild.ner.config import Recipe, read_recipe
from kgbuild.ner.devices import resolve_device
from kgbuild.ner.labelled.conll import tagged_ranges
from kgbuild.ner.labelled.data_files import read_examples
from kgbuild.ner.labelled.doccano import as_row
from kgbuild.ner.labelled.examples import Example, Label
from kgbuild.ner.tokens import split_words
from kgbuild.ner.training.trainer import has_fast_bfloat16

_BATCH_SENTENCES = 8  # as in the SH-NER paper
_WARMUP_SHARE = 0.06
_MAX_PIECES = 512


class BioTagger:
    """It splits words as ScdNER does, and of a recipe uses the encoder, seed, epochs and learning rate."""

    def __init__(self, recipe: Recipe, types: Iterable[str], device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.manual_seed(recipe.seed)
        self._recipe = recipe
        self._tags = ["O", *(f"{prefix}-{kind}" for kind in sorted(types) for prefix in "BI")]
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.encoder, add_prefix_space=True)
        self._model = transformers.AutoModelForTokenClassification.from_pretrained(
            recipe.encoder, num_labels=len(self._tags), dtype=torch.float32
        ).to(device)
        self._model.get_input_embeddings().requires_grad_(False)  # as in ScdNER's training

    def fit(self, examples: Sequence[Example], progress: Callable[[int, int], None]) -> None:
        examples = [example for example in examples if example.text.strip()]
        n_steps = self._recipe.epochs * math.ceil(len(examples) / _BATCH_SENTENCES)
        optimizer = torch.optim.AdamW(self._model.parameters(), self._recipe.learning_rate, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, _WARMUP_SHARE * n_steps, n_steps)
        random = Random(self._recipe.seed)
        self._model.train()
        for _ in range(self._recipe.epochs):
            for batch in _shuffled_batches(examples, random):
                logits, places = self._word_logits(batch)
                tags = [word_tags(example) for example in batch]
                wanted = [self._tags.index(tags[row][word]) for row, word in places]
                torch.nn.functional.cross_entropy(logits, torch.tensor(wanted).to(logits.device)).backward()
                torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
                progress(schedule.last_epoch, n_steps)

    @torch.inference_mode()
    def relabel(self, example: Example) -> Example:
        self._model.eval()
        if not (words := split_words(example.text)):
            return replace(example, labels=())
        tags = ["O"] * len(words)
        logits, places = self._word_logits([example])
        for (_, word), best in zip(places, logits.argmax(dim=1).tolist(), strict=True):
            tags[word] = self._tags[best]
        labels = (Label(words[first][0], words[last][1], kind) for first, last, kind in tagged_ranges(tags))
        return replace(example, labels=tuple(labels))

    def _word_logits(self, batch: Sequence[Example]) -> tuple[Tensor, list[tuple[int, int]]]:
        """[n_words, n_tags] from each word's first piece, and each word's sentence and position."""
        words = [[example.text[start:end] for start, end in split_words(example.text)] for example in batch]
        pieces = self._tokenizer(
            words,
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=_MAX_PIECES,
            return_tensors="pt",
        )
        first_pieces: dict[tuple[int, int], int] = {}
        for row in range(len(batch)):
            for position, word in enumerate(pieces.word_ids(row)):
                if word is not None:
                    first_pieces.setdefault((row, word), position)
        device = self._model.device
        with torch.autocast(device.type, torch.bfloat16, self._model.training and has_fast_bfloat16(device)):
            logits = self._model(**pieces.to(device)).logits.float()
        return logits[[row for row, _ in first_pieces], list(first_pieces.values())], list(first_pieces)


def word_tags(example: Example) -> list[str]:
    """Tags cannot overlap, so of two labels that do, the longer stands."""
    words = split_words(example.text)
    tags = ["O"] * len(words)
    for start, end, kind in sorted(example.labels, key=lambda label: label.char_start - label.char_end):
        inside = [n for n, (left, right) in enumerate(words) if left < end and right > start]
        if all(tags[n] == "O" for n in inside):
            for n in inside:
                tags[n] = f"{'B' if n == inside[0] else 'I'}-{kind}"
    return tags


def _shuffled_batches(examples: Sequence[Example], random: Random) -> list[list[Example]]:
    """Sentences of about one length share a batch, which spares the padding."""
    ordered = sorted(examples, key=lambda example: len(example.text) * random.uniform(0.8, 1.2))
    batches = [
        ordered[start : start + _BATCH_SENTENCES] for start in range(0, len(ordered), _BATCH_SENTENCES)
    ]
    return random.sample(batches, len(batches))


def train_and_label(
    training: Path, test: Path, recipe: Recipe, device: str, progress: Callable[[int, int], None]
) -> list[Example]:
    """The test file's sentences as the last epoch labels them. Nothing is chosen on them."""
    examples, unseen = read_examples(training), read_examples(test)
    types = {label.type for example in examples for label in example.labels}
    tagger = BioTagger(recipe, types, resolve_device(device))
    tagger.fit(examples, progress)
    return [tagger.relabel(example) for example in unseen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("training", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--recipe", type=Path, default=Path(__file__).parent / "recipes" / "minilm.toml")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    try:
        recipe = read_recipe(arguments.recipe)
        labelled = train_and_label(
            arguments.training, arguments.test, recipe, arguments.device, lambda *_: None
        )
    except KgbuildError as error:
        parser.error(str(error))
    for example in labelled:
        print(json.dumps(as_row(example)))


if __name__ == "__main__":
    main()
