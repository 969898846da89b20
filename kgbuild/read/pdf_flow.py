"""Follows a PDF's running text across columns and pages, past the footnotes and floats in its way."""

from collections.abc import Iterator, Sequence

from kgbuild.read.blocks import CAPTION
from kgbuild.read.pdf_layout import Body, Passage
from kgbuild.read.pdf_lines import Line
from kgbuild.read.sentences import ends_sentence

_FURTHEST_PAGES = 3


def in_reading_order(passages: Sequence[Passage], body: Body) -> Iterator[Passage]:
    """The passages, with each interrupted paragraph made whole and what interrupted it placed after."""
    taken: set[int] = set()
    for index, passage in enumerate(passages):
        if index in taken:
            continue
        lines = list(passage.lines)
        last: int | None = index
        while passage.kind == "paragraph" and last is not None:
            last = _continuation(passages, last, body)
            if last is None or last in taken:
                break
            taken.add(last)
            lines += passages[last].lines
        yield Passage(passage.kind, lines)


def _continuation(passages: Sequence[Passage], index: int, body: Body) -> int | None:
    """The passage that finishes the sentence which passage `index` leaves open."""
    lines = passages[index].lines
    last = lines[-1]
    if ends_sentence(last.text) and not last.text.endswith((" al.", "e.g.", "i.e.", " vs.", "Fig.")):
        return None
    if last.width == 0:  # a run-in heading
        return None
    is_full = last.width > 0.85 * min(body.width, max(line.width for line in lines)) and (
        len(lines) > 1 or last.width > 0.7 * body.width
    )
    first_choice = None
    for candidate in _later_paragraphs(passages, index):
        first = passages[candidate].lines[0]
        if first_choice is None and _is_below(last, first):
            is_next = candidate == index + 1 and (first.text[0].islower() or last.text.endswith("-"))
            return candidate if is_next or (is_full and first.text[0].islower()) else None
        if first.text[0].islower():
            return (
                candidate if first_choice is None or _follows_caption(passages, candidate) else first_choice
            )
        if first_choice is not None:
            break
        first_choice = candidate if is_full and not first.bold and not last.text.endswith(":") else None
        if first_choice is None:
            break
    return first_choice


def _later_paragraphs(passages: Sequence[Passage], index: int) -> Iterator[int]:
    page = passages[index].lines[-1].page
    for later in range(index + 1, min(len(passages), index + 1000)):
        passage = passages[later]
        if passage.kind == "heading" or passage.lines[0].page > page + _FURTHEST_PAGES:
            return
        if passage.kind == "paragraph":
            yield later


def _is_below(upper: Line, lower: Line) -> bool:
    return upper.page == lower.page and lower.y < upper.y and lower.left < upper.right


def _follows_caption(passages: Sequence[Passage], index: int) -> bool:
    """Then the paragraph before the caption was text inside the figure."""
    return CAPTION.match(passages[index - 1].lines[0].text) is not None
