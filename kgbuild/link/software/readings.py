"""Each occurrence of a name, read in its sentence. A common word that means no tool there is left out."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from kgbuild.link.catalogue import Catalogue
from kgbuild.link.software import cues
from kgbuild.link.software.acronyms import long_form
from kgbuild.link.software.lexicon import NameMatch
from kgbuild.link.software.occurrences import Occurrence, find_occurrences, repository_keys
from kgbuild.link.software.surroundings import Surroundings
from kgbuild.link.software.versions import version_of
from kgbuild.records import Document, Mention

_LONGEST_LIST = 30
_SIGNS_NEEDED = 3  # for a common word to be a tool; support counts as its level


class Support(IntEnum):
    """How far the text shows that a name is a program, and not a model, a metric or a data set."""

    NONE = 0
    USED = 1  # "we use X"
    HINTED = 2  # "the X framework"
    SHOWN = 3  # two hints
    STATED = 4  # "the X library"


class Reading(NamedTuple):
    occurrence: Occurrence
    words: Surroundings
    version: str | None
    support: Support


def read_names(document: Document, mentions: Sequence[Mention], catalogue: Catalogue) -> Iterator[Reading]:
    repositories = repository_keys(document.text)
    occurrences = find_occurrences(document.text, mentions, catalogue)
    taken = _acronyms_of_other_things(document.text, occurrences, catalogue)
    for names in _lists(document.text, occurrences):
        for reading in _read_list(document, names, repositories):
            if (match := reading.occurrence.match) and match.key in taken:
                match = match._replace(needs_context=True)
            if match is None or _means_the_entry(reading, match, catalogue):
                yield reading


def _acronyms_of_other_things(text: str, occurrences: Sequence[Occurrence], catalogue: Catalogue) -> set[str]:
    """The keys of tools whose letters this paper defines otherwise, as in "transfer RL (TRL)"."""
    defined = ((name.key, long_form(text, name.span)) for name in occurrences if name.match)
    unknown = ((key, long) for key, long in defined if long and not catalogue.names.lookup(long))
    return {key for key, long in unknown if not cues.has_a_sign_of_a_program(long)}


def _read_list(document: Document, names: list[Occurrence], repositories: set[str]) -> Iterator[Reading]:
    around = [Surroundings.of(document, name.span) for name in names]
    if around[-1].after.endswith("?"):  # a checklist's question or a prompt, which states nothing
        return
    of_programs = len(names) > 1 and cues.lists_programs(around[0], around[-1])
    for name, words in zip(names, around, strict=True):
        beside_a_tool = any(other is not name and _is_surely_a_tool(other) for other in names)
        if of_programs or beside_a_tool or _deserves_a_look(name, words):
            version = version_of(words, name.match.entry.kind if name.match else None)
            hints = [
                version is not None and "." in version,  # "v2" is said of models too
                name.key in repositories,
                beside_a_tool,
                beside_a_tool and cues.ends_an_item(words),
            ]
            support = Support.STATED if of_programs else _support(words, around[0], sum(hints))
            yield Reading(name, words, version, support)


def _lists(text: str, occurrences: Sequence[Occurrence]) -> Iterator[list[Occurrence]]:
    """The occurrences in runs such as "NumPy, pandas and SciPy". Most stand alone."""
    run: list[Occurrence] = []
    for occurrence in occurrences:
        if run and (
            len(run) == _LONGEST_LIST or not cues.joins_a_list(text[run[-1].span[1] : occurrence.span[0]])
        ):
            yield run
            run = []
        run.append(occurrence)
    if run:
        yield run


def _is_surely_a_tool(name: Occurrence) -> bool:
    return name.match is not None and name.match.entry.category == "software" and not name.match.needs_context


def _deserves_a_look(name: Occurrence, words: Surroundings) -> bool:
    if name.mention or not name.match or not name.match.needs_context:
        return True
    if len(words.name) < 3 and not words.name.isupper():  # the r of a formula
        return False
    return cues.may_describe_a_program(words) or cues.has_clue(words, name.match.entry.clues)


def _support(words: Surroundings, first_of_list: Surroundings, hints: int) -> Support:
    if cues.names_a_program(words):
        return Support.STATED
    lead = first_of_list if cues.ends_an_item(words) else words  # "written in C++ and Rust."
    hints += cues.hints_at_a_program(words) + cues.is_implemented_with(lead)
    if hints:
        return Support.SHOWN if hints > 1 else Support.HINTED
    return Support.USED if cues.is_object_of_use(words) else Support.NONE


def _means_the_entry(reading: Reading, match: NameMatch, catalogue: Catalogue) -> bool:
    """Whether a catalogued spelling has the catalogue's meaning here."""
    words, is_accepted = reading.words, reading.occurrence.is_accepted
    is_platform = match.entry.category == "platform"
    if is_platform and cues.is_a_hosted_api(words):
        return False
    if not match.needs_context:
        return True
    has_clue = cues.has_clue(words, match.entry.clues)
    is_capitalised = not words.name.islower() and words.before != ""
    if is_platform:
        return is_capitalised and (has_clue or (is_accepted and cues.names_a_platform(words)))
    if reading.support >= Support.SHOWN:
        return True
    if catalogue.lookalikes.lookup(match.key) and not (has_clue or "." in (reading.version or "")):
        return False  # "we use Transformers" is said of the architecture too
    return is_accepted + is_capitalised + has_clue + reading.support >= _SIGNS_NEEDED
