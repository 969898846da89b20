"""Where a paper names software or a platform: the model's spans, and the catalogue's names."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from kgbuild.link.catalogue import Catalogue
from kgbuild.link.software.lexicon import NameMatch
from kgbuild.link.spelling import spelling_key
from kgbuild.name_spans import linked_packages, name_within
from kgbuild.records import CLOUD, DEVICE, SOFTWARE, Mention, Span


class Occurrence(NamedTuple):
    span: Span
    key: str
    match: NameMatch | None  # None for a name that is in no catalogue
    mention: Mention | None  # None for a name that the model passed over

    @property
    def is_accepted(self) -> bool:
        return self.mention is not None and self.mention.accepted


_URL = re.compile(
    r"(?:https?: ?// ?|www\.|(?:github|gitlab)\.com|huggingface\.co|pypi\.org)"
    r"[^\s)\]]{0,200}(?:(?<=[/_-]) (?![A-Z][a-z]+ )[^\s)\]]{1,100}){0,2}"  # a line's end may break it
)
_GLUED = re.compile(  # a name that lost the space before or after it
    r"(?:the|and|with|in|by|using)?(.{4,}?)"
    r"(?:to|and|for|is|with|which|that|based|web|librar(?:y|ies)|toolkit|package|framework)?"
)
_PREFIXED = re.compile(r"(?<=[^\W\d_][-_])|(?<=@)")  # non-PyTorch, my_numpy, name@aws


def find_occurrences(text: str, mentions: Sequence[Mention], catalogue: Catalogue) -> list[Occurrence]:
    """Sorted by position. A name within a web address is no occurrence."""
    text = _URL.sub(lambda url: " " * len(url[0]), text)
    matches = [match for match in catalogue.names.find(text) if not _PREFIXED.match(text, match.span[0])]
    spans = [match.span for match in matches]
    best: dict[int, Mention] = {}  # by a match's index
    found: dict[Span, Occurrence] = {}
    for mention in sorted(filter(_may_be_a_name, mentions), key=lambda m: (m.accepted, m.score, m.span)):
        if covered := list(_overlapping(spans, mention.span)):
            best.update(dict.fromkeys(covered, mention))
        elif occurrence := _outside_the_catalogue(text, mention, catalogue):
            found[occurrence.span] = occurrence
    for index, match in enumerate(matches):
        if match.entry.category != "lookalike":
            found[match.span] = Occurrence(match.span, match.key, match, best.get(index))
    return [found[span] for span in sorted(found)]


def _outside_the_catalogue(text: str, mention: Mention, catalogue: Catalogue) -> Occurrence | None:
    """The name at a mention where the catalogue found none. It may yet be a known name that lost a space."""
    span = name_within(text, mention.span)
    if span is None or (mention.type == DEVICE and catalogue.hardware.find(text[slice(*mention.span)])):
        return None
    bare = _GLUED.fullmatch(text, *span)
    if bare and (entry := catalogue.names.lookup(bare[1])):
        key = spelling_key(bare[1])
        match = NameMatch(bare.span(1), entry, key, needs_context=True)
        return None if entry.category == "lookalike" else Occurrence(match.span, key, match, mention)
    key = spelling_key(text[slice(*span)])
    return None if catalogue.names.lookup(key) else Occurrence(span, key, None, mention)


def repository_keys(text: str) -> set[str]:
    """The spelling keys of the packages that a paper links to."""
    return set(map(spelling_key, linked_packages(text)))


def _may_be_a_name(mention: Mention) -> bool:
    return mention.type in (SOFTWARE, CLOUD, DEVICE)


def _overlapping(spans: Sequence[Span], span: Span) -> Iterator[int]:
    """The indexes of those of the sorted, disjoint `spans` that overlap `span`."""
    index = bisect_right(spans, span[0], key=itemgetter(1))
    while index < len(spans) and spans[index][0] < span[1]:
        yield index
        index += 1
