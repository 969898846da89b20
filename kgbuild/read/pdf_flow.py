"""Follows a PDF's running text across columns and pages, past the footnotes and floats in its way."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from kgbuild.read.blocks import CAPTION
from kgbuild.read.headings import is_numbered, is_standard
from kgbuild.read.pdf_layout import Body, Passage
from kgbuild.read.pdf_lines import Line
from kgbuild.read.sentences import ends_sentence

_FURTHEST_PAGES = 3
_FURTHEST_PASSAGES = 1000


def in_reading_order(passages: Sequence[Passage], body: Body) -> Iterator[Passage]:
    """The passages, with each interrupted paragraph made whole and what interrupted it placed after."""
    taken: set[int] = set()
    furthest = 0
    for index, passage in enumerate(passages):
        if index in taken:
            continue
        lines = list(passage.lines)
        last = index
        while (found := _continuation(passages, last, body)) is not None and found not in taken:
            taken.add(last := found)
            lines += passages[found].lines
        furthest = max(furthest, last)
        # No section starts in the middle of a sentence: that was bold text in a table or figure.
        is_interruption = passage.kind == "heading" and index < furthest
        yield Passage("aside" if is_interruption else passage.kind, lines)


def _continuation(passages: Sequence[Passage], index: int, body: Body) -> int | None:
    """The passage that finishes the sentence which passage `index` leaves open."""
    if not _is_open(passages[index]):
        return None
    last = passages[index].lines[-1]
    is_full = _ends_in_full_line(passages[index], body)
    candidates = (i for i in _later_paragraphs(passages, index) if _can_go_on(passages[i].lines[0], body))
    nearest = next(candidates, None)
    if nearest is None:
        return None
    first = passages[nearest].lines[0]
    is_below = last.page == first.page and first.y < last.y and first.left < last.right
    if first.text[0].islower():
        return nearest if is_full or not is_below or nearest == index + 1 else None
    if not is_full or last.text.endswith(":") or (is_below and not _follows_caption(passages, nearest)):
        return None

    # The nearest paragraph may be text inside a figure, with the sentence going on under its caption.
    for earlier, later in pairwise(chain([nearest], candidates)):
        opening = passages[later].lines[0]
        if opening.page != first.page or (
            _is_open(passages[earlier]) and not _follows_caption(passages, later)
        ):
            break
        if opening.text[0].islower() and _follows_caption(passages, later):
            return nearest if _is_broken_off(passages[earlier], body) else later
    is_new = (
        first.bold
        or first.text[0] == "•"
        or any(passage.kind == "heading" for passage in passages[index:nearest])
    )
    return None if is_new else nearest


def _is_open(passage: Passage) -> bool:
    last = passage.lines[-1]
    is_closed = ends_sentence(last.text) and not last.text.endswith((" al.", "e.g.", "i.e.", " vs.", "Fig."))
    return passage.kind == "paragraph" and not is_closed and last.width > 0  # a run-in heading has no width


def _ends_in_full_line(passage: Passage, body: Body) -> bool:
    column = (
        min(body.width, max(line.width for line in passage.lines)) if len(passage.lines) > 1 else body.width
    )
    return passage.lines[-1].width > 0.8 * column


def _can_go_on(line: Line, body: Body) -> bool:
    """A table's first row has a capital and a width of its own."""
    return line.text[0].islower() or ends_sentence(line.text) or 0.85 < line.width / max(body.width, 1) < 1.15


def _is_broken_off(passage: Passage, body: Body) -> bool:
    return _is_open(passage) and abs(passage.lines[-1].width - body.width) < 20


def _later_paragraphs(passages: Sequence[Passage], index: int) -> Iterator[int]:
    """The paragraphs in the same size of type, up to the next heading that is surely one."""
    page = passages[index].lines[-1].page
    size = max(line.size for line in passages[index].lines[-2:])
    for later in range(index + 1, min(len(passages), index + _FURTHEST_PASSAGES)):
        kind, lines = passages[later].kind, passages[later].lines
        is_section = kind == "heading" and (is_numbered(lines[0].text) or is_standard(lines[0].text))
        if is_section or lines[0].page > page + _FURTHEST_PAGES:
            return
        if kind == "paragraph" and any(abs(line.size - size) < 0.06 * size for line in lines[:2]):
            yield later


def _follows_caption(passages: Sequence[Passage], index: int) -> bool:
    return CAPTION.match(passages[index - 1].lines[0].text) is not None
