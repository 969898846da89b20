"""Finds what is printed around a PDF's text: running heads, page numbers and stamps."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress, pairwise

from kgbuild.read.blocks import CAPTION
from kgbuild.read.imprint import ARXIV_STAMP
from kgbuild.read.pdf_lines import Line

_PAGE_NUMBER = re.compile(r"(?:Page |- )?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4}| -)?")
_AUTHORS_SPEAK = re.compile(r"\b(?:We|Our|were)\b|^[a-z]+ .*\.$")
_DIGITS = re.compile(r"\d+")


def split_off_furniture(lines: Sequence[Line], page_count: int) -> tuple[list[Line], list[Line]]:
    """The paper's own lines, and the running heads, page numbers and stamps around them."""
    is_apart = _apart_from_text(lines)
    pages_with: defaultdict[tuple[str, float], set[int]] = defaultdict(set)
    for line in compress(lines, is_apart):
        pages_with[_repeated_part(line)].add(line.page)
    often = 2 if page_count < 6 else 3
    own: list[Line] = []
    furniture: list[Line] = []
    for line, apart in zip(lines, is_apart, strict=True):
        is_furniture = apart and (
            (len(pages_with[_repeated_part(line)]) >= often and _can_repeat(line))
            or _PAGE_NUMBER.fullmatch(line.text)
            or ARXIV_STAMP.match(line.text)
        )
        (furniture if is_furniture else own).append(line)
    return own, furniture


def _apart_from_text(lines: Sequence[Line]) -> list[bool]:
    """Which lines are in the margin, and are not the first or last lines of a column that reaches it."""
    is_apart = [line.in_margin for line in lines]
    indexes = range(len(lines))
    for inner, outer in chain(pairwise(indexes), pairwise(reversed(indexes))):
        if is_apart[outer] and not is_apart[inner]:
            one, other = lines[inner], lines[outer]
            is_close = one.page == other.page and abs(one.y - other.y) < 1.6 * one.size
            is_apart[outer] = not (is_close and one.size == other.size and abs(one.left - other.left) < 30)
    return is_apart


def _repeated_part(line: Line) -> tuple[str, float]:
    return _DIGITS.sub("", line.text).strip(), line.y // 8


def _can_repeat(line: Line) -> bool:
    """Captions, footnotes and sentences that differ only in their numbers are still the paper's own."""
    return not (line.marked or CAPTION.match(line.text) or _AUTHORS_SPEAK.search(line.text))
