"""A catalogue of software or of platforms, and where its names stand in a text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, count
from operator import add, or_
from pathlib import Path
from typing import Literal, NamedTuple, Self

from kgbuild.errors import UsageError
from kgbuild.link.spelling import WORD, slug, spelling_key
from kgbuild.records import Span
from kgbuild.sheets import SheetRow, read_sheet

Category = Literal["software", "platform", "lookalike"]

_WITHIN_A_NAME = re.compile(r"(?:['’]s)? ?[-‐‑–−_/&*]? ?|\.")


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
            for row in read_sheet(path, ["name"]):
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
        words = list(map(str.casefold, parts[1::2]))
        # Few words can begin a name, and picking them in C halves the time that a paper takes.
        is_name = map(self._by_key.__contains__, words)
        begins_name = map(self._prefixes.__contains__, map(add, words, [*words[1:], " "]))
        matches: list[NameMatch] = []
        for first in compress(count(), map(or_, is_name, begins_name)):
            start = ends[2 * first]
            if (matches and start < matches[-1].span[1]) or not _is_word_start(text, start):
                continue
            longest, key = None, ""
            for index in range(first, len(words)):
                key += words[index]
                if key not in self._prefixes or (
                    index > first and not _WITHIN_A_NAME.fullmatch(parts[2 * index])
                ):
                    break
                if key in self._by_key and _is_word_end(text, ends[2 * index + 1]):
                    longest = key, ends[2 * index + 1]
            if longest:
                key, end = longest
                entry = self._by_key[key]
                matches.append(
                    NameMatch((start, end), entry, key, _needs_context(text[start:end], key, entry))
                )
        return matches


_WORD_START = re.compile(r"(?<![^\W\d])(?<![^\W\d]\d)")  # a footnote's number may come before
_WORD_END = re.compile(r"(?!_|\d*[^\W\d])|(?=[vV]\d)")


def _is_word_start(text: str, offset: int) -> bool:
    return _WORD_START.match(text, offset) is not None


def _is_word_end(text: str, offset: int) -> bool:
    return _WORD_END.match(text, offset) is not None


def _needs_context(written: str, key: str, entry: Entry) -> bool:
    if any(spelling_key(spelling) == key for spelling in entry.needs_context):
        return True
    # "fast text" and "a deep speed" are English, unless the catalogue spells the name so.
    spelled_so = any(written.casefold() == spelling.casefold() for spelling in entry.spellings)
    return " " in written and "-" not in written and written[1:].islower() and not spelled_so


def _read_entry(category: Category, row: SheetRow, place: str) -> Entry:
    def listed(column: str) -> tuple[str, ...]:
        return tuple(filter(None, (part.strip() for part in row.cells.get(column, "").split("|"))))

    name = row.cells["name"]
    entry = Entry(
        category,
        slug(name),
        name,
        row.cells.get("kind") or None,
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
