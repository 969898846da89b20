"""Drops the reference list, and keeps whatever stands in or after it."""

import re
from collections.abc import Iterator, Sequence

from kgbuild.read.blocks import CAPTION, Block
from kgbuild.read.headings import is_numbered, is_references, is_standard

_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d)")
_CITATION = re.compile(r"(?:et al ?\.|[A-Z]\w+ (?:and|&) [A-Z]\w+) ?,? \(? ?(?:19|20)\d\d[a-z]? ?[);]")
_PUBLISHED = re.compile(
    r"\bIn:? (?:Proc|Adv|Int|Find|The|[A-Z]{2})|arXiv|CoRR|[Pp]reprint|\bpp\. ?\d|\bpages \d|\b(?:doi|DOI)\b"
    r"|Journal|Conference|Transactions|\d ?[:,] ?\d{1,6}[–-]\d"
)
_PROSE = re.compile(r"\b(?:[Ww]e|[Oo]ur|was|were|is|are)\b")
_AUTHORS_SPEAK = re.compile(r"\b(?:We|Our|our|was|were)\b")
_ENTRY_OPENING = re.compile(
    r"(?:\[\d{1,3}\]|\d{1,3}\.)? ?(?:[A-Z]\.[ -]?){1,3} ?[A-Z][\w'’-]+(?:,| and| et al)"  # [1] A. B. Smith,
    r"|(?:\[\d{1,3}\]|\d{1,3}\.) ?[A-Z][\w'’-]+,? [A-Z]{1,2}[.,]"  # 1. Smith AB,
)
_LONGEST_ENTRY = 400


def without_references(blocks: Sequence[Block]) -> Iterator[Block]:
    in_references = False
    for section in _sections(blocks):
        if is_references(section[0].text):
            in_references = True
            yield from _besides_entries(section[1:])
        elif in_references and _goes_on_listing(section):
            yield from _besides_entries(section)
        else:
            in_references = False
            start = _start_of_unheaded_list(section)
            yield from section[:start]
            yield from _besides_entries(section[start:])


def _sections(blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
    start = 0
    for index, block in enumerate(blocks):
        if index and block.kind == "heading":
            yield blocks[start:index]
            start = index
    if blocks:
        yield blocks[start:]


def _besides_entries(blocks: Sequence[Block]) -> Iterator[Block]:
    """Captions and prose among the entries, and all that follows the last: an appendix may lack a heading."""
    last = next((index for index in reversed(range(len(blocks))) if _is_entry(blocks[index].text)), -1)
    for index, block in enumerate(blocks):
        is_after = index > last and not _PUBLISHED.search(block.text)
        if is_after or CAPTION.match(block.text) or _is_prose(block.text):
            yield block


def _goes_on_listing(section: Sequence[Block]) -> bool:
    """Whether a heading was only a line of the list that looked like one."""
    opening = [block.text for block in section[1:5]]
    if not (is_standard(section[0].text) or is_numbered(section[0].text)):  # then it may be a cited title
        return any(map(_PUBLISHED.search, opening)) and not any(_is_prose(block.text) for block in section)
    entries = sum(_is_entry(text) and bool(_PUBLISHED.search(text)) for text in opening)
    return entries > 0 and 2 * entries >= len(opening)


def _is_entry(text: str) -> bool:
    return bool(_YEAR.search(text)) and not CAPTION.match(text) and not _is_prose(text)


def _is_prose(text: str) -> bool:
    verbs = len(_PROSE.findall(text))
    if not verbs:
        return False
    if _PUBLISHED.search(text):
        return len(text) > _LONGEST_ENTRY and verbs * 150 > len(text)
    is_dated = bool(_YEAR.search(_CITATION.sub("", text)))
    return verbs > 2 or (bool(_AUTHORS_SPEAK.search(text)) and not is_dated) or text.startswith("We ")


def _start_of_unheaded_list(section: Sequence[Block]) -> int:
    """Some journals print the list with no heading. Without one, this is the section's end."""
    entries = [
        index
        for index, block in enumerate(section)
        if _ENTRY_OPENING.match(block.text) and _is_entry(block.text)
    ]
    return entries[0] if len(entries) > 2 else len(section)
