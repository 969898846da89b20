"""The lines of a PDF page, each with its place and type.

Asking PDFium about every character costs many times more than the text itself. So each line is measured
at its two ends and in one word between, and further only where a footnote mark or a bold opening may be.
"""

import re
from dataclasses import dataclass

import pypdfium2 as pdfium

from kgbuild.read.characters import clean, restore_ligatures, superscript
from kgbuild.read.pdf_glyphs import Glyphs
from kgbuild.read.wrapping import unnumbered_spans

# PDFium gives a line-end hyphen as U+FFFE with no line end after it, and starts a line after a superscript.
_SEGMENT = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_PLAIN_WORD = re.compile(r"[a-z]{3}|[A-Z]{3}")
_POSSIBLE_MARK = re.compile(r"[\d*∗†‡](?=[ .,;:)]|[a-z]{3})(?![.,]\d)")
_LEADING_NUMBER = re.compile(r"\d{1,4} +(?=\D)")
_WORD_START = re.compile(r" (?=\S)")
_MARK_CHARACTERS = "0123456789,*∗†‡§¶⋆–-−"


@dataclass(slots=True)
class Line:
    """Places are in points, along and across the direction of writing; `y` grows up the page."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    in_margin: bool  # at the top or foot of the page, or turned on its side
    bold: int  # how many characters at the start are bold
    italic: bool
    marked: bool  # opens with a raised mark, as a footnote does

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def is_bold(self) -> bool:
        return self.bold >= len(self.text)


def read_lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    text_page = page.get_textpage()
    try:
        return _PageReader(text_page, number, page.get_bbox()).lines()
    finally:
        text_page.close()


class _PageReader:
    def __init__(self, text_page: pdfium.PdfTextPage, number: int, box: tuple[float, ...]) -> None:
        self._glyphs = Glyphs(text_page)
        self._number = number
        margin = (box[3] - box[1]) * 0.13
        self._foot, self._head = box[1] + margin, box[3] - margin
        self._text = self._glyphs.text()
        self._last_size = 0.0

    def lines(self) -> list[Line]:
        segments = list(_SEGMENT.finditer(self._text))
        lines: list[Line] = []
        for segment, (start, end) in zip(segments, unnumbered_spans([s[0] for s in segments]), strict=True):
            if start == end:
                continue
            line = self._measure(segment.start() + start, segment.start() + end)
            if line.text and not (lines and _absorb(lines[-1], line)):
                lines.append(line)
        return lines

    def _measure(self, start: int, end: int) -> Line:
        glyphs, text = self._glyphs, self._text[start:end]
        word = _PLAIN_WORD.search(text, (end - start) // 3) or _PLAIN_WORD.search(text)
        middle = start + word.start() + 1 if word else start
        size = glyphs.size(middle)
        left, first_y = glyphs.origin(start)
        y = glyphs.origin(middle)[1] if word else first_y
        right, last_y = glyphs.origin(end - 1)
        if size != self._last_size:  # the word may be a subscript, in small capitals or in another font
            sizes = sorted((glyphs.size(start), glyphs.size(end - 1), glyphs.size(middle)))
            size = sizes[2] if sizes[2] == self._last_size or text.isupper() else sizes[1]
            y = sorted((first_y, y, last_y))[1] if word else y
            self._last_size = size

        raised = y + 0.2 * size
        number = _LEADING_NUMBER.match(text) if word and first_y <= raised and text[0].isdecimal() else None
        if number and glyphs.size(start) < 0.8 * size:  # a reviewer's line number, on a page that has few
            return self._measure(start + number.end(), end)
        marked = first_y > raised and text[0] in _MARK_CHARACTERS
        # Rows of numbers would cost a question a cell.
        if last_y > raised or (word and _POSSIBLE_MARK.search(text)):
            text = self._without_marks(start, end, raised, ends_raised=last_y > raised)
        text = text.lstrip(_MARK_CHARACTERS) if marked else text
        text = clean(restore_ligatures(text) if "\0" in text else text)
        is_bold, is_italic = glyphs.style(start)
        bold = self._bold_length(start, end, text) if is_bold else 0
        in_margin = glyphs.cos < 0.9 or not self._foot < y < self._head
        return Line(text, self._number, left, right + size / 2, y, size, in_margin, bold, is_italic, marked)

    def _without_marks(self, start: int, end: int, raised: float, *, ends_raised: bool) -> str:
        """The text with no footnote marks, which PDFium glues to their words: 'A10²' comes as 'A102'."""
        text, origin = self._text, self._glyphs.origin
        ends = [mark.end() for mark in _POSSIBLE_MARK.finditer(text, start, end)]
        parts = []
        for mark_end in [*ends, end] if ends_raised else ends:
            mark = mark_end
            while mark > start and text[mark - 1] in _MARK_CHARACTERS and origin(mark - 1)[1] > raised:
                mark -= 1
            if start < mark < mark_end:
                parts += [text[start:mark].rstrip(), superscript(text[start:mark], text[mark:mark_end])]
                parts.append(" " if text[mark_end:end][:1].isalpha() else "")
                start = mark_end
        return "".join(parts) + text[start:end]

    def _bold_length(self, start: int, end: int, text: str) -> int:
        for count, space in enumerate(_WORD_START.finditer(self._text, start, end), 1):
            if self._text[space.end()].isalpha() and not self._glyphs.style(space.end())[0]:
                return len(" ".join(text.split(" ")[:count]))
        return len(text)


def _absorb(line: Line, piece: Line) -> bool:
    """Add `piece` to `line` if PDFium only broke them apart at a change of height."""
    size = line.size if line.size > piece.size else piece.size
    if abs(piece.y - line.y) > 0.7 * size or not -2 * size < piece.left - line.right < 2.5 * size:
        return False
    if piece.y - line.y > 0.2 * size and piece.size < line.size and not piece.text.strip(_MARK_CHARACTERS):
        line.text += superscript(line.text, piece.text)
    elif line.y - piece.y > 0.2 * size and line.size < piece.size and not line.text.strip(_MARK_CHARACTERS):
        line.text, line.marked, line.bold, line.y, line.size = piece.text, True, 0, piece.y, piece.size
    else:
        was_bold = line.is_bold
        if len(piece.text) > len(line.text):
            line.y, line.size = piece.y, piece.size
        line.text += piece.text if piece.text[0] in ".,;:)]" else " " + piece.text
        if was_bold and piece.is_bold:
            line.bold = len(line.text)
    line.right = max(line.right, piece.right)
    return True
