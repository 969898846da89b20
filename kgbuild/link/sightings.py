"""What one paper says of each name that may be software or a platform."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from kgbuild.link import cues
from kgbuild.link.catalogue import Catalogue
from kgbuild.link.lexicon import Entry, NameMatch
from kgbuild.link.memory import Vote, paper_vote
from kgbuild.link.occurrences import Occurrence, find_occurrences, repository_keys
from kgbuild.link.roles import role_of
from kgbuild.records import Document, Evidence, FoundBy, Mention, Role

MOST_EVIDENCE = 3
_MOST_READ = 20  # occurrences of one name whose role is read


class Support(IntEnum):
    """How far the text shows that a name is a program, and not a model, a metric or a data set."""

    NONE = 0
    USED = 1  # "we use X"
    HINTED = 2  # "the X framework"
    STATED = 3  # "the X library"


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """All that a paper says under one spelling key."""

    key: str
    spellings: tuple[str, ...]  # the commonest first
    entry: Entry | None
    vote: Vote | None  # None if the model scored no mention
    support: Support
    is_platform_in_context: bool
    role: Role
    found_by: FoundBy
    version: str | None
    evidence: tuple[Evidence, ...]


class _Reading(NamedTuple):
    occurrence: Occurrence
    words: cues.Surroundings
    version: str | None
    support: Support


def find_sightings(
    document: Document, mentions: Sequence[Mention], catalogue: Catalogue
) -> tuple[Sighting, ...]:
    occurrences = find_occurrences(document.text, mentions, catalogue)
    repositories = repository_keys(document.text)
    listed = _listed_beside_a_tool(document.text, occurrences)
    by_key = defaultdict(list)
    for occurrence in occurrences:
        words = cues.Surroundings.of(document, occurrence.span)
        version = cues.version_of(words)
        support = _support(words, version, occurrence.key in repositories, occurrence.span[0] in listed)
        reading = _Reading(occurrence, words, version, support)
        if not occurrence.match or _means_the_entry(reading, occurrence.match, catalogue):
            by_key[occurrence.key].append(reading)
    return tuple(_sighting(document, by_key[key]) for key in sorted(by_key))


def _listed_beside_a_tool(text: str, occurrences: Sequence[Occurrence]) -> set[int]:
    """The starts of the names that stand in a list next to catalogued software."""
    return {
        name.span[0]
        for left, right in pairwise(occurrences)
        if cues.joins_a_list(text[left.span[1] : right.span[0]])
        for name, other in ((left, right), (right, left))
        if other.match and other.match.entry.category == "software" and not other.match.needs_context
    }


def _support(words: cues.Surroundings, version: str | None, has_repository: bool, is_listed: bool) -> Support:
    if cues.names_a_program(words):
        return Support.STATED
    hints = [
        version is not None,
        is_listed,
        has_repository,
        cues.hints_at_a_program(words),
        cues.is_implemented_with(words),
    ]
    if any(hints):
        return Support.STATED if sum(hints) > 1 else Support.HINTED
    return Support.USED if cues.is_object_of_use(words) else Support.NONE


def _means_the_entry(reading: _Reading, match: NameMatch, catalogue: Catalogue) -> bool:
    """Whether a catalogued spelling has the catalogue's meaning here."""
    if not match.needs_context:
        return True
    words, mention = reading.words, reading.occurrence.mention
    has_clue = cues.has_clue(words, match.entry.clues)
    is_accepted = mention is not None and mention.accepted
    is_capitalised = not words.name.islower() and words.before != ""
    if match.entry.category == "platform":
        return is_capitalised and (has_clue or (is_accepted and cues.names_a_platform(words)))
    if reading.support == Support.STATED:
        return True
    signs = (
        is_accepted
        + is_capitalised
        + has_clue
        + (reading.support >= Support.USED)
        + (reading.support >= Support.HINTED)
    )
    return signs >= 3 if has_clue or not catalogue.lookalikes.lookup(match.key) else signs >= 4


def _sighting(document: Document, readings: list[_Reading]) -> Sighting:
    first = readings[0].occurrence
    mentions = [mention for reading in readings if (mention := reading.occurrence.mention)]
    spellings = [reading.words.name for reading in readings]
    telling = sorted(readings, key=lambda reading: (reading.version is None, -reading.support))[:_MOST_READ]
    used = [reading for reading in telling if role_of(document, reading.occurrence.span) == "used"]
    shown = used or telling
    evidence = {
        item.text: item for item in (document.evidence(r.occurrence.span) for r in shown[:MOST_EVIDENCE])
    }
    return Sighting(
        key=first.key,
        spellings=tuple(sorted(set(spellings), key=lambda spelling: (-spellings.count(spelling), spelling))),
        entry=first.match.entry if first.match else None,
        vote=paper_vote(mentions) if mentions else None,
        support=max(reading.support for reading in readings),
        is_platform_in_context=any(cues.names_a_platform(reading.words) for reading in telling),
        role="used" if used else "mentioned",
        found_by="model" if not first.match or any(mention.accepted for mention in mentions) else "catalogue",
        version=shown[0].version,
        evidence=tuple(evidence.values()),
    )
