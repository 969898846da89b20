"""For each paper that answers a question: what matched, and the sentence that shows it best."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from kgbuild.link.hardware.quantities import find_memory_sizes, read_count
from kgbuild.query.ask.conditions import Condition, Hardware, Leaf, Mentioned, Text, Tool, Year, leaves
from kgbuild.query.ask.graph import AskedGraph, Row
from kgbuild.query.setup_words import setup_in_words
from kgbuild.records import Document

_ORDER_OF_PROOF = (Hardware, Tool, Mentioned, Text)


class Proof(NamedTuple):
    matched: str | None = None
    evidence: str | None = None
    page: int | None = None


class _Sentence(NamedTuple):
    place: int  # of its condition, in the order of proof
    fact: str  # in words
    condition: Leaf
    row: Row


def proofs(graph: AskedGraph, condition: Condition, paper_ids: Collection[str]) -> dict[str, Proof]:
    """The sentence is that of the hardware or, failing that, of the software, or else one with the words."""
    wanted = sorted(
        (leaf for leaf in dict.fromkeys(leaves(condition)) if not isinstance(leaf, Year)),
        key=lambda leaf: _ORDER_OF_PROOF.index(type(leaf)),
    )
    found: defaultdict[str, list[_Sentence]] = defaultdict(list)
    for place, leaf in enumerate(wanted if paper_ids else ()):
        rows = graph.find_facts(leaf) if not isinstance(leaf, Text) else _rows_of_search(graph, leaf)
        for row in rows:
            if row["paper"] in paper_ids:
                found[row["paper"]].append(_Sentence(place, _in_words(leaf, row), leaf, row))
    proof_of = {paper_id: _proof(sentences) for paper_id, sentences in found.items()}

    if phrases := [phrase for leaf in wanted if isinstance(leaf, Text) for phrase in leaf.phrases]:
        for paper_id, (matched, evidence, _) in proof_of.items():
            if evidence is None:
                proof_of[paper_id] = Proof(matched, *_sentence_with(graph.papers.document(paper_id), phrases))
    return proof_of


def _rows_of_search(graph: AskedGraph, text: Text) -> Iterator[Row]:
    return ({"paper": paper_id, "text": None, "page": None, "rank": None} for paper_id in graph.search(text))


def _proof(sentences: list[_Sentence]) -> Proof:
    if len(sentences) == 1:  # as most are, which matters in a large answer
        _, fact, _, row = sentences[0]
        return Proof(fact, row["text"], row["page"])
    conditions_met: defaultdict[str | None, set[int]] = defaultdict(set)
    for place, _, _, row in sentences:
        conditions_met[row["text"]].add(place)

    def weakness(sentence: _Sentence) -> tuple[object, ...]:
        place, fact, condition, row = sentence
        n_met = len(conditions_met[row["text"]])
        return not row["text"], place, _details_unsaid(condition, row), -n_met, fact, row["rank"] or 0

    best = min(sentences, key=weakness).row
    facts = dict.fromkeys(map(itemgetter(1), sorted(map(itemgetter(0, 1), sentences))))
    return Proof("; ".join(facts), best["text"], best["page"])


def _in_words(leaf: Leaf, row: Row) -> str:
    if isinstance(leaf, Text):
        return " ".join(f'"{phrase}"' for phrase in leaf.phrases)
    if isinstance(leaf, Hardware):
        device = row["name"] or row["kind"]
        return setup_in_words(device, row["count_min"], row["count"], row["count_unit"], row["memory_gb"])
    if isinstance(leaf, Mentioned):
        return f"mentions {row['name']}"
    return " ".join(filter(None, [row["name"], row.get("version")]))


def _details_unsaid(leaf: Leaf, row: Row) -> int:
    """A fact's sentences include its vaguer repeats, which do not prove a size, count or version."""
    text = row["text"] or ""
    if isinstance(leaf, Hardware):
        lacks_size = leaf.memory is not None and not any(find_memory_sizes(text))
        return lacks_size + (leaf.count is not None and not _says_count(text, row["count"]))
    if isinstance(leaf, Tool) and leaf.version:
        return (row["version"] or "") not in text
    return 0


def _says_count(text: str, count: int | None) -> bool:
    return count is not None and count in map(_count_in, text.split())


@lru_cache(maxsize=16_384)
def _count_in(word: str) -> int | None:
    counted = read_count(word)
    return counted.most if counted else None


def _sentence_with(document: Document, phrases: list[str]) -> tuple[str | None, int | None]:
    """The first sentence with the most phrases. Like the index, it takes "fine-tuned" for "fine-tuning"."""
    hits: defaultdict[int, dict[tuple[str, bool], int]] = defaultdict(dict)
    for phrase in phrases:
        words = re.findall(r"[^\W_]+", phrase)
        stems = [rf"{word[: max(3, len(word) - 4)]}\w*" if word.isalpha() else word for word in words]
        for match in re.finditer(r"\b" + r"[\W_]+".join(stems), document.text, re.IGNORECASE):
            sentence = hits[document.sentence_index(match.start())]
            sentence.setdefault((phrase, False), match.start())
            if re.findall(r"[^\W_]+", match[0].lower()) == [word.lower() for word in words]:
                sentence.setdefault((phrase, True), match.start())  # the very words count twice
    if not hits:
        return None, None
    start = min(hits[max(sorted(hits), key=lambda index: len(hits[index]))].values())
    evidence = document.evidence((start, start + 1))
    return evidence.text, evidence.page
