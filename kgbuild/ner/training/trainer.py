"""The training loop: seeded, resumable after each epoch, and judged on held-out documents."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, get_linear_schedule_with_warmup

from kgbuild.errors import UsageError
from kgbuild.ner.config import Training
from kgbuild.ner.model import ScdNER
from kgbuild.ner.network import Network
from kgbuild.ner.tagger import Tagger
from kgbuild.ner.tokens import PassageMaker
from kgbuild.ner.torch_encoder import TorchEncoder
from kgbuild.ner.training.curriculum import Curriculum
from kgbuild.ner.training.loss import span_loss
from kgbuild.ner.training.scoring import HeldOutScores

_WARMUP_SHARE = 0.06


@dataclass(frozen=True, slots=True)
class EpochScore:
    epoch: int
    threshold: float
    exact_f1: float


@dataclass(frozen=True, slots=True)
class Trained:
    network: Network
    tokenizer: Tokenizer
    listed_names: Sequence[str]
    tagger: Tagger
    best: EpochScore


class Trainer:
    def __init__(self, settings: Training, curriculum: Curriculum, device: torch.device) -> None:
        torch.manual_seed(settings.seed)
        self._settings, self._curriculum = settings, curriculum
        self._listed_names = curriculum.material.listed_names if settings.model.catalogue_features else ()
        self._tokenizer, transformer = _pretrained(settings)
        heads = ScdNER(transformer.config.hidden_size, len(curriculum.types), settings.model)
        self._network = Network(TorchEncoder(transformer), heads, batch_pieces=2048).to(device)
        self._network.mixed_precision = has_fast_bfloat16(device)
        self._averaged = copy.deepcopy(self._network).eval().requires_grad_(False)
        self._best_weights = copy.deepcopy(self._averaged.state_dict())
        self.scores: list[EpochScore] = []

        self._n_steps = sum(
            math.ceil(len(curriculum.documents(settings, epoch)) / settings.batch_documents)
            for epoch in range(1, settings.epochs + 1)
        )
        groups = [
            {"params": self._network.encoder.parameters(), "lr": settings.learning_rate},
            {"params": self._network.heads.parameters(), "lr": settings.head_learning_rate},
        ]
        self._optimizer = torch.optim.AdamW(groups, fused=True)
        self._schedule = get_linear_schedule_with_warmup(
            self._optimizer, int(_WARMUP_SHARE * self._n_steps), self._n_steps
        )

    def run(self, checkpoint: Path, on_step: Callable[[int, int], None]) -> Trained:
        """Train, from the checkpoint if there is one, and give the best epoch's averaged weights."""
        if checkpoint.exists():
            self._restore(checkpoint)
        held_out = self._curriculum.held_out
        for epoch in range(len(self.scores) + 1, self._settings.epochs + 1):
            if self._has_stalled:
                break
            self._train_epoch(epoch, on_step)
            scores = HeldOutScores(self._tagger(self._averaged), held_out)
            threshold = scores.best_threshold()
            self.scores.append(EpochScore(epoch, threshold, scores.exact_f1(threshold)))
            if self._best.epoch == epoch:
                self._best_weights = copy.deepcopy(self._averaged.state_dict())
            self._save(checkpoint)
        self._averaged.load_state_dict(self._best_weights)
        tagger = replace(self._tagger(self._averaged), threshold=self._best.threshold)
        return Trained(self._averaged, self._tokenizer, self._listed_names, tagger, self._best)

    @property
    def _best(self) -> EpochScore:
        return max(reversed(self.scores), key=lambda score: score.exact_f1)

    @property
    def _has_stalled(self) -> bool:
        """A model that finds nothing yet has not begun."""
        f1s = [score.exact_f1 for score in self.scores]
        return any(f1s) and len(f1s) - 1 - f1s.index(max(f1s)) >= self._settings.patience

    def _tagger(self, network: Network) -> Tagger:
        options = self._settings.model
        passage_maker = PassageMaker(self._tokenizer, options.max_span_words, self._listed_names)
        return Tagger(passage_maker, network, options, self._curriculum.types)

    def _train_epoch(self, epoch: int, on_step: Callable[[int, int], None]) -> None:
        # Seeding each epoch makes a resumed run equal an unbroken one.
        torch.manual_seed(Random(f"{self._settings.seed}/{epoch}").getrandbits(32))
        documents = self._curriculum.documents(self._settings, epoch)
        tagger = self._tagger(self._network.train())
        for start in range(0, len(documents), self._settings.batch_documents):
            batch = documents[start : start + self._settings.batch_documents]
            span_loss(self._network, tagger, batch).backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            self._optimizer.step()
            self._optimizer.zero_grad()
            self._schedule.step()
            self._update_average(self._schedule.last_epoch)
            on_step(self._schedule.last_epoch, self._n_steps)

    @torch.no_grad()
    def _update_average(self, step: int) -> None:
        decay = min(self._settings.averaging_decay, step / (step + 9))
        for averaged, current in zip(self._averaged.parameters(), self._network.parameters(), strict=True):
            if current.requires_grad:
                averaged.lerp_(current, 1 - decay)

    def _save(self, checkpoint: Path) -> None:
        state = {
            "network": self._network.state_dict(),
            "averaged": self._averaged.state_dict(),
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
        self._averaged.load_state_dict(state["averaged"])
        self._best_weights = state["best"]
        self._optimizer.load_state_dict(state["optimizer"])
        self._schedule.load_state_dict(state["schedule"])
        self.scores = [EpochScore(*score) for score in state["scores"]]


def _pretrained(settings: Training) -> tuple[Tokenizer, PreTrainedModel]:
    try:
        tokenizer = AutoTokenizer.from_pretrained(settings.encoder).backend_tokenizer
        transformer = AutoModel.from_pretrained(settings.encoder, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot load the encoder {settings.encoder}: {error}") from None
    if settings.frozen_layers:
        # With nothing to learn below them, the backward pass stops at the frozen layers.
        layers = next(module for module in transformer.modules() if isinstance(module, nn.ModuleList))
        transformer.requires_grad_(False)
        layers[settings.frozen_layers :].requires_grad_(True)
    # Frozen piece embeddings halve the optimizer's work, and keep unseen pieces among the seen.
    transformer.get_input_embeddings().requires_grad_(False)
    return tokenizer, transformer


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(capabilities.get(name) for name in ("amx_bf16", "avx512_bf16"))
