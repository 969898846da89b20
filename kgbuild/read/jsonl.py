"""JSON Lines with one paper a line: `id` and `text`, and at will `title`, `year`, `venue` and `doi`."""

import gzip
import lzma
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from kgbuild.errors import UnreadableError
from kgbuild.read.characters import clean, decode
from kgbuild.read.identifiers import find_year, from_doi, from_label
from kgbuild.read.limits import MAX_TEXT_BYTES, check_size
from kgbuild.read.text import read_text
from kgbuild.records import Document, Metadata, Source, first_known


class _Named(msgspec.Struct):
    id: str | int | None = None


class _Paper(_Named, kw_only=True):
    text: str
    title: str | None = None
    year: int | float | str | None = None
    venue: str | None = None
    doi: str | None = None


def load_lines(path: Path) -> Iterator[Source]:
    """One source a line. A line that is no paper is a source too, so that it fails alone."""
    members: set[str] = set()
    for number, line in enumerate(_lines(path), 1):
        check_size(len(line), MAX_TEXT_BYTES, f"line {number}")
        if content := line.removeprefix(b"\xef\xbb\xbf").strip():
            member = _id_of(content) or f"line {number}"
            if member in members:
                member = f"{member} (line {number})"
            members.add(member)
            yield Source(path, "jsonl", content, member)
    if not members:
        raise UnreadableError("the file is empty; download or export it again")


def read(content: bytes) -> Document:
    try:
        paper = msgspec.json.decode(decode(content), type=_Paper)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UnreadableError(f'the line is no paper ({error}); write {{"id": "…", "text": "…"}}') from None
    document = read_text(paper.text)
    given = Metadata(clean(paper.title or ""), find_year(str(paper.year)), clean(paper.venue or ""))
    # Corpora write title, line end, body: with an empty first line, what follows is the authors.
    found = replace(document.metadata, title=None) if paper.text.startswith("\n") else document.metadata
    return replace(
        document, metadata=first_known(given, from_doi(paper.doi or ""), found, from_label(str(paper.id)))
    )


def _lines(path: Path) -> Iterator[bytes]:
    suffix = path.suffix.lower()
    try:
        with (
            gzip.open(path)
            if suffix == ".gz"
            else lzma.open(path)
            if suffix == ".xz"
            else path.open("rb") as file
        ):
            yield from iter(partial(file.readline, MAX_TEXT_BYTES + 1), b"")
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error):
        raise UnreadableError("the compressed file is cut off or damaged; download it again") from None


def _id_of(line: bytes) -> str:
    try:
        identifier = msgspec.json.decode(line, type=_Named).id
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return ""
    return "" if identifier is None else clean(str(identifier))
