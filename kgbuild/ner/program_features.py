"""What the program judge sees of a name: its spelling, its spread in the paper, and the words around it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from kgbuild.name_spans import linked_packages
from kgbuild.ner.program_candidates import Candidate, name_key
from kgbuild.records import Document, Span

Features = dict[str, float]

_MOST_PLACES = 8
_MOST_COUNTED = 32  # occurrences
_OPENING = 1500  # characters, which hold the title and the abstract
_REACH = 160
_NEAR = 3  # tokens
_TOKEN = re.compile(
    r"(?P<url>(?:https?:|www\.|github\.com)\S*)"
    r"|(?P<release>\(?(?:\b[vV]ersion \d+(?:\.\d+)*|\b[vV]?\.? ?\d+\.\d+\.\d\w*)\)?)"
    r"|(?P<edition>\(?\b[vV]\.? ?\d+\.\d+\)?)"  # said of models and data sets too
    r"|(?P<year>\((?:19|20)\d\d[a-z]? ?\))"  # after an author
    r"|(?P<citation>\([^()]{0,80}(?:19|20)\d\d[a-z]? ?\)|\[[\w ,–-]{1,30}\])"
    r"|(?P<score>\d*\.\d+)|(?P<number>\d+)|[^\W\d_][^\W_]*|\S"
)
_CAPITAL_BEFORE = re.compile(r" [A-Z][a-z]+ \Z")
_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

# Words of one sort share a weight, so that those which the training papers lack count too.
_SORTS = {
    "package": "library libraries toolkit toolkits toolbox package packages software plugin toolchain",
    "tool": "tool tools program programs simulator engine solver compiler suite utility backend",
    "component": "parser tagger tokenizer aligner segmenter assembler caller mapper editor viewer wrapper",
    "code": "implementation implementations implemented implement code codebase",
    "member": "function functions class module command script scripts option argument routine",
    "language": "python r matlab java julia bioconductor cran pypi",
    "issue": "version versions release default license open source installed",
    "use": "use uses used using utilize utilized utilizing utilise utilised employ employed employing via",
    "process": "aligned analyzed analysed annotated assembled calculated computed converted extracted "
    "filtered fitted mapped parsed performed plotted preprocessed processed registered rendered "
    "segmented simulated solved tokenized trimmed visualized visualised",
    "model": "model models network networks architecture encoder decoder backbone checkpoint embeddings "
    "pretrained trained layer classifier",
    "method": "method methods algorithm algorithms approach technique loss optimizer strategy scheme test "
    "distribution regression correction procedure protocol assay",
    "data": "dataset datasets corpus corpora benchmark benchmarks database data treebank cohort atlas genome",
    "metric": "metric metrics score scores coefficient index scale accuracy",
    "rival": "baseline baselines outperforms outperform compared than propose proposed",
    "goods": "kit kits buffer reagent microscope scanner camera sequencer instrument",
    "funding": "grant grants funded supported award fellowship university institute foundation",
}
_SORT_OF = {word: f"<{sort}>" for sort, words in _SORTS.items() for word in words.split()}
_ASIDES = frozenset({"the", "<citation>", "<number>", *"“”\"‘’'`*_"})
_PHRASE_END = re.compile(
    r"and|or|in|with|from|of|to|for|as|on|by|at|that|which|using|via|we|it|was|were|are|has|have|[,.;:()]|<score>"
)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    common_words: frozenset[str]  # in lower case
    famous_names: dict[str, bool]  # by `name_key`, whether each is a program; they tell of their neighbours


@dataclass(frozen=True)
class PaperView:
    document: Document
    vocabulary: Vocabulary

    def features(self, candidate: Candidate) -> Features:
        name = self.document.text[slice(*candidate.spans[0])]
        others = [span for span in self._occurrences(name) if span not in candidate.spans]
        places = (candidate.spans + others)[:_MOST_PLACES]
        features = spelling_features(name, self.vocabulary)
        features |= dict.fromkeys(self._of_the_name(name, candidate, others), 1.0)
        # The root keeps one telling place in view among many dull ones.
        counts = Counter(feature for span in places for feature in dict.fromkeys(self._of_a_place(span)))
        for feature, count in counts.items():
            features[feature] = (count / len(places)) ** 0.5 * (0.5 if feature.startswith("in ") else 1)
        return features

    @cached_property
    def _linked_packages(self) -> set[str]:
        return set(map(name_key, linked_packages(self.document.text)))

    def _occurrences(self, name: str) -> Iterator[Span]:
        text = self.document.text
        start = text.find(name)
        for _ in range(_MOST_COUNTED):
            if start < 0:
                return
            end = start + len(name)
            if not (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()):
                yield start, end
            start = text.find(name, end)

    def _of_the_name(self, name: str, candidate: Candidate, others: list[Span]) -> Iterator[str]:
        text = self.document.text
        yield f"occurs {(len(candidate.spans) + len(others)).bit_length()}"
        if not candidate.mentions:
            yield "passed over"
        elif any(mention.accepted for mention in candidate.mentions):
            yield "accepted"
        if name in text[:_OPENING]:
            yield "in the opening"
        if f" {name.lower()} " in text and not name.islower():
            yield "also in lower case"
        if name_key(name) in self._linked_packages:
            yield "linked"

    def _of_a_place(self, span: Span) -> Iterator[str]:
        text = self.document.text
        left, right = self.document.sentences[self.document.sentence_index(span[0])]
        before = self._tokens(text[max(left, span[0] - _REACH) : span[0]])[::-1]
        after = self._tokens(text[span[1] : min(right, span[1] + _REACH)])
        yield f"touches {after[0] if after else ''}"
        if before[:1] == ["the"]:
            yield "after the"
        if noun := _describing_noun(after):
            kind = _kind_of_name(text[slice(*span)], self.vocabulary)
            yield f"called {noun}"
            yield f"called {noun}, {kind}"
        if re.match(r" [A-Z][a-z]", text[span[1] : span[1] + 3]):
            yield "before a capital"
        if _CAPITAL_BEFORE.search(text, max(left + 1, span[0] - 20), span[0]):
            yield "after a capital"
        for side, tokens in (("before", before), ("after", after)):
            words = [*islice((token for token in tokens if token not in _ASIDES), 3 * _NEAR), "", ""]
            sorts = [_SORT_OF.get(word, word) for word in words]
            for row in (words, sorts):
                yield f"{side}1 {row[0]}"
                yield f"{side}2 {row[0]} {row[1]}"
                yield from (f"{side} {word}" for word in row[:_NEAR])
            yield from (f"{side}9 {sort}" for sort in sorts if sort.startswith("<"))
            yield from (f"in {_SORT_OF.get(token, token)}" for token in tokens)

    def _tokens(self, text: str) -> list[str]:
        return [f"<{t.lastgroup}>" if t.lastgroup else self._word(t[0]) for t in _TOKEN.finditer(text)]

    def _word(self, word: str) -> str:
        lower = word.lower()
        if lower in _SORT_OF or not word.isalnum():
            return lower
        if lower in self.vocabulary.famous_names:
            return "<program>" if self.vocabulary.famous_names[lower] else "<no program>"
        if lower in self.vocabulary.common_words:
            return lower
        return "<rare word>" if word.islower() else "<name>"


def spelling_features(name: str, vocabulary: Vocabulary) -> Features:
    whole = [
        f"shape {_shape(name)}",
        f"kind {_kind_of_name(name, vocabulary)}",
        f"words {min(name.count(' '), 2)}",
        f"length {len(name).bit_length()}",
        *(f"part {_SORT_OF.get(part.lower(), part.lower())}" for part in _WORD_PART.findall(name)),
    ]
    return dict.fromkeys(whole, 1.0) | _letter_groups(name)


def _kind_of_name(name: str, vocabulary: Vocabulary) -> str:
    is_common = all(word in vocabulary.common_words for word in re.findall(r"[^\W_]+", name.lower()))
    return f"{'common' if is_common else 'rare'} {'lower' if name.islower() else 'capital'}"


def _describing_noun(after: list[str]) -> str | None:
    """The sort of the last noun in "X [3] Python library" or "X, a fast search tool"."""
    words = [token for token in after[:14] if token not in _ASIDES]
    if words[:1] in ([","], ["is"], ["("]) and words[1:2] in (["a"], ["an"]):
        words = words[2:]
    phrase = takewhile(lambda word: not _PHRASE_END.fullmatch(word), words)
    return next((_SORT_OF[word] for word in reversed([*phrase]) if word in _SORT_OF), None)


def _shape(name: str) -> str:
    """
    >>> _shape("PyTorch3D")
    'AaAa0A'
    """
    marks = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in name)
    return re.sub(r"(.)\1+", r"\1", marks)[:6]


def _letter_groups(name: str) -> Features:
    """Scaled so that a long name weighs no more than a short one."""
    padded = f"^{name.lower()}$"
    groups = [f"letters {padded[at : at + n]}" for n in (3, 4) for at in range(len(padded) - n + 1)]
    return dict.fromkeys(groups, 2 / len(set(groups)) ** 0.5)
