"""Year, venue and ids, from the lines that a publisher or arXiv prints around a paper's text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from kgbuild.read.headings import is_standard
from kgbuild.read.identifiers import ARXIV_ID, find_year, from_arxiv, from_doi
from kgbuild.records import Metadata, first_known

# A citation has the id too, but never the subject and date after it.
ARXIV_STAMP = re.compile(rf"arXiv: ?{ARXIV_ID} +\[[\w.-]+\] +\d{{1,2}} \w{{3}} (?P<year>\d{{4}})")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_VENUE = re.compile(
    r"(?:Published (?:as a \w+ paper at|in)|Accepted (?:at|to|by)|To appear (?:at|in)) (?:the )?(?=[A-Z\d])"
    r"|(?=Proceedings of|Findings of|Transactions (?:of|on)|(?:The )?Journal of|IEEE [A-Z])"
    r"|(?=(?:The )?(?:\d{1,2}(?:st|nd|rd|th)|[A-Z][a-z]+-[A-Z][a-z]+) .{0,80}(?:Conference|Workshop|Meeting))"
)
_AFTER_VENUE = re.compile(r",? (?:pages|pp\.|[Vv]ol\b|VOL\b|Volume)|[,:]| \d+ \(| \(\d| ©|\.$")
_JOURNAL = re.compile(
    r"(?:.{0,40} et al\.,? )?(?P<name>[A-Z][A-Za-z&. ]{3,60}?)"
    r"(?:,? (?:19|20)\d\d[,;] ?\d| \((?:19|20)\d\d\),? \d| \d{1,4} \((?:19|20)\d\d\)| \| \(?(?:19|20)\d\d)"
)
_PUBLISHED_YEAR = [
    re.compile(pattern)
    for pattern in (
        r"Proceedings|Conference|Workshop|Symposium|Findings of|Transactions|Journal|[Cc]onference paper"
        r"|Published (?:in|as)|\b(?:Volume|Vol\.|VOL\.) ?\d",
        _JOURNAL.pattern,
        r"(?:©|\([Cc]\)|Copyright|\bc) ?(?:The Author\(?s?\)?,? |by )?(?=(?:19|20)\d\d)",
        r"(?:Published|Available online|Publication [Dd]ate).{0,30}",
    )
]
_DATE = re.compile(
    rf"(?:(?:Date|Dated|Preprint|Accepted|Year|Version)[.:,]? |\(Dated: )?"
    rf"(?:(?:\d{{1,2}} )?{_MONTH},? (?:\d{{1,2}}(?:st|nd|rd|th)?,? )?\d{{4}}|\d{{4}}-\d\d?-\d\d?)\)?\.?"
    rf"|(?:Date|Year): \d{{4}}"
    rf"|.{{0,80}}(?:generated|compiled|submitted) .{{0,80}}{_MONTH} \d{{1,2}}, \d{{4}}\.?"
)
_OWN_DOI = re.compile(
    r"(?i:^(?:doi|digital object identifier|https?://(?:dx\.)?doi\.org)|©|citation:|cite this|this article)"
    r"|ACM ISBN|\| ?(?:https?://doi|DOI|doi)"
)
_DATA_DOI = re.compile(r"zenodo|figshare|dryad|osf\.io|/dvn/|10\.17632/|10\.24432/|10\.57967/")
_PROSE = re.compile(r"\b(?:[Ww]e|[Oo]ur|is|are|was|were)\b")
_PAGE_NUMBERS = re.compile(r"\b\d{3,5} ?[–-] ?\d{4,5}\b|^\d{1,5}(?= [A-Z][a-z.]* |$)")
_FRONT_LINES = 30
_LONGEST_LINE = 600


def read_imprint(lines: Sequence[str], running_heads: Sequence[str] = ()) -> Metadata:
    """`lines` stand on the first page, outside its paragraphs and footnotes."""
    lines = [line for line in (*running_heads, *lines) if len(line) < _LONGEST_LINE]
    unstamped = [line for line in lines if not ARXIV_STAMP.search(line)]
    dois = (from_doi(line) for line in unstamped if line in running_heads or _OWN_DOI.search(line))
    return first_known(
        Metadata(
            year=_published_year([_without_page_numbers(line) for line in unstamped]),
            venue=next(filter(None, map(_venue, unstamped)), None),
        ),
        next(filter(None, map(read_arxiv_stamp, lines)), Metadata()),
        next((found for found in dois if found != Metadata() and not is_data_doi(found.doi)), Metadata()),
        Metadata(year=next((find_year(line) for line in unstamped if _DATE.fullmatch(line)), None)),
        Metadata(year=next(filter(None, map(find_year, map(_without_page_numbers, running_heads))), None)),
    )


def read_front_lines(lines: Sequence[str]) -> Metadata:
    """The imprint of a text with no layout: what stands above its first section, and arXiv's stamp."""
    front = takewhile(lambda line: not is_standard(line) and not _PROSE.search(line), lines[:_FRONT_LINES])
    stamps = [line for line in lines[: 10 * _FRONT_LINES] if ARXIV_STAMP.match(line)]
    return read_imprint([*front, *stamps])


def read_arxiv_stamp(text: str) -> Metadata | None:
    stamp = ARXIV_STAMP.search(text)
    return replace(from_arxiv(stamp[0]), year=int(stamp["year"])) if stamp else None


def is_data_doi(doi: str | None) -> bool:
    return bool(doi and _DATA_DOI.search(doi))


def is_imprint(line: str) -> bool:
    return bool(ARXIV_STAMP.search(line) or _VENUE.match(line) or _DATE.fullmatch(line) or "doi.org/" in line)


def _without_page_numbers(line: str) -> str:
    """They can pass for years."""
    return _PAGE_NUMBERS.sub("", line)


def _published_year(lines: Sequence[str]) -> int | None:
    for pattern in _PUBLISHED_YEAR:
        for line in lines:
            match = pattern.search(line)
            if match and (year := find_year(line[match.start() :]) or find_year(line[: match.start()])):
                return year
    return None


def _venue(line: str) -> str | None:
    if opening := _VENUE.match(line):
        name = _AFTER_VENUE.split(line[opening.end() :], maxsplit=1)[0]
        return re.sub(r"^Proceedings of (?:[Tt]he )?", "", name)
    journal = _JOURNAL.match(line)
    return journal["name"] if journal and not journal["name"].startswith(("Vol", "Copyright")) else None
