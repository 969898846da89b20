"""A PDF's title, year, venue and ids, from its first page."""

import re
from collections.abc import Sequence
from itertools import groupby

from kgbuild.read import headings
from kgbuild.read.blocks import CAPTION
from kgbuild.read.characters import clean, squash
from kgbuild.read.identifiers import from_doi
from kgbuild.read.imprint import is_data_doi, is_imprint, read_imprint
from kgbuild.read.pdf_layout import Body, Passage
from kgbuild.read.pdf_lines import Line
from kgbuild.read.wrapping import LineJoiner
from kgbuild.records import Metadata, first_known

_BANNER = re.compile(
    r"(?:original |research |review |regular |open ){0,2}(?:article|paper|research|access|letter|report)s?"
    r"|technical (?:note|report)|preprint|contents lists .*|.*\b(?:www\.|https?:).*",
    re.IGNORECASE,
)
_SPEAKS_OF_OTHER_WORK = re.compile(
    r"\([A-Z][^()]{0,60}, (?:19|20)\d\d[a-z]?\)|\b(?:[Ww]e|[Oo]ur|[Cc]ode|[Dd]ata ?sets?|[Ee]xtend(?:s|ed))\b"
)
_PUBLISHERS_OPENINGS = ("©", "Proceedings of the")
_DOI_LINE = re.compile(r"DOI|doi:|https?://(?:dx\.)?doi\.org")


def find_title(lines: Sequence[Line], body: Body, declared: str, furniture: Sequence[Line]) -> list[Line]:
    """The lines of the title: those that spell the file's declared title, or else the largest."""
    lines = [line for line in lines if line.size >= body.size and not _BANNER.fullmatch(line.text[:200])]
    if spelled := _lines_spelling(squash(declared), lines, body):
        return spelled
    # A journal's name may be the largest text, but it comes back in the running head beside a year.
    journals = squash(" ".join(line.text for line in furniture if re.search(r"\d{4}", line.text)))
    runs = [run for run in _runs(lines) if _can_be_title(run, body) and not _is_journal(run, journals)]
    # Two words may be the title or a logo. They are the title if nothing longer is set as large as a title.
    long_runs = [run for run in runs if _words(run) > 2 and run[0].size > 1.45 * body.size]
    return max(long_runs or runs, key=lambda run: (_words(run) > 1, run[0].size, run[0].y), default=[])


def read_front(
    passages: Sequence[Passage], furniture: Sequence[Line], body: Body, subject: str, joiner: LineJoiner
) -> Metadata:
    first_page = passages[0].lines[0].page
    imprint = []
    for passage in passages:
        first = passage.lines[0]
        if first.page != first_page or headings.is_references(first.text):
            break
        if len(passage.lines) > 2 and body.has_size(first):
            continue
        text = joiner.block(passage.kind, ((line.text, None) for line in passage.lines)).text
        is_note = (
            first.marked or text[0] in "*∗†‡" or CAPTION.match(text) or _SPEAKS_OF_OTHER_WORK.search(text)
        )
        if not is_note:
            imprint += [text, *(line.text for line in passage.lines[1:] if _DOI_LINE.match(line.text))]
        # A publisher's line may be set as one more line of the footnotes.
        texts = [line.text for line in passage.lines]
        imprint += [
            " ".join(texts[i:]) for i, line in enumerate(texts) if i and line.startswith(_PUBLISHERS_OPENINGS)
        ]
    heads = list(dict.fromkeys(line.text for line in furniture if line.page <= first_page + 2))
    declared = from_doi(subject) if len(subject) < 200 else Metadata()  # a long subject is the abstract
    return first_known(read_imprint(imprint, heads), Metadata() if is_data_doi(declared.doi) else declared)


def _lines_spelling(title: str, lines: Sequence[Line], body: Body) -> list[Line]:
    for start, first in enumerate(lines if len(title) > 15 else ()):
        if first.size > 1.1 * body.size or first.is_bold:
            run = next(iter(_runs(lines[start : start + 6])))
            if squash("".join(line.text for line in run)) == title:
                return run
    return []


def _runs(lines: Sequence[Line]) -> list[list[Line]]:
    """Lines of one size, each close under the last."""
    runs: list[list[Line]] = []
    for _, group in groupby(lines, key=lambda line: round(line.size)):
        for index, line in enumerate(group):
            upper = runs[-1][-1] if index else None
            if upper and -1 < upper.y - line.y < 2.1 * line.size and (upper.bold > 0) <= (line.bold > 0):
                runs[-1].append(line)
            else:
                runs.append([line])
    return runs


def _can_be_title(run: list[Line], body: Body) -> bool:
    text = clean(" ".join(line.text for line in run))
    stands_out = run[0].size > 1.08 * body.size or run[0].is_bold or text.isupper()
    is_label = is_imprint(text) or headings.is_standard(text)
    return stands_out and not is_label and len(run) < 7 and sum(map(str.isalpha, text)) > 3


def _is_journal(run: list[Line], running_heads: str) -> bool:
    return _words(run) < 7 and squash("".join(line.text for line in run)) in running_heads


def _words(run: list[Line]) -> int:
    return sum(len(line.text.split()) for line in run)
