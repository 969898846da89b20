"""Looking after a graph between ingests: its status, removing papers, and linking again."""

import os
from collections.abc import Sequence
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.linking import LinkedStore, apply_user_files
from kgbuild.records import Table
from kgbuild.store.places import Place
from kgbuild.store.reader import Origin, StoreReader, read_store
from kgbuild.store.writer import write_store


def status(directory: Path, current: Origin) -> Table:
    """Papers by state, then each file that could not be read."""
    with read_store(directory) as store:
        n_papers, n_outdated, failures = store.n_papers(), store.n_outdated(current), store.failures()
    rows: list[tuple[str, int, str | None, str | None]] = [("ok", n_papers - n_outdated, None, None)]
    notes = []
    if n_outdated:
        rows.append(("outdated", n_outdated, None, None))
        notes.append(
            "Outdated papers were read by another extractor or reader; `ingest --refresh` reads them again."
        )
    rows += [(state, 1, str(place), error) for place, state, error in failures]
    columns = ("status", "count", "source", "error")
    return Table(columns, tuple(dict(zip(columns, row, strict=True)) for row in rows), tuple(notes))


def remove(directory: Path, targets: Sequence[str]) -> int:
    """Returns how many papers left the graph. One target that matches nothing stops them all."""
    with write_store(directory) as store, store.change():
        n_papers = store.n_papers()
        store.drop_places([place for target in targets for place in _places_meant(store, target)])
        store.tidy()
        return n_papers - store.n_papers()


def relink(directory: Path, *, similar: bool) -> list[str]:
    """Returns a note for each correction that changes nothing."""
    with write_store(directory) as store:
        linked = apply_user_files(store)
        if similar:
            from kgbuild.link.similar import similar_joins

            with store.change():
                store.put_similar_names([])  # judge the names as papers write them, not as last joined
                store.put_similar_names(similar_joins(LinkedStore(store).records(), linked.catalogue))
        return LinkedStore(store).idle_corrections()


def _places_meant(store: StoreReader, target: str) -> list[Place]:
    """A paper's files for its id; else those at or under a path, as typed here or as the graph shows it."""
    if paper_id := store.current_id(target):
        return store.places(paper_id)
    typed = Path(os.path.abspath(target))  # noqa: PTH100 - resolving would follow a linked file
    path = Place.of(typed, relative_to=store.directory).path
    places = [
        place
        for place in store.places()
        if str(place) in (target, path)
        or _lies_under(store.directory.resolve() / place.path, typed.resolve())
    ]
    if not places or not target:
        raise UsageError(
            f"the graph has no paper or file '{target}'; give an id, or the path that was ingested"
        )
    return places


def _lies_under(path: Path, folder: Path) -> bool:
    return Path(os.path.normpath(path)).is_relative_to(folder)
