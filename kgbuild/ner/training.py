"""The training loop: seeded, resumable after each epoch, and judged on held-out documents."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from kgbuild.errors import UsageError
from kgbuild.ner.config import Recipe
from kgbuild.ner.datasets import Dataset
from kgbuild.ner.examples import Example
from kgbuild.ner.model import ScdNER
from kgbuild.ner.scoring import best_threshold, word_range
from kgbuild.ner.substitution import NameSubstitution
from kgbuild.ner.tagger import Encoded, Tagger
from kgbuild.ner.tokens import PassageMaker
from kgbuild.ner.torch_encoder import TorchEncoder
from kgbuild.records import Mention

_WARMUP_SHARE = 0.06
_MAX_CANDIDATES_PER_SENTENCE = 8  # an untrained filter passes nearly everything


@dataclass(frozen=True, slots=True)
class EpochScore:
    epoch: int
    threshold: float
    exact_f1: float


class Network(nn.Module):
    """Everything that has weights."""

    def __init__(self, recipe: Recipe, types: tuple[str, ...]) -> None:
        super().__init__()
        try:
            self.tokenizer: Tokenizer = AutoTokenizer.from_pretrained(recipe.encoder).backend_tokenizer
            transformer = AutoModel.from_pretrained(recipe.encoder, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot load the encoder {recipe.encoder}: {error}") from None
        # Frozen piece embeddings halve the optimizer's work, and keep unseen pieces among the seen.
        transformer.get_input_embeddings().requires_grad_(False)
        self.encoder = TorchEncoder(transformer)
        self.heads = ScdNER(transformer.config.hidden_size, len(types), recipe.model)
        self.types = types

    def tagger(self) -> Tagger:
        passage_maker = PassageMaker(self.tokenizer, self.heads.options.max_span_words)
        return Tagger(passage_maker, self.encoder, self.heads, self.types, batch_pieces=2048)


class Trainer:
    def __init__(self, recipe: Recipe, dataset: Dataset, device: torch.device) -> None:
        torch.manual_seed(recipe.seed)
        self._recipe, self._documents, self._held_out = recipe, dataset.documents, dataset.held_out
        self._substitution = NameSubstitution(
            dataset.examples, set(recipe.substitution_types) & set(dataset.types), recipe.substitution_rate
        )
        self._network = Network(recipe, dataset.types).to(device)
        self.averaged = copy.deepcopy(self._network).eval().requires_grad_(False)
        self._best_weights = copy.deepcopy(self.averaged.state_dict())
        self.scores: list[EpochScore] = []

        self.n_steps = recipe.epochs * math.ceil(len(dataset.documents) / recipe.batch_documents)
        groups = [
            {"params": self._network.encoder.parameters(), "lr": recipe.learning_rate},
            {"params": self._network.heads.parameters(), "lr": recipe.head_learning_rate},
        ]
        self._optimizer = torch.optim.AdamW(groups, fused=True)
        self._schedule = get_linear_schedule_with_warmup(
            self._optimizer, int(_WARMUP_SHARE * self.n_steps), self.n_steps
        )

    @property
    def best(self) -> EpochScore:
        return max(reversed(self.scores), key=lambda score: score.exact_f1)

    def run(self, checkpoint: Path, on_step: Callable[[int], None]) -> Network:
        """Train, from the checkpoint if there is one, and give the best epoch's averaged weights."""
        if checkpoint.exists():
            self._restore(checkpoint)
        for epoch in range(len(self.scores) + 1, self._recipe.epochs + 1):
            self._train_epoch(epoch, on_step)
            found = tag_alone(self.averaged.tagger(), self._held_out)
            self.scores.append(EpochScore(epoch, *best_threshold(self._held_out, found)))
            if self.best.epoch == epoch:
                self._best_weights = copy.deepcopy(self.averaged.state_dict())
            self._save(checkpoint)
        self.averaged.load_state_dict(self._best_weights)
        return self.averaged

    def _train_epoch(self, epoch: int, on_step: Callable[[int], None]) -> None:
        # Seeding each epoch makes a resumed run equal an unbroken one.
        random = Random(f"{self._recipe.seed}/{epoch}")
        torch.manual_seed(random.getrandbits(32))
        documents = random.sample(self._documents, len(self._documents))
        tagger = self._network.train().tagger()
        for start in range(0, len(documents), self._recipe.batch_documents):
            batch = documents[start : start + self._recipe.batch_documents]
            _loss(tagger, [self._substitution.apply(document, random) for document in batch]).backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            self._optimizer.step()
            self._optimizer.zero_grad()
            self._schedule.step()
            self._update_average(self._schedule.last_epoch)
            on_step(self._schedule.last_epoch)

    @torch.no_grad()
    def _update_average(self, step: int) -> None:
        decay = min(self._recipe.averaging_decay, step / (step + 9))
        for averaged, current in zip(self.averaged.parameters(), self._network.parameters(), strict=True):
            if current.requires_grad:
                averaged.lerp_(current, 1 - decay)

    def _save(self, checkpoint: Path) -> None:
        state = {
            "network": self._network.state_dict(),
            "averaged": self.averaged.state_dict(),
            "best": self._best_weights,
            "optimizer": self._optimizer.state_dict(),
            "schedule": self._schedule.state_dict(),
            "scores": [(score.epoch, score.threshold, score.exact_f1) for score in self.scores],
        }
        torch.save(state, unfinished := checkpoint.with_suffix(".part"))
        unfinished.replace(checkpoint)

    def _restore(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self._network.load_state_dict(state["network"])
        self.averaged.load_state_dict(state["averaged"])
        self._best_weights = state["best"]
        self._optimizer.load_state_dict(state["optimizer"])
        self._schedule.load_state_dict(state["schedule"])
        self.scores = [EpochScore(*score) for score in state["scores"]]


def tag_alone(tagger: Tagger, examples: Sequence[Example]) -> list[list[Mention]]:
    """Pseudo-documents are no real context, so each held-out row has a memory of its own."""
    return tagger.tag([example.text for example in examples], range(len(examples)))


def _loss(tagger: Tagger, documents: list[list[Example]]) -> Tensor:
    examples = [example for document in documents for example in document]
    document_of = [number for number, document in enumerate(documents) for _ in document]
    encoded = tagger.encode(enumerate(example.text for example in examples))
    classes = _gold_classes(encoded, examples, tagger.types)
    logits = encoded.entity_logits
    inside = logits.isfinite()
    filter_loss = nn.functional.binary_cross_entropy_with_logits(
        logits[inside], (classes[inside] > 0).float(), reduction="sum"
    )
    # Stage 2 learns "none" from the filter's own mistakes.
    n_candidates = min(logits.numel(), _MAX_CANDIDATES_PER_SENTENCE * len(examples))
    likeliest = logits >= logits.flatten().topk(n_candidates).values[-1:]
    chosen = (classes > 0) | (likeliest & tagger.passes_filter(encoded))
    type_logits = tagger.classify(encoded, chosen, document_of)
    type_loss = nn.functional.cross_entropy(type_logits, classes[chosen], reduction="sum")
    return (filter_loss + type_loss) / len(examples)


def _gold_classes(encoded: Encoded, examples: list[Example], types: tuple[str, ...]) -> Tensor:
    """[n_words, max_span_words]: each span's class, 0 for none."""
    classes = torch.zeros(encoded.entity_logits.shape, dtype=torch.long)
    for offset, (passage, position) in enumerate(encoded.places):
        for label in examples[passage.sentence].labels if position == 0 else ():
            words = word_range(passage.word_spans, label)
            if words and words[1] - words[0] < classes.shape[1]:
                classes[offset + words[0], words[1] - words[0]] = types.index(label.type) + 1
    return classes.to(encoded.entity_logits.device)
