"""ScdNER above its encoder (Wei and Li, EMNLP 2023). Equation numbers are the paper's."""

import torch
from torch import Tensor, nn

from kgbuild.ner.config import ModelOptions
from kgbuild.ner.tokens import N_NAME_PLACES, N_SHAPES

_WIDTH_EMBEDDING_WIDTH = 32
_TYPE_HEAD_WIDTH = 192
_DROPOUT = 0.1


class ScdNER(nn.Module):
    """A span is its first word and its `reach`: how many more words it takes. Class 0 is "none"."""

    def __init__(self, hidden_width: int, n_types: int, options: ModelOptions) -> None:
        super().__init__()
        self.options = options
        span_width = hidden_width * (3 if options.boundary_features else 1)
        self.shape_embedding = nn.Embedding(N_SHAPES, hidden_width)
        self.entity_filter = nn.Linear(span_width, 1)
        self.gate = nn.Linear(span_width, 1)
        self.width_embedding = nn.Embedding(options.max_span_words, _WIDTH_EMBEDDING_WIDTH)
        self.type_head = nn.Sequential(
            nn.Dropout(_DROPOUT),
            nn.Linear(span_width + _WIDTH_EMBEDDING_WIDTH, _TYPE_HEAD_WIDTH),
            nn.GELU(),
            nn.Linear(_TYPE_HEAD_WIDTH, n_types + 1),
        )
        if options.catalogue_features:
            self.name_embedding = nn.Embedding(N_NAME_PLACES, hidden_width)
            nn.init.zeros_(self.name_embedding.weight)
        nn.init.zeros_(self.shape_embedding.weight)
        nn.init.constant_(self.entity_filter.bias, -6.0)  # about one span in 400 is an entity

    def encode_words(self, pieces: Tensor, word_ends: Tensor, shapes: Tensor) -> Tensor:
        """Each word is the greater of its first and its last piece → [n_words, hidden_width].

        pieces [n_passages, n_pieces, hidden_width]; word_ends [n_words, 2], which index all pieces;
        shapes [n_words].
        """
        words = pieces.flatten(0, 1)[word_ends].amax(dim=1)
        if self.options.shape_features:
            words = words + self.shape_embedding(shapes % N_SHAPES)
        if self.options.catalogue_features:
            words = words + self.name_embedding(shapes // N_SHAPES)
        return words

    def entity_logits(self, words: Tensor) -> Tensor:
        """Equation 1's logit for every span: [n_words, hidden_width] → [n_words, max_span_words].

        This equals `entity_filter(encode_spans(...))`. The filter is linear, so it is applied part by part,
        and the encodings of all spans never have to exist at once.
        """
        width = self.options.max_span_words
        padded = nn.functional.pad(words, (0, 0, 0, width))
        pooled_weight, *boundary_weights = self.entity_filter.weight.T.split(
            self.shape_embedding.embedding_dim
        )
        pooled, columns = words, []
        for reach in range(width):
            pooled = torch.maximum(pooled, padded[reach : reach - width])
            columns.append(pooled @ pooled_weight)
        logits = torch.cat(columns, dim=1) + self.entity_filter.bias
        if boundary_weights:
            first_weight, last_weight = boundary_weights
            as_last = padded @ last_weight
            last_scores = torch.cat([as_last[reach : reach - width] for reach in range(width)], dim=1)
            logits = logits + words @ first_weight + last_scores
        return logits

    def encode_spans(self, words: Tensor, starts: Tensor, reaches: Tensor) -> Tensor:
        """Max-pooled spans (section 3.1): starts and reaches [n_spans] → [n_spans, span_width]."""
        steps = torch.arange(self.options.max_span_words, device=words.device)
        pooled = words[starts[:, None] + torch.minimum(steps, reaches[:, None])].amax(dim=1)
        if not self.options.boundary_features:
            return pooled
        return torch.cat([pooled, words[starts], words[starts + reaches]], dim=1)

    def fuse_memory(self, spans: Tensor, probabilities: Tensor, names: Tensor) -> Tensor:
        """Equations 2 to 4: spans [n_spans, span_width] → the same shape.

        `probabilities` [n_spans] are stage 1's. `names` [n_spans] number the surface names of each document.
        """
        weights = probabilities.clamp_min(1e-6)[:, None]
        weighted_sums = torch.zeros_like(spans).scatter_add(
            0, names[:, None].expand_as(spans), weights * spans
        )
        weight_sums = torch.zeros_like(weights).scatter_add(0, names[:, None], weights)
        shared = weighted_sums[names] / weight_sums[names]  # (2)
        gate = torch.sigmoid(self.gate(spans))  # (3)
        return gate * spans + (1 - gate) * shared  # (4)

    def type_logits(
        self, words: Tensor, starts: Tensor, reaches: Tensor, probabilities: Tensor, names: Tensor
    ) -> Tensor:
        """Stage 2, for the spans that passed the filter: four of [n_spans] → [n_spans, n_types + 1]."""
        spans = self.encode_spans(words, starts, reaches)
        if self.options.memory:
            spans = self.fuse_memory(spans, probabilities, names)
        logits: Tensor = self.type_head(torch.cat([spans, self.width_embedding(reaches)], dim=1))  # (5)
        return logits
