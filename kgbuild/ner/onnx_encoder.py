"""The encoder as int8 in ONNX Runtime, for the CPU. Using it imports no transformers."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnxruntime
import torch
from torch import Tensor, nn


class OnnxEncoder:
    """Activations are scaled batch by batch, so a batch must never mix papers: results would depend on it."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # papers are spread over processes instead
        self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])

    def __call__(self, piece_ids: Tensor, mask: Tensor) -> Tensor:
        """Two of [n_passages, n_pieces] → [n_passages, n_pieces, hidden_width]"""
        (hidden,) = self._session.run(None, {"piece_ids": piece_ids.numpy(), "mask": mask.numpy()})
        return torch.from_numpy(hidden)


def export_onnx(encoder: nn.Module, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    mask = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])  # with padding, so that the trace keeps the mask
    names = ["piece_ids", "mask"]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            encoder,
            (mask * 2, mask),
            full := Path(folder, "full.onnx"),
            input_names=names,
            output_names=["hidden"],
            dynamic_axes={name: {0: "n_passages", 1: "n_pieces"} for name in [*names, "hidden"]},
            dynamo=False,  # the newer exporter writes the paths of source files into the model
        )
        logging.disable(logging.WARNING)  # the quantizer advises on the root logger
        try:
            # Seven-bit weights cannot overflow the 16-bit sums of processors that lack VNNI.
            quantize_dynamic(full, path, per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
