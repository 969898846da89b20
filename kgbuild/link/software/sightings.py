"""What one paper says of each name that may be software or a platform."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from kgbuild.link.catalogue import Catalogue
from kgbuild.link.memory import WHOLE, Vote, paper_vote
from kgbuild.link.software import cues
from kgbuild.link.software.lexicon import Entry
from kgbuild.link.software.readings import Reading, Support, read_names
from kgbuild.link.software.use import is_used
from kgbuild.records import SOFTWARE, Document, Evidence, FoundBy, Mention, Role

MOST_EVIDENCE = 3
# With an extractor that has no judge, a name is a program by its support and the model's score.
_LEAST_SCORE = {Support.STATED: 0.1, Support.SHOWN: 0.3}
_MOST_READ = 20  # occurrences of one name whose role is read


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """All that a paper says under one spelling key."""

    key: str
    spellings: tuple[str, ...]
    entry: Entry | None
    vote: Vote | None  # None if the model scored no mention
    program: int  # the judgement of `Mention.program`, in thousandths
    support: Support
    is_platform_in_context: bool
    role: Role
    found_by: FoundBy
    version: str | None
    evidence: tuple[Evidence, ...]


def find_sightings(
    document: Document, mentions: Sequence[Mention], catalogue: Catalogue
) -> tuple[Sighting, ...]:
    by_key = defaultdict(list)
    for reading in read_names(document, mentions, catalogue):
        by_key[reading.occurrence.key].append(reading)
    return tuple(_sighting(document, by_key[key]) for key in sorted(by_key))


def _program(reading: Reading) -> int:
    mention = reading.occurrence.mention
    if mention is None:
        return 0
    if mention.program is not None:
        return round(WHOLE * mention.program)
    is_shown = mention.probabilities.get(SOFTWARE, 0) >= _LEAST_SCORE.get(reading.support, math.inf)
    return WHOLE if is_shown and not reading.words.name.islower() else 0  # not "the open source toolkit"


def _sighting(document: Document, readings: list[Reading]) -> Sighting:
    first = readings[0].occurrence
    mentions = [mention for reading in readings if (mention := reading.occurrence.mention)]
    scored = [mention for mention in mentions if mention.score]
    spellings = {reading.words.name for reading in readings}
    telling = sorted(readings, key=lambda reading: (reading.version is None, -reading.support))[:_MOST_READ]
    used = list(islice((reading for reading in telling if is_used(document, reading)), MOST_EVIDENCE))
    shown = used or telling[:MOST_EVIDENCE]
    evidence = {item.text: item for item in (document.evidence(r.occurrence.span) for r in shown)}
    return Sighting(
        key=first.key,
        spellings=tuple(sorted(spellings)),
        entry=first.match.entry if first.match else None,
        vote=paper_vote(scored) if scored else None,
        program=max(map(_program, readings)),
        support=max(reading.support for reading in readings),
        is_platform_in_context=any(cues.names_a_platform(reading.words) for reading in telling),
        role="used" if used else "mentioned",
        found_by="model" if not first.match or any(m.accepted for m in mentions) else "catalogue",
        version=shown[0].version,
        evidence=tuple(evidence.values()),
    )
