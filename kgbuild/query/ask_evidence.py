"""For each paper that answers a question: what matched, and the sentence that shows it best."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kgbuild.link.quantities import find_memory_sizes, read_count
from kgbuild.query.ask_conditions import Condition, Hardware, Leaf, Mentioned, Text, Tool, leaves
from kgbuild.query.ask_graph import AskedGraph, Row
from kgbuild.query.setup_words import setup_in_words
from kgbuild.records import Document

_ORDER_OF_PROOF = (Hardware, Tool, Mentioned, Text)


class Proof(NamedTuple):
    matched: str | None = None
    evidence: str | None = None
    page: int | None = None


class _Sentence(NamedTuple):
    paper: str
    fact: str  # in words
    text: str | None
    page: int | None
    details_unsaid: int = 0
    rank: int = 0  # among the fact's sentences


def proofs(graph: AskedGraph, condition: Condition, paper_ids: Collection[str]) -> dict[str, Proof]:
    """The sentence is that of the hardware or, failing that, of the software, or else one with the words."""
    found: defaultdict[str, list[tuple[int, _Sentence]]] = defaultdict(list)
    wanted = [
        leaf for sort in _ORDER_OF_PROOF for leaf in dict.fromkeys(leaves(condition)) if type(leaf) is sort
    ]
    for index, leaf in enumerate(wanted if paper_ids else ()):
        for sentence in _sentences(graph, leaf, paper_ids):
            found[sentence.paper].append((index, sentence))
    proof_of = {paper_id: _proof(sentences) for paper_id, sentences in found.items()}

    phrases = [phrase for leaf in wanted if isinstance(leaf, Text) for phrase in leaf.phrases]
    for paper_id, proof in proof_of.items():
        if phrases and proof.evidence is None:
            proof_of[paper_id] = Proof(
                proof.matched, *_sentence_with(graph.papers.document(paper_id), phrases)
            )
    return proof_of


def _proof(sentences: list[tuple[int, _Sentence]]) -> Proof:
    def weakness(candidate: tuple[int, _Sentence]) -> tuple[object, ...]:
        index, sentence = candidate
        conditions_met = len({other_index for other_index, other in sentences if other.text == sentence.text})
        return (
            sentence.text is None,
            index,
            sentence.details_unsaid,
            -conditions_met,
            sentence.fact,
            sentence.rank,
        )

    _, best = min(sentences, key=weakness)
    facts = dict.fromkeys(fact for _, fact in sorted((index, sentence.fact) for index, sentence in sentences))
    return Proof("; ".join(facts), best.text, best.page)


def _sentences(graph: AskedGraph, leaf: Leaf, paper_ids: Collection[str]) -> Iterator[_Sentence]:
    if isinstance(leaf, Text):
        fact = " ".join(f'"{phrase}"' for phrase in leaf.phrases)
        for paper_id in filter(paper_ids.__contains__, graph.search(leaf)):
            yield _Sentence(paper_id, fact, None, None)
    elif isinstance(leaf, Hardware | Tool | Mentioned):
        for row in graph.find_facts(leaf):
            if row["paper"] in paper_ids:
                fact, unsaid = _in_words(leaf, row), _details_unsaid(leaf, row)
                yield _Sentence(row["paper"], fact, row["text"], row["page"], unsaid, row["rank"] or 0)


def _in_words(leaf: Hardware | Tool | Mentioned, row: Row) -> str:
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
        return not any(version in text for version in (row["version"] or "").split(", "))
    return 0


def _says_count(text: str, count: int | None) -> bool:
    return any(counted and counted.most == count for counted in map(read_count, text.split()))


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
