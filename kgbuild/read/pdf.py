"""PDF, on pypdfium2."""

from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from kgbuild.errors import UnreadableError
from kgbuild.read.document import build_document
from kgbuild.read.limits import MAX_PAGES
from kgbuild.read.pdf_flow import in_reading_order
from kgbuild.read.pdf_front import find_title, read_front
from kgbuild.read.pdf_furniture import split_off_furniture
from kgbuild.read.pdf_layout import Passage, find_passages, measure_body
from kgbuild.read.pdf_lines import Line, read_lines
from kgbuild.read.wrapping import LineJoiner
from kgbuild.records import Document

_OCR = "run OCR on it, such as `ocrmypdf`, and give the result"
_FEWEST_LETTERS_A_PAGE = 100  # a scan may still carry a library's stamp as text


def read(content: bytes) -> Document:
    with closing(_open(content)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableError(
                f"the PDF has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}; split it"
            )
        all_lines = [line for index in range(len(pdf)) for line in _page_lines(pdf, index)]
        lines, furniture = split_off_furniture(all_lines, len(pdf))
        lines = lines or all_lines
        _check_has_text(pdf, lines)
        declared_title, subject = _info(pdf, "Title"), _info(pdf, "Subject")

    body = measure_body(lines)
    joiner = LineJoiner(line.text for line in lines)
    first_page = list(takewhile(lambda line: line.page == lines[0].page, all_lines))
    title = find_title(first_page, body, declared_title, furniture)
    in_title = set(map(id, title))
    passages = find_passages([line for line in lines if id(line) not in in_title] or lines, body)
    metadata = replace(
        read_front(passages, furniture, body, subject, joiner),
        title=joiner.block("aside", ((line.text, None) for line in title)).text.rstrip("*∗†‡⋆ "),
    )
    blocks = (
        joiner.block(passage.kind, ((line.text, line.page) for line in passage.lines))
        for passage in (Passage("aside", title), *in_reading_order(passages, body))
    )
    return build_document(blocks, metadata)


def has_one_page(path: Path) -> bool:
    try:
        with closing(pdfium.PdfDocument(path)) as pdf:
            return len(pdf) == 1
    except (pdfium.PdfiumError, OSError):
        return False  # reading it will name the cause


def _open(content: bytes) -> pdfium.PdfDocument:
    opening = content[:1024].lower()
    if b"%pdf-" not in opening:
        if any(tag in opening for tag in (b"<!doctype html", b"<html", b"<head", b"<body", b"<script")):
            raise UnreadableError("the file is a web page (HTML), not a PDF; sign in and download it again")
        raise UnreadableError("the file is not a PDF, despite its name; download it again or rename it")
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise UnreadableError("the PDF needs a password; save an unlocked copy and give that") from None
        cause = "damaged" if b"%%EOF" in content[-1024:] else "cut off before its end"
        raise UnreadableError(f"the PDF is {cause}; download it again") from None


def _page_lines(pdf: pdfium.PdfDocument, index: int) -> list[Line]:
    try:
        with closing(pdf[index]) as page:
            return read_lines(page, index + 1)
    except pdfium.PdfiumError:
        raise UnreadableError(f"page {index + 1} of the PDF is damaged; download it again") from None


def _info(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _check_has_text(pdf: pdfium.PdfDocument, lines: list[Line]) -> None:
    sample = "".join(line.text for line in lines[:: len(lines) // 200 + 1])
    letters = sum(map(str.isalpha, sample)) * (len(lines) // 200 + 1)
    if letters < _FEWEST_LETTERS_A_PAGE * len(pdf) and _is_drawn(pdf, only_images=letters > 0):
        raise UnreadableError(f"the PDF is scanned or drawn, and has no text to read; {_OCR}", "no_text")
    if not lines:
        raise UnreadableError("the PDF's pages are blank; get another copy", "no_text")
    if len(sample) > 500 and sum(map(str.isalpha, sample)) < 0.15 * len(sample) > sum(
        map(str.isdigit, sample)
    ):
        raise UnreadableError(f"the PDF's fonts do not say which letters they draw; {_OCR}", "no_text")


def _is_drawn(pdf: pdfium.PdfDocument, *, only_images: bool) -> bool:
    """Whether one of the first pages holds a picture, or enough strokes to be letters."""
    for index in range(min(len(pdf), 3)):
        with closing(pdf[index]) as page:
            kinds = [item.type for item in page.get_objects()]
        if pdfium_c.FPDF_PAGEOBJ_IMAGE in kinds or (not only_images and len(kinds) > 50):
            return True
    return False
