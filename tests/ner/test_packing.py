import pytest
import torch
from transformers import AutoConfig, AutoModel

from kgbuild.ner.packing import FIRST_POSITIONS
from kgbuild.ner.torch_encoder import TorchEncoder


@pytest.mark.parametrize("model_type", FIRST_POSITIONS)
@pytest.mark.parametrize("lengths", [[3], [16, 16], [3, 21, 9, 4, 12, 5, 3]])
def test_packed_passages_read_as_they_do_alone(model_type, lengths):
    torch.manual_seed(1)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    config = AutoConfig.for_model(model_type, vocab_size=50, initializer_range=0.5, **sizes, **no_dropout)
    encoder = TorchEncoder(AutoModel.from_config(config))
    mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
    piece_ids = torch.randint(5, 50, mask.shape) * mask

    assert encoder.train().packs
    packed = encoder(piece_ids, mask)
    assert not encoder.eval().packs
    torch.testing.assert_close(packed[mask > 0], encoder(piece_ids, mask)[mask > 0], atol=1e-4, rtol=0)
