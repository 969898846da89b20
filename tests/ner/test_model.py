import math

import pytest
import torch

from kgbuild.ner.config import ModelOptions
from kgbuild.ner.model import ScdNER


@pytest.mark.parametrize("boundary_features", [True, False])
def test_equation_1_on_all_spans_equals_the_filter_on_each(boundary_features):
    torch.manual_seed(0)
    model = ScdNER(6, 2, ModelOptions(max_span_words=3, boundary_features=boundary_features))
    words = torch.randn(5, 6)
    starts, reaches = torch.tensor([(s, r) for s in range(5) for r in range(3) if s + r < 5]).T
    one_by_one = model.entity_filter(model.encode_spans(words, starts, reaches))[:, 0]
    torch.testing.assert_close(model.entity_logits(words)[starts, reaches], one_by_one)


def test_a_span_is_the_maximum_of_its_words():
    model = ScdNER(2, 1, ModelOptions(boundary_features=False))
    words = torch.tensor([[1.0, 5.0], [3.0, -2.0], [9.0, 9.0]])
    assert model.encode_spans(words, torch.tensor([0, 1]), torch.tensor([1, 0])).tolist() == [[3, 5], [3, -2]]


def test_equations_2_to_4():
    model = ScdNER(2, 1, ModelOptions(boundary_features=False))
    model.gate.load_state_dict({"weight": torch.tensor([[math.log(3), 0.0]]), "bias": torch.zeros(1)})
    spans = torch.tensor([[1.0, 0.0], [0.0, 4.0], [7.0, 7.0]])
    fused = model.fuse_memory(spans, torch.tensor([0.9, 0.3, 0.5]), torch.tensor([0, 0, 1]))
    # The first two share (0.9·[1, 0] + 0.3·[0, 4]) / 1.2 = [0.75, 1], through gates of 3/4 and 1/2.
    torch.testing.assert_close(fused, torch.tensor([[0.9375, 0.25], [0.375, 2.5], [7.0, 7.0]]))
