"""Blocks become a Document: one block a line, cut into sentences, with pages and sections."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kgbuild.errors import UnreadableError
from kgbuild.read.blocks import Block
from kgbuild.read.headings import is_standard
from kgbuild.read.references import without_references
from kgbuild.read.sentences import ends_sentence, split_sentences
from kgbuild.records import Document, Metadata, Span

_ABSTRACT_LABEL = re.compile(r"(?:Abstract|ABSTRACT|A B S T R A C T)(?: ?[.:—–-] ?| (?=[A-Z])|$)")
_FRONT_BLOCKS = 150
_SHORTEST_ABSTRACT = 300
_LONGEST_ABSTRACT = 3000


def build_document(blocks: Iterable[Block], metadata: Metadata) -> Document:
    kept = list(without_references(_without_front_headings([block for block in blocks if block.text])))
    if not any(character.isalpha() for block in kept for character in block.text):
        raise UnreadableError("the file holds no text of a paper; get a full copy", "no_text")

    sentences: list[Span] = []
    pages: list[tuple[int, int]] = []
    sections: list[tuple[int, str]] = []
    start = 0
    for block in kept:
        for offset, page in block.pages:
            if not pages or pages[-1][1] != page:
                pages.append((start + offset, page))
        if block.kind == "heading":
            sections.append((start, block.text))
            sentences.append((start, start + len(block.text)))
        else:
            sentences += [(start + left, start + right) for left, right in split_sentences(block.text)]
        start += len(block.text) + 1

    metadata = replace(
        metadata,
        title=metadata.title or None,
        venue=metadata.venue or None,
        abstract=metadata.abstract or _find_abstract(kept[:_FRONT_BLOCKS]),
    )
    text = "\n".join(block.text for block in kept)
    return Document(text, tuple(sentences), tuple(pages), tuple(sections), metadata)


def only_front_matter() -> UnreadableError:
    """Such a file must not pass for a paper that reports no hardware."""
    return UnreadableError("the file has no more than the paper's abstract; get the full text", "no_text")


def _without_front_headings(blocks: list[Block]) -> list[Block]:
    """Authors' names are set like headings, but no section comes before the abstract."""
    for index, block in enumerate(blocks[:_FRONT_BLOCKS]):
        if _ABSTRACT_LABEL.match(block.text):
            return [front._replace(kind="aside") for front in blocks[:index]] + blocks[index:]
        if block.kind == "heading" and is_standard(block.text):
            break
    return blocks


def _find_abstract(blocks: Sequence[Block]) -> str | None:
    """The text under the word "Abstract", or else the first full paragraph."""
    for index, block in enumerate(blocks):
        if label := _ABSTRACT_LABEL.match(block.text):
            return _abstract_from(block.text[label.end() :], blocks[index + 1 :])
    return next((block.text[:_LONGEST_ABSTRACT] for block in blocks if _is_full_paragraph(block.text)), None)


def _abstract_from(opening: str, following: Sequence[Block]) -> str | None:
    parts = [opening]
    for block in following:
        has_enough = sum(map(len, parts)) > _SHORTEST_ABSTRACT
        if block.kind == "heading" and any(parts):
            break
        if has_enough and not _is_full_paragraph(block.text, shortest=100):
            break
        if ends_sentence(block.text) or len(block.text) > _SHORTEST_ABSTRACT:
            parts.append(block.text)
    return " ".join(parts).strip()[:_LONGEST_ABSTRACT] or None


def _is_full_paragraph(text: str, shortest: int = _SHORTEST_ABSTRACT) -> bool:
    words = text.split()
    return len(text) > shortest and ends_sentence(text) and 2 * sum(map(str.islower, words)) > len(words)
