"""Which files are one paper, what its id is, and which file gives its facts."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from kgbuild.records import Metadata, PaperRecord, first_known

_ID_ORDER = ("arxiv", "acl", "doi", "text")
_PLAIN_FORMATS = ("text", "jsonl")
_LONG_TITLE_LETTERS = 20
_SHORTEST_ABSTRACT_WORDS = 15
_SAME_ABSTRACT = 0.8  # the share of the shorter abstract's word pairs that the other has too


@dataclass(frozen=True)
class Copy:
    """One file of a paper, with all that is known of it."""

    source: str
    digest: str
    text_id: str
    extractor: str
    read: Metadata
    named: Metadata
    given: Metadata

    @cached_property
    def metadata(self) -> Metadata:
        return first_known(self.given, self.read, self.named)

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset([*public_ids(self.metadata), self.text_id])

    @cached_property
    def long_title(self) -> str | None:
        key = title_key(self.metadata.title)
        return key if len(key) >= _LONG_TITLE_LETTERS else None

    @cached_property
    def abstract_pairs(self) -> frozenset[tuple[str, str]]:
        # The file's own abstract: one that the user gave could make two papers of one title look alike.
        words = _words(self.read.abstract)
        return frozenset(pairwise(words) if len(words) >= _SHORTEST_ABSTRACT_WORDS else ())

    @property
    def keys(self) -> frozenset[str]:
        """Two files can be one paper only if they share a key."""
        return (
            self.ids | {f"title:{self.long_title}"} if self.long_title and self.abstract_pairs else self.ids
        )


def text_id(text: str) -> str:
    return "text:" + hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


def content_digest(content: bytes, file_format: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()}.{file_format}"


def public_ids(metadata: Metadata) -> list[str]:
    known = {"arxiv": metadata.arxiv_id, "acl": metadata.acl_id, "doi": metadata.doi}
    return [f"{scheme}:{value}" for scheme, value in known.items() if value]


def title_key(title: str | None) -> str:
    return "".join(_words(title))


def group_copies(copies: Iterable[Copy]) -> list[list[Copy]]:
    """The papers among these files. The groups do not depend on the order of the files."""
    by_key: dict[str, list[Copy]] = {}
    groups: dict[Copy, list[Copy]] = {}
    for copy in copies:
        groups[copy] = [copy]
        for key in copy.keys:
            by_key.setdefault(key, []).append(copy)
    for key, sharing in by_key.items():
        for one, other in combinations(sharing, 2):
            if groups[one] is not groups[other] and (key in one.ids or _same_abstract(one, other)):
                joined = groups[one] + groups[other]
                groups.update(dict.fromkeys(joined, joined))
    return [group for copy, group in groups.items() if group[0] is copy]


def describe_paper(copies: Sequence[Copy]) -> tuple[PaperRecord, Copy]:
    """The paper's record, with no facts yet, and the copy that its facts come from."""
    newest = max(copy.metadata.arxiv_version or 0 for copy in copies)
    ranked = sorted(copies, key=lambda copy: _preference(copy, newest))
    best = ranked[0]
    metadata = first_known(*(copy.given for copy in ranked), *(copy.metadata for copy in ranked))
    paper_id = [*public_ids(metadata), best.text_id][0]
    other_ids = {known for copy in copies for known in copy.ids} - {paper_id}
    record = PaperRecord(
        id=paper_id,
        source=best.source,
        sources=tuple(sorted(copy.source for copy in copies)),
        title=metadata.title,
        year=metadata.year,
        venue=metadata.venue,
        doi=metadata.doi,
        arxiv_id=metadata.arxiv_id,
        acl_id=metadata.acl_id,
        authors=metadata.authors,
        aliases=tuple(sorted(other_ids, key=lambda known: (_ID_ORDER.index(known.partition(":")[0]), known))),
        extractor=best.extractor,
    )
    return record, best


def _preference(copy: Copy, newest: int) -> tuple[int, bool, bool, bool, str, str]:
    """Lowest is best. A file that gives no version is not known to be older, so its format decides."""
    version = copy.metadata.arxiv_version
    file_format = copy.digest.partition(".")[2]
    age = newest - (version or newest)
    return age, file_format != "pdf", file_format in _PLAIN_FORMATS, version is None, copy.digest, copy.source


def _same_abstract(one: Copy, other: Copy) -> bool:
    shorter = min(len(one.abstract_pairs), len(other.abstract_pairs))
    return len(one.abstract_pairs & other.abstract_pairs) >= _SAME_ABSTRACT * shorter


def _words(text: str | None) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text or "").casefold())
