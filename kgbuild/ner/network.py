"""The encoder and ScdNER's heads in torch: for training, and as the runtime of a GPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from kgbuild.ner.batches import Batch, Floats, Integers
from kgbuild.ner.config import HEADS_FILE, ExtractorConfig
from kgbuild.ner.model import ScdNER
from kgbuild.ner.torch_encoder import TorchEncoder


class Network(nn.Module):
    def __init__(self, encoder: TorchEncoder, heads: ScdNER, batch_pieces: int) -> None:
        super().__init__()
        self.encoder, self.heads, self.batch_pieces = encoder, heads, batch_pieces
        self.mixed_precision = False

    @classmethod
    def load(cls, folder: Path, settings: ExtractorConfig, device: str) -> "Network":
        heads = ScdNER(settings.hidden_width, len(settings.types), settings.model)
        heads.load_state_dict(load_file(folder / HEADS_FILE))
        return cls(TorchEncoder.load(folder, torch.device(device)), heads.to(device), 16_384).eval()

    @property
    def device(self) -> torch.device:
        return self.heads.gate.weight.device

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Stage 1 → words [n_words, hidden_width] and entity logits [n_words, max_span_words]."""
        piece_ids, mask, word_ends, shapes = (torch.as_tensor(array, device=self.device) for array in batch)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed_precision):
            pieces = self.encoder(piece_ids, mask)
        words = self.heads.encode_words(pieces.float(), word_ends, shapes)
        return words, self.heads.entity_logits(words)

    @torch.inference_mode()
    def read(self, batch: Batch) -> tuple[Tensor, Floats]:
        with _memory_errors():
            words, logits = self(batch)
            return words, logits.sigmoid().cpu().numpy()

    @torch.inference_mode()
    def classify(
        self, words: Sequence[Tensor], starts: Integers, reaches: Integers, weights: Floats, names: Integers
    ) -> Floats:
        spans = (torch.as_tensor(array, device=self.device) for array in (starts, reaches, weights, names))
        with _memory_errors():
            return self.heads.type_logits(torch.cat(list(words)), *spans).softmax(dim=1).cpu().numpy()


@contextmanager
def _memory_errors() -> Iterator[None]:
    """The tagger, which knows no torch, answers a MemoryError with smaller batches."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise MemoryError(str(error)) from None
