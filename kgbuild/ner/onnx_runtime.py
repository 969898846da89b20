"""The network in ONNX Runtime, for the CPU. Using it imports neither torch nor transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidProtobuf

from kgbuild.ner.batches import Batch, Floats, Integers
from kgbuild.ner.config import ENCODER_ONNX_FILE, FILTER_ONNX_FILE, TYPES_ONNX_FILE

_NAMES_PER_LOT = 256


class OnnxRuntime:
    """The encoder is int8, scaled batch by batch: a batch that mixed papers would tie their results."""

    def __init__(self, folder: Path, n_threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = n_threads
        try:
            self._encoder, self._filter, self._types = (
                onnxruntime.InferenceSession((folder / name).read_bytes(), options, ["CPUExecutionProvider"])
                for name in (ENCODER_ONNX_FILE, FILTER_ONNX_FILE, TYPES_ONNX_FILE)
            )
        except (Fail, InvalidArgument, InvalidProtobuf) as error:
            raise ValueError(error) from None
        self.batch_pieces = 512

    def read(self, batch: Batch) -> tuple[Floats, Floats]:
        (pieces,) = self._encoder.run(None, {"piece_ids": batch.piece_ids, "mask": batch.mask})
        words, probabilities = _run(
            self._filter, pieces=pieces, word_ends=batch.word_ends, shapes=batch.shapes
        )
        return words, probabilities

    def classify(
        self, words: Sequence[Floats], starts: Integers, reaches: Integers, weights: Floats, names: Integers
    ) -> Floats:
        """Memory joins only the spans of one name, so a book's names can go lot by lot, in little space."""
        line = np.concatenate(words)
        lots, names = np.divmod(names, _NAMES_PER_LOT)
        spans: dict[str, Floats | Integers] = {
            "starts": starts,
            "reaches": reaches,
            "weights": weights,
            "names": names,
        }
        by_lot = [
            _run(self._types, words=line, **{key: column[lots == lot] for key, column in spans.items()})[0]
            for lot in np.unique(lots)
        ]
        return np.concatenate(by_lot)[lots.argsort(kind="stable").argsort()]


def _run(session: onnxruntime.InferenceSession, **arrays: Floats | Integers) -> list[Floats]:
    """The export drops the inputs that a model's options leave unused."""
    outputs: list[Floats] = session.run(None, {port.name: arrays[port.name] for port in session.get_inputs()})
    return outputs
