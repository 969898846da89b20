"""The loss of both stages, against labels or teachers' probabilities."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from kgbuild.ner.batches import Batch, WordLine, of_like_length
from kgbuild.ner.network import Network
from kgbuild.ner.tagger import Tagger
from kgbuild.ner.tokens import word_range
from kgbuild.ner.training.lessons import Lesson

_MAX_CANDIDATES_PER_SENTENCE = 8  # an untrained filter passes nearly everything


def span_loss(network: Network, tagger: Tagger, documents: Sequence[Sequence[Lesson]]) -> Tensor:
    """The mean loss of a sentence. Memory stays within each document."""
    options = tagger.options
    lessons = [lesson for document in documents for lesson in document]
    document_of = [number for number, document in enumerate(documents) for _ in document]
    passages = [p for n, lesson in enumerate(lessons) for p in tagger.passage_maker.passages(n, lesson.text)]
    groups = [passages] if network.encoder.packs else list(of_like_length(passages, network.batch_pieces))
    read = [network(Batch.of(group)) for group in groups]
    words, logits = (torch.cat(parts) for parts in zip(*read, strict=True))
    line = WordLine([passage for group in groups for passage in group])
    inside = torch.as_tensor(line.inside(options.max_span_words), device=words.device)
    wanted = _wanted_types(line, lessons, tagger).to(words.device)
    is_entity = 1 - wanted[..., 0]

    loss, chosen, weights = words.new_zeros(()), inside, torch.ones_like(logits)
    if options.filter:
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits[inside], is_entity[inside], reduction="sum"
        )
        # Stage 2 learns "none" from the filter's own mistakes.
        weights = logits.detach().sigmoid() * inside
        n_candidates = min(weights.numel(), _MAX_CANDIDATES_PER_SENTENCE * len(lessons))
        likeliest = weights >= weights.flatten().topk(n_candidates).values[-1]
        chosen = (is_entity > 0) | (likeliest & (weights > options.filter_threshold))
    starts, reaches = chosen.nonzero(as_tuple=True)
    names = torch.as_tensor(line.names(starts.tolist(), reaches.tolist(), document_of), device=words.device)
    type_logits = network.heads.type_logits(words, starts, reaches, weights[chosen], names)
    return (loss + nn.functional.cross_entropy(type_logits, wanted[chosen], reduction="sum")) / len(lessons)


def _wanted_types(line: WordLine, lessons: Sequence[Lesson], tagger: Tagger) -> Tensor:
    """[n_words, max_span_words, n_types + 1]: each span's probabilities, with "none" first."""
    by_type = torch.zeros(len(line.places), tagger.options.max_span_words, len(tagger.types))
    for offset, (passage, position) in enumerate(line.places):
        for start, end, kind, probability in lessons[passage.sentence].targets if position == 0 else ():
            words = word_range(passage.word_spans, start, end)
            if words and words[1] - words[0] < by_type.shape[1]:
                by_type[offset + words[0], words[1] - words[0], tagger.types.index(kind)] += probability
    by_type /= by_type.sum(dim=2, keepdim=True).clamp_min(1)  # one span can carry two labels
    return torch.cat([(1 - by_type.sum(dim=2, keepdim=True)).clamp_min(0), by_type], dim=2)
