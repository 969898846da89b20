"""Passages of any lengths share the rows of one batch, so that a training step calls the encoder once."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import PreTrainedModel

# The encoders known to take a mask between pieces, and the number of their first position.
FIRST_POSITIONS = {"bert": 0, "roberta": 2}
_WIDTH_STEP = 8  # the CPU compiles a kernel for each new shape


def encode_packed(transformer: PreTrainedModel, piece_ids: Tensor, mask: Tensor) -> Tensor:
    """Two of [n_passages, n_pieces] → [n_passages, n_pieces, hidden_width], as if each were read alone."""
    width = piece_ids.shape[1] + -piece_ids.shape[1] % _WIDTH_STEP
    starts = first_fit(mask.sum(dim=1).tolist(), width)
    passages, positions = mask.nonzero(as_tuple=True)
    slots = piece_ids.new_tensor(starts)[passages] + positions

    def packed(values: Tensor) -> Tensor:
        n_rows = max(starts) // width + 1
        return values.new_zeros(n_rows * width).index_put((slots,), values).view(n_rows, width)

    owners = packed(passages + 1)
    hidden = transformer(
        input_ids=packed(piece_ids[passages, positions]),
        position_ids=packed(positions + FIRST_POSITIONS[transformer.config.model_type]),
        attention_mask=owners[:, None, :, None] == owners[:, None, None, :],
    ).last_hidden_state
    unpacked: Tensor = hidden.flatten(0, 1)[torch.zeros_like(mask).index_put((passages, positions), slots)]
    return unpacked


def first_fit(lengths: Sequence[int], width: int) -> list[int]:
    """Where each starts, counted through rows of this width. The longest are placed first.

    >>> first_fit([3, 8, 4, 5], width=8)
    [13, 0, 16, 8]
    """
    starts, filled = [0] * len(lengths), [0] * len(lengths)
    for number, length in sorted(enumerate(lengths), key=lambda pair: -pair[1]):
        row = next(row for row, taken in enumerate(filled) if taken + length <= width)
        starts[number] = row * width + filled[row]
        filled[row] += length
    return starts
