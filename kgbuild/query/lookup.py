"""The paper that a person means by an id, a link, a file or a title."""

import re
from collections.abc import Iterator
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.query.paper_index import PaperIndex, paper_index
from kgbuild.records import PaperRecord, Papers
from kgbuild.store.places import Place

_AROUND_AN_ID = re.compile(
    r"^https?://(?:www\.|dx\.)?(?:arxiv\.org/(?:abs|pdf)|doi\.org|aclanthology\.org)/"
    r"|^(?:arxiv|acl|doi):\s*|(?<=\d)(?:v\d+)?(?:\.pdf|/)?$",
    re.IGNORECASE,
)


def find_paper(papers: Papers, name: str) -> PaperRecord:
    """Raises a UsageError unless `name` means exactly one paper."""
    with paper_index(papers) as index:
        ids = next(filter(None, _readings(papers, index, name.strip())), [])
        if len(ids) > 1:
            raise UsageError(f"{name!r} names {len(ids):,} papers; give an id, such as {ids[0]} or {ids[1]}")
        if records := index.records(ids):
            return records[0]
    raise UsageError(f"the graph has no paper {name!r}; give the id, file or title of one that was ingested")


def _readings(papers: Papers, index: PaperIndex, name: str) -> Iterator[list[str]]:
    """The papers that `name` may mean, from the surest reading to the loosest."""
    yield [record.id for record in index.records([name])]
    if not name or not name.isprintable():
        return
    yield index.ids_named(Place.of(Path(name), relative_to=papers.directory).path)
    yield index.ids_named(name)
    if current := papers.current_id(name):
        yield [current]
    yield index.ids_named(_AROUND_AN_ID.sub("", name))
    yield index.ids_titled(name, whole=True)
    yield index.ids_titled(name, whole=False)
