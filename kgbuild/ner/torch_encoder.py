"""The encoder in transformers, for training and for a GPU, and its weights on disk as int8."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel

from kgbuild.ner.config import ENCODER_CONFIG_FILE, ENCODER_WEIGHTS_FILE
from kgbuild.ner.packing import FIRST_POSITIONS, encode_packed

_SCALE_SUFFIX = ".scale"


class TorchEncoder(nn.Module):
    def __init__(self, transformer: PreTrainedModel) -> None:
        super().__init__()
        self.transformer = transformer

    @property
    def packs(self) -> bool:
        """Whether padding in a batch costs nothing."""
        return self.training and self.transformer.config.model_type in FIRST_POSITIONS

    def forward(self, piece_ids: Tensor, mask: Tensor) -> Tensor:
        """Two of [n_passages, n_pieces] → [n_passages, n_pieces, hidden_width]"""
        if self.packs:
            return encode_packed(self.transformer, piece_ids, mask)
        hidden: Tensor = self.transformer(input_ids=piece_ids, attention_mask=mask).last_hidden_state
        return hidden

    def save(self, folder: Path) -> None:
        """Each matrix is stored as int8 with one scale a row, a quarter of its size."""
        tensors = {}
        for name, weight in self.transformer.state_dict().items():
            tensors[name] = weight.contiguous()
            if weight.dim() == 2 and weight.is_floating_point():
                scale = weight.abs().amax(dim=1, keepdim=True).clamp_min(1e-12) / 127
                tensors[name] = (weight / scale).round().to(torch.int8)
                tensors[name + _SCALE_SUFFIX] = scale
        save_file(tensors, folder / ENCODER_WEIGHTS_FILE)
        self.transformer.config.to_json_file(folder / ENCODER_CONFIG_FILE)

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> "TorchEncoder":
        tensors = load_file(folder / ENCODER_WEIGHTS_FILE)
        transformer = AutoModel.from_config(AutoConfig.from_pretrained(folder))
        transformer.load_state_dict(
            {name: tensors[name] * tensors.get(name + _SCALE_SUFFIX, 1) for name in transformer.state_dict()}
        )
        return cls(transformer).eval().to(device, torch.float32 if device.type == "cpu" else torch.float16)
