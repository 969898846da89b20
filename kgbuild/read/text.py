"""Plain text, with lines wrapped or not. Form feeds, as `pdftotext` writes them, mark pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import median
from typing import NamedTuple

from kgbuild.read import headings
from kgbuild.read.blocks import CAPTION, Kind, mend_paragraphs
from kgbuild.read.characters import clean, decode
from kgbuild.read.document import build_document
from kgbuild.read.imprint import ARXIV_STAMP, is_imprint, read_front_lines
from kgbuild.read.sentences import ends_sentence
from kgbuild.read.wrapping import LineJoiner, unnumbered_spans
from kgbuild.records import Document

_MARKDOWN_OPENING = re.compile(r"\s*(?:#{1,3} |--- *\r?\n\w+:)")
_ITEM = re.compile(r"[-*•] |\[\d{1,3}\] [A-Z]|\d{1,3}[.)] [A-Z]")
_COLUMNS = re.compile(r"\S(?:\t| {4}| \| )")
_NOT_A_TITLE = re.compile(r"@|\b(?:We|University|Institute)\b|(?:, [A-Z][\w.-]+ [A-Z][\w-]+.*){2}")
_OPEN_END = re.compile(r"(?:[:-]|\b(?i:a|an|the|of|for|and|in|on|with|to|via|from|by|using|through))$")


class _Line(NamedTuple):
    text: str  # "" for an empty line
    page: int | None
    is_row: bool


def read(content: bytes) -> Document:
    return read_text(decode(content))


def read_text(text: str) -> Document:
    if _MARKDOWN_OPENING.match(text):
        from kgbuild.read.markdown import read_markdown

        return read_markdown(text)

    lines = _lines(text)
    joiner = LineJoiner(line.text for line in lines)
    metadata = read_front_lines([line.text for line in lines if line.text])
    lines = [line for line in lines if not ARXIV_STAMP.match(line.text)]
    start, end = _find_title(lines)
    title = joiner.block("aside", ((line.text, line.page) for line in lines[start:end]))
    before, after = (
        mend_paragraphs(
            joiner.block(kind, ((line.text, line.page) for line in group)) for kind, group in _groups(part)
        )
        for part in (lines[:start], lines[end:])
    )
    metadata = replace(metadata, title=title.text.removesuffix(" ."))
    return build_document([*before, title, *after], metadata)


def _lines(text: str) -> list[_Line]:
    pages = [[line.strip() for line in page.splitlines()] for page in text.split("\f")]
    edges = Counter(edge for page in pages for edge in set(map(_undated, _edges(page))))
    lines = []
    for number, page in enumerate(pages, 1):
        furniture = {line for line in _edges(page) if edges[_undated(line)] > 2 or line.isdecimal()}
        if len(pages) > 1:
            page = [line for line in page if line not in furniture or (number == 1 and not line.isdecimal())]
        for line, (start, end) in zip(page, unnumbered_spans(page), strict=True):
            if start < end or not line:
                kept = line[start:end].replace("\xad", "-") if line.endswith("\xad") else line[start:end]
                lines.append(
                    _Line(clean(kept), number if len(pages) > 1 else None, bool(_COLUMNS.search(kept)))
                )
    return lines


def _edges(page: list[str]) -> list[str]:
    filled = [line for line in page if line]
    return filled[:1] + filled[-1:]


def _undated(line: str) -> str:
    return re.sub(r"\d+", "", line)


def _find_title(lines: Sequence[_Line]) -> tuple[int, int]:
    """The range of lines that hold the title, which is empty if the text opens with something else."""
    start = sum(1 for _ in takewhile(lambda line: not line.text or is_imprint(line.text), lines))
    if start == len(lines):
        return 0, 0
    end = start + 1
    while end < min(len(lines), start + 3) and lines[end].text and _OPEN_END.search(lines[end - 1].text):
        end += 1
    title = " ".join(line.text for line in lines[start:end])
    following = lines[end].text if end < len(lines) else ""
    is_sentence = following[:1].islower() or (title.endswith((".", ",")) and not title.endswith(" ."))
    if (
        len(title) > 250
        or is_sentence
        or _NOT_A_TITLE.search(title)
        or not any(line.text for line in lines[end:])
    ):
        return 0, 0
    is_section = headings.is_standard(title) or (title[0].isdigit() and headings.reads_as_heading(title))
    stands_apart = not following or title.endswith(" .") or _is_title_case(title) or _opens_paper(following)
    return (start, end) if stands_apart and not is_section else (0, 0)


def _is_title_case(text: str) -> bool:
    return not any(word.islower() for word in text.split() if len(word) > 5)


def _opens_paper(line: str) -> bool:
    return headings.is_standard(line) or (_is_title_case(line) and not re.search(r"\d\d|\.$", line))


def _groups(lines: Sequence[_Line]) -> Iterator[tuple[Kind, list[_Line]]]:
    usual_length = median([len(line.text) for line in lines if line.text] or [0])
    group: list[_Line] = []
    for index, line in enumerate(lines):
        following = lines[index + 1] if index + 1 < len(lines) else _Line("", None, False)
        last = group[-1].text if group else ""
        is_closed = not group or ends_sentence(last) or last[-1].isdigit()
        kind: Kind = "paragraph"
        if (is_closed or headings.is_standard(line.text)) and _is_heading(line.text, following.text):
            kind = "heading"
        elif line.is_row and (following.is_row or (index > 0 and lines[index - 1].is_row)):
            kind = "aside"
        opens = _ITEM.match(line.text) or CAPTION.match(line.text)
        ends_short = (
            ends_sentence(last) and not 0.85 * usual_length < len(last) < 150 and line.text[:1].isupper()
        )
        is_item = opens and (is_closed or last.endswith(":") or _ITEM.match(group[0].text))
        if group and (kind != "paragraph" or not line.text or is_item or ends_short):
            yield "paragraph", group
            group = []
        if kind != "paragraph":
            yield kind, [line]
        elif line.text:
            group.append(line)
    if group:
        yield "paragraph", group


def _is_heading(line: str, following: str) -> bool:
    if following[:1].islower() or (line.endswith(".") and not line.endswith(" .") and following):
        return False
    return headings.reads_as_heading(line)
