"""Questions to PDFium about single characters of a page, of which a paper takes some ten thousand."""

import ctypes
import re
import struct
from collections.abc import Callable
from functools import lru_cache
from math import hypot
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

_HYPHEN = re.compile("\ufffe")
_BOLD = re.compile(rb"(?i:bold|medi|black|heavy|demi|cmb|sfbx|ssbx)|[a-z]T?BI?$|[-.]B[Id]?\b")
_ITALIC = re.compile(rb"(?i:ital|obli|cmti|sfti)|[-.]It?\b|TI$")
_LONGEST_FONT_NAME = 128


def _unchecked(function: Any) -> Callable[..., Any]:
    """The same C function at a third of the cost: it keeps the GIL, and takes its arguments as they come."""
    unchecked = ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype))
    unchecked.argtypes = None  # type: ignore[assignment]
    return unchecked


_get_code = _unchecked(pdfium_c.FPDFText_GetUnicode)
_get_font_info = _unchecked(pdfium_c.FPDFText_GetFontInfo)
_get_font_size = _unchecked(pdfium_c.FPDFText_GetFontSize)
_get_matrix = _unchecked(pdfium_c.FPDFText_GetMatrix)
_get_origin = _unchecked(pdfium_c.FPDFText_GetCharOrigin)


class Glyphs:
    """The characters of an open text page, by PDFium's index."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._text_page = text_page
        self._page = ctypes.byref(text_page.raw.contents)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._to_x, self._to_y = ctypes.byref(self._x), ctypes.byref(self._y)
        self._matrix = ctypes.create_string_buffer(ctypes.sizeof(pdfium_c.FS_MATRIX))
        self._font_name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
        self._font_name_room = ctypes.c_ulong(_LONGEST_FONT_NAME)
        self.cos, self._sin = 1.0, 0.0  # of the direction of writing

    def text(self) -> str:
        """The page's text, in which an offset is an index. NUL stands for a glyph with no Unicode value."""
        text: str = self._text_page.get_text_range()
        page, count = self._page, self._text_page.count_chars()
        if len(text) == count:
            return _HYPHEN.sub(lambda hyphen: hyphen[0] if _get_code(page, hyphen.start()) else "\0", text)
        # PDFium leaves some such glyphs out of the text, but still counts them.
        codes = map(_get_code, [page] * count, range(count))
        return "".join(["\ufffe" if code == 2 else chr(code) if code < 0x110000 else "\0" for code in codes])

    def size(self, index: int) -> float:
        """The type size at a character, whose direction of writing `origin` then follows."""
        _get_matrix(self._page, index, self._matrix)
        turn_and_scale, font_size = self._matrix.raw[:16], _get_font_size(self._page, index)
        size, self.cos, self._sin = _size_and_direction(turn_and_scale, font_size)
        return size

    def origin(self, index: int) -> tuple[float, float]:
        """Along and across the direction of writing."""
        _get_origin(self._page, index, self._to_x, self._to_y)
        x, y = self._x.value, self._y.value
        return x * self.cos + y * self._sin, y * self.cos - x * self._sin

    def style(self, index: int) -> tuple[bool, bool]:
        """Whether it is bold, and whether italic."""
        length = _get_font_info(self._page, index, self._font_name, self._font_name_room, None)
        return _style_of(self._font_name.value if 0 < length <= _LONGEST_FONT_NAME else b"")


@lru_cache(maxsize=1024)
def _size_and_direction(matrix: bytes, font_size: float) -> tuple[float, float, float]:
    a, b, c, d = struct.unpack("4f", matrix)
    scale = hypot(a, b) or 1.0
    cos, sin = a / scale, b / scale
    size = abs(font_size) * abs(d * cos - c * sin)
    return round(size, 1) if 1 < size < 1000 else 1.0, cos, sin


@lru_cache(maxsize=1024)
def _style_of(font_name: bytes) -> tuple[bool, bool]:
    return bool(_BOLD.search(font_name)), bool(_ITALIC.search(font_name))
