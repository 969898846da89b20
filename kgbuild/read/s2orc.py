"""S2ORC's JSON: the releases of 2019 and 2020, and what its doc2json writes."""

from collections.abc import Iterator
from itertools import groupby

import msgspec

from kgbuild.errors import UnreadableError
from kgbuild.read.blocks import Block, aside, heading, html_blocks, mend_paragraphs, paragraph
from kgbuild.read.characters import clean, decode
from kgbuild.read.document import build_document, only_front_matter
from kgbuild.read.identifiers import find_year, from_arxiv, from_doi, from_label
from kgbuild.records import Document, Metadata, first_known


class _Paragraph(msgspec.Struct):
    text: str | None = None
    section: str | None = None
    sec_num: str | None = None
    content: str | None = None  # a table's cells, as HTML


class _Author(msgspec.Struct):
    first: str | None = None
    middle: list[str] | None = None
    last: str | None = None


class _Paper(msgspec.Struct):
    """Each release puts these fields at another level, so one type describes every level."""

    title: str | None = None
    authors: list[_Author | str] | None = None
    year: int | str | None = None
    venue: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    acl_id: str | None = None
    abstract: list[_Paragraph] | str | None = None
    body_text: list[_Paragraph] | None = None
    back_matter: list[_Paragraph] | None = None
    ref_entries: dict[str, _Paragraph] | None = None  # figures, tables and footnotes
    metadata: "_Paper | None" = None
    identifiers: "_Paper | None" = None
    latex_parse: "_Paper | None" = None
    jats_parse: "_Paper | None" = None
    pdf_parse: "_Paper | None" = None
    grobid_parse: "_Paper | None" = None


def read(content: bytes) -> Document:
    try:
        paper = msgspec.json.decode(decode(content), type=_Paper)
    except msgspec.ValidationError as error:
        raise UnreadableError(f"the JSON is not an S2ORC paper ({error}); give the paper's PDF") from None
    except (msgspec.DecodeError, RecursionError):
        raise UnreadableError(
            "the JSON is cut off or damaged; name it .jsonl if it has one paper a line"
        ) from None
    parses = (paper.jats_parse, paper.pdf_parse, paper.grobid_parse, paper.latex_parse, paper)
    parse = next((parse for parse in parses if parse and parse.body_text), None)
    metadata = first_known(
        *(_metadata(part) for part in (paper, paper.metadata, paper.identifiers, parse) if part)
    )
    if parse is None and metadata.abstract:
        raise only_front_matter()
    if parse is None:
        raise UnreadableError("the JSON is not an S2ORC paper (it has no body_text); give the paper's PDF")
    return build_document([aside(metadata.title or ""), *mend_paragraphs(_blocks(parse, metadata))], metadata)


def _metadata(paper: _Paper) -> Metadata:
    abstract = paper.abstract or ""
    stated = Metadata(
        title=clean(paper.title or ""),
        year=find_year(str(paper.year)),
        venue=clean(paper.venue or ""),
        authors=tuple(filter(None, map(_name, paper.authors or ()))),
        abstract=clean(abstract if isinstance(abstract, str) else " ".join(p.text or "" for p in abstract)),
    )
    return first_known(
        stated, from_doi(paper.doi or ""), from_arxiv(paper.arxiv_id or ""), from_label(paper.acl_id or "")
    )


def _name(author: _Author | str) -> str:
    parts = [author] if isinstance(author, str) else [author.first, *(author.middle or ()), author.last]
    return clean(" ".join(filter(None, parts)))


def _blocks(parse: _Paper, metadata: Metadata) -> Iterator[Block]:
    if metadata.abstract:
        yield from (heading("Abstract"), paragraph(metadata.abstract))
    parts = (*(parse.body_text or ()), *(parse.back_matter or ()))
    for (number, section), paragraphs in groupby(parts, key=lambda part: (part.sec_num, part.section)):
        yield heading(f"{number or ''} {section or 'Main text'}")
        yield from (paragraph(part.text or "") for part in paragraphs)
    if parse.ref_entries:
        yield heading("Figures and tables")
    for entry in (parse.ref_entries or {}).values():
        yield aside(entry.text or "")
        yield from html_blocks(entry.content or "")
