"""DyGIE JSON: a document a line, whose labels count words from the document's start."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from kgbuild.ner.labelled.examples import Example, WordRange, from_words
from kgbuild.ner.labelled.lines import Line, read_json_lines

# The Penn Treebank's escapes, which no encoder has seen as brackets.
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class _Document(msgspec.Struct):
    sentences: list[list[str]]
    ner: list[list[WordRange]]
    doc_key: str | int | None = None


def read_examples(path: Path) -> list[Example]:
    examples: list[Example] = []
    for line, row in read_json_lines(path):
        try:
            examples += _sentences(msgspec.convert(row, _Document), line)
        except msgspec.ValidationError as error:
            raise line.error(f"no DyGIE document ({error})") from None
    return examples


def _sentences(document: _Document, line: Line) -> Iterator[Example]:
    if len(document.ner) != len(document.sentences):
        raise line.error(f'"ner" has {len(document.ner)} lists for {len(document.sentences)} sentences')
    paper_id = f"line {line.number}" if document.doc_key in (None, "") else str(document.doc_key)
    offset = 0
    for words, ranges in zip(document.sentences, document.ner, strict=True):
        for first, last, kind in ranges:
            if not offset <= first <= last < offset + len(words):
                raise line.error(
                    f"the label {[first, last, kind]} is no span of its sentence, which has "
                    f"the document's words {offset} to {offset + len(words) - 1}"
                )
            if not kind.strip():
                raise line.error(f"the label {[first, last, kind]} has no type")
        yield from_words(
            [_BRACKETS.get(word, word) for word in words],
            [(first - offset, last - offset, kind) for first, last, kind in ranges],
            paper_id,
        )
        offset += len(words)
