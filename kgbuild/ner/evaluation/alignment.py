"""Lays labels and predictions on one row of tokens, so that spacing and sentence breaks cost nothing."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

from kgbuild.ner.evaluation.matching import TokenSpan
from kgbuild.ner.labelled.examples import Example

# Not the model's own words: a score must not move when those do.
_TOKEN = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True, slots=True)
class TokenRow:
    """The tokens of a whole file, end to end."""

    tokens: list[str]
    sentence_starts: list[int]
    spans: set[TokenSpan]
    n_blank_labels: int

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        tokens: list[str] = []
        sentence_starts, spans, n_blank_labels = [], set(), 0
        for example in examples:
            matches = list(_TOKEN.finditer(example.text))
            for label in example.labels:
                first = bisect_right(matches, label.char_start, key=re.Match.end)
                last = bisect_left(matches, label.char_end, key=re.Match.start) - 1
                if first <= last:
                    spans.add(TokenSpan(len(tokens) + first, len(tokens) + last, label.type))
                else:
                    n_blank_labels += 1
            sentence_starts.append(len(tokens))
            tokens += [match[0] for match in matches]
        return cls(tokens, sentence_starts, spans, n_blank_labels)

    def name(self, span: TokenSpan) -> str:
        return " ".join(self.tokens[span.first : span.last + 1])

    def sentence_of(self, token: int) -> int:
        return bisect_right(self.sentence_starts, token) - 1

    def first_difference(self, other: "TokenRow") -> int | None:
        return next((n for n, (a, b) in enumerate(zip_longest(self.tokens, other.tokens)) if a != b), None)

    def quote(self, token: int) -> str:
        if token >= len(self.tokens):
            return "has ended"
        return f"has {' '.join(self.tokens[token : token + 6])!r} in sentence {self.sentence_of(token) + 1}"
