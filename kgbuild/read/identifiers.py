"""DOIs, arXiv ids and ACL Anthology ids, and what they say of a paper."""

import re
from pathlib import Path
from urllib.parse import unquote

from kgbuild.records import Metadata, first_known

_MONTH = r"(?:0[1-9]|1[0-2])"
# Four digits follow the dot up to 2014, and five since.
ARXIV_ID = (
    rf"(?P<arxiv>(?:0[7-9]|1[0-4]){_MONTH}\.\d{{4}}|(?:1[5-9]|[2-5]\d){_MONTH}\.\d{{5}}"
    r"|[a-z-]{2,8}(?:\.[A-Z]{2})?/\d{7})(?:v(?P<version>\d{1,2}))?"
)
_ARXIV = re.compile(rf"(?<![\d.]){ARXIV_ID}(?!\d)")
_ACL = re.compile(
    r"(?<![A-Za-z\d])(?:(?P<year>(?:19|20)\d\d)\.[a-z][a-z\d]{1,30}-[a-z\d]{1,30}\.\d{1,4}"
    r"|[ACDEHIJKLMNOPQRSTUWXY](?P<short_year>[01789]\d)-\d{4})(?![\d-])"
)
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}/[^\s\"{}]{1,200}")
# What publishers' templates hold until a paper is accepted. Many papers share these.
_PLACEHOLDER_DOI = re.compile(r"nnnn|xxxx|/0{5}|\.doi$|1122445\.1122456|10\.475/123|/1234567")
_YEAR = re.compile(r"(?<![\d.])(?:19[5-9]|20[0-4])\d(?!\d)")


def metadata_from_name(path: Path) -> Metadata:
    """The arXiv or ACL Anthology id in a file's name. A LaTeX paper may have it in its folder's name."""
    found = from_label(path.name)
    if found == Metadata() and path.name.lower() in ("main.tex", "ms.tex", "paper.tex"):
        return from_label(path.parent.name)
    return found


def from_label(label: str) -> Metadata:
    """The ids in a short text that names one paper: a file name, an address or a record's id."""
    doi = from_doi(label)
    if doi.doi or doi.arxiv_id:
        return doi
    return first_known(from_arxiv(label), _from_acl(label))


def from_arxiv(text: str) -> Metadata:
    match = _ARXIV.search(text)
    if not match:
        return Metadata()
    version = int(match["version"]) if match["version"] else None
    year = _full_year(match["arxiv"].rpartition("/")[2][:2])
    return Metadata(arxiv_id=match["arxiv"], arxiv_version=version, year=year)


def from_doi(text: str) -> Metadata:
    match = _DOI.search(unquote(text))
    if not match:
        return Metadata()
    doi = match[0].rstrip(".,;:")
    if doi.count(")") > doi.count("("):
        doi = doi.rstrip(").,;")
    if _PLACEHOLDER_DOI.search(doi.lower()):
        return Metadata()
    if doi.startswith("10.48550/"):
        return from_arxiv(doi.lower().partition("arxiv.")[2])
    anthology = _from_acl(re.sub(r"/[a-z](?=\d\d-)", lambda letter: letter[0].upper(), doi))
    is_acl = doi.startswith(("10.18653/", "10.3115/v1/"))
    return first_known(Metadata(doi=doi.lower()), anthology if is_acl else Metadata())


def find_year(text: str) -> int | None:
    match = _YEAR.search(text)
    return int(match[0]) if match else None


def _from_acl(text: str) -> Metadata:
    match = _ACL.search(text)
    if not match:
        return Metadata()
    return Metadata(acl_id=match[0], year=int(match["year"] or _full_year(match["short_year"])))


def _full_year(two_digits: str) -> int:
    return int(two_digits) + (1900 if two_digits >= "60" else 2000)
