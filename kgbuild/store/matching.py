"""Finds the paper that a row of the user's metadata speaks of."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from kgbuild.records import Metadata
from kgbuild.store.identity import Copy, public_ids, title_key


class PaperMatcher:
    def __init__(self, copies: Iterable[tuple[str, Copy]]) -> None:
        self._papers: dict[str, set[str]] = {}
        for paper_id, copy in copies:
            stem = PurePosixPath(copy.source).stem.casefold()
            titles = _title_keys(copy.read.title, copy.given.title)
            for key in [*_path_keys(copy.source), f"file:{stem}", *copy.ids, *titles]:
                self._papers.setdefault(key, set()).add(paper_id)

    def match(self, file_names: Sequence[str], metadata: Metadata) -> set[str]:
        """The papers that fit best, by path, then id, then title. Several mean that the row is unclear."""
        paths = [key for name in file_names for key in _path_keys(name)]
        fitting: set[str] = set()
        for key in [*paths, *public_ids(metadata), *_title_keys(metadata.title)]:
            found = self._papers.get(key, set())
            # A later key chooses among the papers that an earlier one left or, if sure, overrules it.
            fitting = fitting & found or (found if len(found) == 1 or not fitting else fitting)
            if len(fitting) == 1:
                break
        return fitting


def _path_keys(path: str) -> list[str]:
    """The path's endings, longest first."""
    parts = PurePosixPath(path.replace("\\", "/").casefold()).parts
    return ["file:" + "/".join(parts[start:]) for start in range(len(parts))]


def _title_keys(*titles: str | None) -> list[str]:
    return [f"title:{key}" for key in map(title_key, titles) if key]
