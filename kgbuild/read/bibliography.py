"""The user's own metadata for papers, from CSV or BibTeX. Zotero's exports of both are understood."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.read.characters import clean
from kgbuild.read.identifiers import find_year, from_arxiv, from_doi, from_label
from kgbuild.records import Metadata, first_known
from kgbuild.sheets import read_sheet

# Each field, and the names that a column or a BibTeX field may have for it.
_NAMES = {
    "file": ("file", "file_name", "filename", "path", "source", "pdf", "file_attachments"),
    "title": ("title", "paper_title", "document_title", "article_title"),
    "doi": ("doi",),
    "arxiv": ("arxiv_id", "arxiv", "arxivid", "eprint"),
    "acl": ("acl_id", "acl"),
    "year": ("year", "publication_year", "date"),
    "venue": ("venue", "conference_name", "booktitle", "journal", "journaltitle", "publication_title"),
    "authors": ("authors", "author"),
    "address": ("url", "id", "extra", "note"),
}
_KEYS = ("file", "title", "doi", "arxiv", "acl")
_ARXIV_VENUE = re.compile(r"arxiv|corr$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    """One row or BibTeX entry. `file_names` keep their folders, with "/" between."""

    line: int
    file_names: tuple[str, ...]
    metadata: Metadata


def read_bibliography(path: Path) -> list[Entry]:
    if path.suffix.lower() in (".bib", ".bibtex"):
        from kgbuild.read.bibtex import read_bibtex

        rows = read_bibtex(path)
    else:
        sheet = read_sheet(path, [name for key in _KEYS for name in _NAMES[key]])
        rows = [(row.line, row.cells) for row in sheet]
    return [_entry(f"{path}, line {line}", line, cells) for line, cells in rows]


def _entry(place: str, line: int, cells: Mapping[str, str]) -> Entry:
    fields = {
        field: next((clean(cells[name]) for name in names if cells.get(name)), "")
        for field, names in _NAMES.items()
    }
    is_preprint = _ARXIV_VENUE.match(fields["venue"])
    stated = Metadata(
        title=fields["title"],
        year=_year(fields["year"], place),
        venue=None if is_preprint else fields["venue"],
        authors=_authors(fields["authors"]),
    )
    addresses = [cells.get(name, "") for name in _NAMES["address"]]
    ids = first_known(
        _doi(fields["doi"], place),
        _arxiv(fields["arxiv"], place),
        from_label(fields["acl"]),
        from_arxiv(fields["venue"] + " " + cells.get("volume", "")) if is_preprint else Metadata(),
        *(from_label(address) for address in addresses if _names_the_paper(address)),
    )
    # An id's year is only that of the first preprint: it must not overrule what the paper prints.
    ids = Metadata(doi=ids.doi, arxiv_id=ids.arxiv_id, acl_id=ids.acl_id)
    return Entry(line, _file_names(fields["file"]), first_known(stated, ids))


def _year(text: str, place: str) -> int | None:
    year = find_year(text)
    if year is None and any(map(str.isdigit, text)):
        raise UsageError(f"{place}: '{text}' has no year of four digits; write it like 2023")
    return year


def _doi(text: str, place: str) -> Metadata:
    found = from_doi(text)
    if found == Metadata() and "/" not in text and any(map(str.isdigit, text)):
        raise UsageError(f"{place}: '{text}' is no DOI; write it like 10.1000/xyz123")
    return found


def _arxiv(text: str, place: str) -> Metadata:
    found = from_arxiv(text)
    # A spreadsheet takes 2402.16810 for a number, and drops the 0.
    if found.arxiv_id is None and re.fullmatch(r"\d{3,4}[.,]\d{1,5}", text):
        raise UsageError(f"{place}: '{text}' is no arXiv id; format that column as text and type it again")
    return found


def _names_the_paper(address: str) -> bool:
    pattern = r"(?:https?://)?(?:[\w.]*\.)?(?:arxiv\.org|aclanthology\.org|aclweb\.org|doi\.org)/|(?:arxiv|acl|doi):"
    return re.match(pattern, address, re.IGNORECASE) is not None


def _file_names(text: str) -> tuple[str, ...]:
    """Zotero and JabRef write "label:folder/name.pdf:type", with semicolons between attachments."""
    names = []
    for attachment in filter(None, (part.strip() for part in text.split(";"))):
        fields = attachment.split(":")
        if len(fields) > 2 and "." not in fields[-1]:
            fields.pop()
        names.append(re.sub(r"[/\\]+", "/", fields[-1]).removeprefix("./"))
    return tuple(filter(None, names))


def _authors(text: str) -> tuple[str, ...]:
    """From "Last, First; Last, First", "Last, First and Last, First" or "First Last, First Last"."""
    names = [name.strip(" ,") for name in re.split(r";| and ", text)]
    people: list[str] = []
    for name in names:
        parts = [part.strip() for part in name.split(",")]
        is_list = ";" not in text and len(parts) > 1 and all(" " in part for part in parts)
        people += parts if is_list else [" ".join(reversed(parts))]
    return tuple(person for person in people if person not in ("", "others"))
