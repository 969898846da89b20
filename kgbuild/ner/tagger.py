"""Runs an encoder and ScdNER over sentences, in training and in use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from kgbuild.ner.model import ScdNER
from kgbuild.ner.tokens import Passage, PassageMaker, word_shape
from kgbuild.records import Mention

# piece ids and attention mask, [n_passages, n_pieces] → [n_passages, n_pieces, hidden_width]
Encoder = Callable[[Tensor, Tensor], Tensor]

_WEAKEST_MENTION = 0.02
_MAX_PADDING = 1.25  # a batch's longest passage over its shortest


@dataclass(frozen=True, slots=True)
class Encoded:
    """Passages laid end to end, word by word, with stage 1's verdict on each span."""

    words: Tensor  # [n_words, hidden_width]
    entity_logits: Tensor  # [n_words, max_span_words]; -inf where a span would leave its passage
    places: list[tuple[Passage, int]]  # each word's passage, and its position there

    def __add__(self, other: "Encoded") -> "Encoded":
        return Encoded(
            torch.cat([self.words, other.words]),
            torch.cat([self.entity_logits, other.entity_logits]),
            self.places + other.places,
        )


@dataclass(frozen=True, slots=True)
class Tagger:
    passage_maker: PassageMaker
    encoder: Encoder
    model: ScdNER
    types: tuple[str, ...]
    threshold: float = 0.5
    batch_pieces: int = 512

    def encode(self, sentences: Iterable[tuple[int, str]]) -> Encoded:
        """Stage 1 over numbered sentences."""
        passages = [part for number, text in sentences for part in self.passage_maker.passages(number, text)]
        passages.sort(key=lambda passage: len(passage.piece_ids))
        shape_embedding = self.model.shape_embedding.weight
        steps = torch.arange(self.model.options.max_span_words, device=shape_embedding.device)
        words, logits = [shape_embedding[:0]], [shape_embedding.new_zeros(0, len(steps))]
        for batch in self._batches(passages):
            words.append(self._encode_words(batch))
            room = steps.new_tensor([left for passage in batch for left in range(len(passage.words), 0, -1)])
            logits.append(self.model.entity_logits(words[-1]).masked_fill(steps >= room[:, None], -torch.inf))
        places = [(passage, position) for passage in passages for position in range(len(passage.words))]
        return Encoded(torch.cat(words), torch.cat(logits), places)

    def passes_filter(self, encoded: Encoded) -> Tensor:
        """[n_words, max_span_words], true for the spans that go on to stage 2."""
        return encoded.entity_logits.sigmoid() > self.model.options.filter_threshold

    def classify(self, encoded: Encoded, chosen: Tensor, document_of: Sequence[int] | None = None) -> Tensor:
        """Stage 2 for the chosen spans → [n_chosen, n_types + 1]. Memory stays within a document."""
        starts, reaches = chosen.nonzero(as_tuple=True)
        numbers: dict[tuple[int, str], int] = {}
        names = []
        for start, reach in zip(starts.tolist(), reaches.tolist(), strict=True):
            passage, position = encoded.places[start]
            name = " ".join(passage.words[position : position + reach + 1]).casefold()
            document = document_of[passage.sentence] if document_of else 0
            names.append(numbers.setdefault((document, name), len(numbers)))
        probabilities = encoded.entity_logits[chosen].detach().sigmoid()
        return self.model.type_logits(encoded.words, starts, reaches, probabilities, starts.new_tensor(names))

    def decode(self, encoded: Encoded, document_of: Sequence[int] | None = None) -> dict[int, list[Mention]]:
        """Each sentence's mentions, in order and with no overlap. Offsets count from the sentence's start."""
        chosen = self.passes_filter(encoded)
        by_type = self.classify(encoded, chosen, document_of).softmax(dim=1)[:, 1:]
        # Both stages judge whether a span is an entity; the geometric mean gives them an equal say.
        entity = (encoded.entity_logits[chosen].sigmoid() * by_type.sum(dim=1)).sqrt()
        by_type = torch.nn.functional.normalize(by_type, p=1, dim=1) * entity[:, None]

        candidates: dict[int, list[Mention]] = {}
        for (start, reach), row in zip(chosen.nonzero().tolist(), by_type.tolist(), strict=True):
            if max(row) >= _WEAKEST_MENTION:
                passage, position = encoded.places[start]
                mention = Mention(
                    passage.word_spans[position][0],
                    passage.word_spans[position + reach][1],
                    self.types[row.index(max(row))],
                    {name: round(p, 3) for name, p in zip(self.types, row, strict=True) if p >= 0.001},
                )
                accepted = replace(mention, accepted=mention.score >= self.threshold)
                candidates.setdefault(passage.sentence, []).append(accepted)
        return {sentence: _without_overlaps(found) for sentence, found in candidates.items()}

    @torch.inference_mode()
    def tag(self, sentences: Sequence[str], document_of: Sequence[int] | None = None) -> list[list[Mention]]:
        mentions = self.decode(self.encode(enumerate(sentences)), document_of)
        return [mentions.get(number, []) for number in range(len(sentences))]

    def _batches(self, by_length: list[Passage]) -> Iterator[list[Passage]]:
        batch: list[Passage] = []
        for passage in by_length:
            length = len(passage.piece_ids)
            if batch and (
                length * (len(batch) + 1) > self.batch_pieces
                or length > _MAX_PADDING * len(batch[0].piece_ids)
            ):
                yield batch
                batch = []
            batch.append(passage)
        if batch:
            yield batch

    def _encode_words(self, batch: list[Passage]) -> Tensor:
        """[n_words, hidden_width]: each word is the greater of its first and its last piece."""
        device = self.model.shape_embedding.weight.device
        length = len(batch[-1].piece_ids)
        piece_ids = torch.tensor(
            [p.piece_ids + [0] * (length - len(p.piece_ids)) for p in batch], device=device
        )
        lengths = torch.tensor([len(passage.piece_ids) for passage in batch], device=device)
        mask = (torch.arange(length, device=device) < lengths[:, None]).long()
        pieces = self.encoder(piece_ids, mask).float().flatten(0, 1)
        ends = [
            (row * length + first, row * length + last)
            for row, passage in enumerate(batch)
            for first, last in passage.word_pieces
        ]
        shapes = [word_shape(word) for passage in batch for word in passage.words]
        return self.model.add_shapes(pieces[lengths.new_tensor(ends)].amax(dim=1), lengths.new_tensor(shapes))


def _without_overlaps(candidates: list[Mention]) -> list[Mention]:
    kept, taken = [], set[int]()
    for mention in sorted(candidates, key=lambda mention: (-mention.score, mention.span)):
        if taken.isdisjoint(range(*mention.span)):
            kept.append(mention)
            taken.update(range(*mention.span))
    return sorted(kept, key=lambda mention: mention.span)
