"""Traces a trained network into the three ONNX files that the CPU runs."""

import logging
import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from kgbuild.ner.config import ENCODER_ONNX_FILE, FILTER_ONNX_FILE, TYPES_ONNX_FILE
from kgbuild.ner.model import ScdNER
from kgbuild.ner.network import Network


class _Stage(nn.Module):
    def __init__(self, heads: ScdNER) -> None:
        super().__init__()
        self.heads = heads


class _Filter(_Stage):
    def forward(self, pieces: Tensor, word_ends: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        words = self.heads.encode_words(pieces, word_ends, shapes)
        return words, self.heads.entity_logits(words).sigmoid()


class _Types(_Stage):
    def forward(self, *words_and_spans: Tensor) -> Tensor:
        return self.heads.type_logits(*words_and_spans).softmax(dim=1)


def export_onnx(network: Network, folder: Path) -> None:
    mask = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])  # with padding, so that the trace keeps the mask
    pieces = network.encoder(mask * 2, mask)
    three = torch.arange(3)
    with tempfile.TemporaryDirectory() as scratch:
        _trace(
            network.encoder, full := Path(scratch, "full.onnx"), n_free_axes=2, piece_ids=mask * 2, mask=mask
        )
        logging.disable(logging.WARNING)  # the quantizer advises on the root logger
        try:
            # Seven-bit weights cannot overflow the 16-bit sums of processors that lack VNNI.
            quantize_dynamic(full, folder / ENCODER_ONNX_FILE, per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
    words = {"pieces": pieces, "word_ends": torch.stack([three, three], dim=1), "shapes": three}
    _trace(_Filter(network.heads), folder / FILTER_ONNX_FILE, n_free_axes=2, **words)
    spans = {"starts": three, "reaches": three % 1, "weights": three / 2, "names": three // 2}
    _trace(_Types(network.heads), folder / TYPES_ONNX_FILE, n_free_axes=1, words=pieces[0], **spans)


def _trace(module: nn.Module, path: Path, n_free_axes: int, **inputs: Tensor) -> None:
    """The first axes of each input may have any size later."""
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            dynamic_axes={name: list(range(min(n_free_axes, x.dim()))) for name, x in inputs.items()},
            dynamo=False,  # the newer exporter writes the paths of source files into the model
        )
