"""A catalogue of software or of platforms, and where its names stand in a text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, compress, count
from operator import add, or_
from pathlib import Path
from typing import Literal, NamedTuple, Self

from kgbuild.errors import UsageError
from kgbuild.link.columns import read_rows
from kgbuild.link.spelling import WORD, slug, spelling_key
from kgbuild.records import Span
from kgbuild.sheets import SheetRow

Category = Literal["software", "platform", "lookalike"]

_COLUMNS = ("name", "kind", "aliases", "needs_context", "clues")
_GAP = re.compile(r"(?:['’]s)? ?[-‐‑–−_/&*]? ?|\.")  # between the words of one name
# A footnote's number may come before.
_WORD_START = re.compile(r"(?<![^\W\d])(?<![^\W\d]\d)(?<![^\W\d]\d{4})")
_WORD_END = re.compile(r"(?!_|\d*[^\W\d])|(?=[vV]\d)")  # or after, and so may a version
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+|\+\+")  # Py, Torch, 3, D
_SHORTEST_BROKEN = 7  # letters of a name that may be broken anywhere, as at a line's end


@dataclass(frozen=True, slots=True)
class Entry:
    category: Category
    id: str
    name: str
    kind: str | None = None
    aliases: tuple[str, ...] = ()
    needs_context: tuple[str, ...] = ()  # the spellings that have another meaning too
    clues: tuple[str, ...] = ()  # beginnings of words that settle those spellings

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


class NameMatch(NamedTuple):
    span: Span
    entry: Entry
    key: str
    needs_context: bool


class Lexicon:
    """Entries by the spelling keys of their names. No key belongs to two entries."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = tuple(entries)
        self._by_key: dict[str, Entry] = {}
        for entry in self._entries:  # of two catalogues that were put together, the first has the key
            for spelling in entry.spellings:
                self._by_key.setdefault(spelling_key(spelling), entry)
        self._prefixes = {key[:end] for key in self._by_key for end in range(1, len(key) + 1)}

    @classmethod
    def load(cls, category: Category, files: Sequence[Path]) -> Self:
        """A row whose name an earlier file has, as a name or an alias, extends that entry."""
        entries: dict[str, Entry] = {}
        owners: dict[str, str] = {}  # the entry's id, by spelling key
        for path in files:
            seen: dict[str, int] = {}
            for row in read_rows(path, _COLUMNS):
                place = f"{path}, line {row.line}"
                entry = _read_entry(category, row, place)
                if owner := owners.get(spelling_key(entry.name)):
                    if owner in seen:
                        raise UsageError(
                            f"{place}: '{entry.name}' is on line {seen[owner]} too; keep one row"
                        )
                    entry = _extend(entries[owner], entry)
                for spelling in entry.spellings:
                    if (owner := owners.setdefault(spelling_key(spelling), entry.id)) != entry.id:
                        raise UsageError(
                            f"{place}: '{spelling}' already names {entries[owner].name}; remove the alias"
                        )
                entries[entry.id] = entry
                seen[entry.id] = row.line
        return cls(entries.values())

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def lookup(self, name: str) -> Entry | None:
        return self._by_key.get(spelling_key(name))

    def find(self, text: str) -> list[NameMatch]:
        """Every name in the text, in any letter case. Of names that overlap, the first and longest."""
        parts = WORD.split(text)  # gaps and words in turn
        ends = list(accumulate(map(len, parts)))
        words = " ".join(parts[1::2]).casefold().split(" ")
        # Few words can begin a name, and picking them with `map` is several times as fast as a loop.
        is_name = map(self._by_key.__contains__, words)
        begins_name = map(self._prefixes.__contains__, map(add, words, [*words[1:], " "]))
        matches: list[NameMatch] = []
        for first in compress(count(), map(or_, is_name, begins_name)):
            start = ends[2 * first]
            if (matches and start < matches[-1].span[1]) or not _WORD_START.match(text, start):
                continue
            longest, key = None, ""
            for index in range(first, len(words)):
                key += words[index]
                if key not in self._prefixes or (index > first and not _GAP.fullmatch(parts[2 * index])):
                    break
                end = ends[2 * index + 1]
                if key in self._by_key and _WORD_END.match(text, end):
                    longest = self._match(text, (start, end), key) or longest
            if longest:
                matches.append(longest)
        return matches

    def _match(self, text: str, span: Span, key: str) -> NameMatch | None:
        entry = self._by_key[key]
        fit = _fit(text[span[0] : span[1]], key, entry)
        return None if fit == "chance" else NameMatch(span, entry, key, needs_context=fit == "doubtful")


@lru_cache(maxsize=4096)
def _fit(written: str, key: str, entry: Entry) -> Literal["sure", "doubtful", "chance"]:
    """How well words with a name's letters fit it: "fast text" may be English, and "QG is" is no QGIS."""
    spellings = [spelling for spelling in entry.spellings if spelling_key(spelling) == key]
    known_seams = {seam for spelling in spellings for seam in _seams(_PART.findall(spelling))}
    if not known_seams.issuperset(_seams(WORD.findall(written))):
        return "doubtful" if len(key) >= _SHORTEST_BROKEN else "chance"
    is_spelled_so = written.casefold() in map(str.casefold, spellings)
    reads_as_english = " " in written and "-" not in written and written[1:].islower() and not is_spelled_so
    return "doubtful" if reads_as_english or key in map(spelling_key, entry.needs_context) else "sure"


def _seams(parts: list[str]) -> Iterator[int]:
    """The number of letters before each break."""
    return accumulate(map(len, parts))


def _read_entry(category: Category, row: SheetRow, place: str) -> Entry:
    def listed(column: str) -> tuple[str, ...]:
        return tuple(filter(None, (part.strip() for part in row.cells[column].split("|"))))

    name = row.cells["name"]
    entry = Entry(
        category,
        slug(name),
        name,
        row.cells["kind"] or None,
        listed("aliases"),
        listed("needs_context"),
        listed("clues"),
    )
    keys = set(map(spelling_key, entry.spellings))
    if "" in keys:
        raise UsageError(f"{place}: a name or an alias is empty; give it a letter or a digit")
    for spelling in entry.needs_context:
        if spelling_key(spelling) not in keys:
            raise UsageError(
                f"{place}: '{spelling}' under needs_context is not the row's name or alias; add it"
            )
    return entry


def _extend(entry: Entry, more: Entry) -> Entry:
    return replace(
        entry,
        kind=more.kind or entry.kind,
        aliases=(*entry.aliases, *more.aliases),
        needs_context=(*entry.needs_context, *more.needs_context),
        clues=(*entry.clues, *more.clues),
    )
