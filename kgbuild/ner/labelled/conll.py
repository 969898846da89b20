"""CoNLL: a word a line with its tag last, in BIO, IOB1, BIOES or BILOU."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from kgbuild.ner.labelled.examples import Example, WordRange, from_words
from kgbuild.ner.labelled.lines import Line, read_lines

_TAG = re.compile(r"[OBI]|[BIESLU]-\S.*", re.IGNORECASE)
_COMMENT = re.compile(r"#\s*\w[\w. ]* = ")
_UNNAMED_TYPE = "Entity"  # a file of one type may tag with a bare B and I


def read_examples(path: Path) -> list[Example]:
    examples: list[Example] = []
    n_documents = n_columns = 0
    for is_heading, lines in _blocks(path):
        if is_heading:
            n_documents += 1
            continue
        n_columns = n_columns or len(_columns(lines[0]))
        words, tags = zip(*(_word_and_tag(line, n_columns) for line in lines), strict=True)
        if not examples and n_columns > 2 and words[:2] == ("1", "2"):
            raise lines[0].error("the first column numbers the words; put the word first and the tag last")
        examples.append(from_words(words, tagged_ranges(tags), str(n_documents) if n_documents else None))
    return examples


def tagged_ranges(tags: Iterable[str]) -> list[WordRange]:
    """One rule reads every scheme: a word joins the open entity of its type, unless its tag begins one.

    >>> tagged_ranges(["I-Tool", "I-Tool", "B-Tool", "O", "S-Chip"])
    [(0, 1, 'Tool'), (2, 2, 'Tool'), (4, 4, 'Chip')]
    """
    ranges: list[WordRange] = []
    open_type = None
    for position, tag in enumerate(tags):
        prefix, kind = tag[0].upper(), tag[2:] or _UNNAMED_TYPE
        if prefix in "IEL" and kind == open_type:
            ranges[-1] = (ranges[-1][0], position, kind)
        elif prefix != "O":
            ranges.append((position, position, kind))
        open_type = kind if prefix in "BI" else None
    return ranges


def _blocks(path: Path) -> Iterator[tuple[bool, list[Line]]]:
    """Each sentence's lines, and between them each document's heading."""

    def role(line: Line) -> bool | None:
        return line.text.lstrip().upper().startswith("-DOCSTART-") if line.text.strip() else None

    for is_heading, lines in groupby((x for x in read_lines(path) if not _COMMENT.match(x.text)), role):
        if is_heading is not None:
            yield is_heading, list(lines)


def _columns(line: Line) -> list[str]:
    text = line.text.strip(" \t")
    return re.split(" *\t[ \t]*" if "\t" in text else " +", text)


def _word_and_tag(line: Line, n_columns: int) -> tuple[str, str]:
    columns = _columns(line)
    if len(columns) < 2 or not _TAG.fullmatch(columns[-1]):
        raise line.error(
            f"{line.text[:60]!r} is no CoNLL line, which has a word, tabs or spaces, and a tag such as O or "
            "B-Type; the other formats are doccano JSON Lines, PubTator and DyGIE JSON"
        )
    if len(columns) != n_columns:  # or else a line that lacks its tag would pass its chunk off as one
        raise line.error(f"{len(columns)} columns, where the file's first word has {n_columns}")
    return columns[0], columns[-1]
