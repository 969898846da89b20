"""Joins the store to the linker: the user's catalogues and corrections, and records with their facts."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kgbuild.link import LINKER_VERSION
from kgbuild.link.catalogue import CATALOGUE_FOLDER, Catalogue, load_catalogue
from kgbuild.link.corpus import Corpus, LinkedPaper, link_corpus
from kgbuild.link.corrections import Corrections, read_corrections
from kgbuild.records import Facts, PaperRecord
from kgbuild.store.database import pack, unpack
from kgbuild.store.reader import StoreReader
from kgbuild.store.writer import StoreWriter

CORRECTIONS_FILE = "corrections.csv"
_STALE_LINKS = "This graph was linked by another version of kgbuild, which slows it. Run `kgbuild relink`."


class LinkedStore:
    """A store's papers, linked by the catalogues and corrections that were last applied to it."""

    def __init__(self, store: StoreReader) -> None:
        self._store = store
        self.catalogue, self._corrections = _load_rules(store.user_files())
        self.stamp = f"{LINKER_VERSION}-{self.catalogue.fingerprint}"
        self._relinked: dict[str, bytes] = {}  # records take two walks, and linking is the slow part

    @cached_property
    def corpus(self) -> Corpus:
        linked = (linked for _, _, linked in self._papers())
        return link_corpus(linked, self.catalogue, self._corrections, self._store.similar_names())

    def records(self) -> Iterator[PaperRecord]:
        for record, ids, linked in self._papers():
            yield with_facts(record, self.corpus.facts(ids, linked))

    def idle_corrections(self) -> list[str]:
        if not self._corrections:
            return []
        return self.corpus.idle_corrections((ids, linked) for _, ids, linked in self._papers())

    def link(self, digest: str) -> LinkedPaper:
        from kgbuild.link.paper import link_paper  # slow to import, and as a rule only workers link

        return link_paper(*self._store.reading(digest), self.catalogue)

    def _papers(self) -> Iterator[tuple[PaperRecord, tuple[str, ...], LinkedPaper]]:
        # After an upgrade the cache is stale until the next ingest or relink; the answers must not be.
        for record, former_ids, digest, cached in self._store.papers(self.stamp):
            if not cached and digest not in self._relinked:
                if not self._relinked:
                    logging.getLogger(__name__).warning(_STALE_LINKS)
                self._relinked[digest] = pack(self.link(digest))
            linked = unpack(cached or self._relinked[digest], LinkedPaper)
            yield record, (record.id, *record.aliases, *former_ids), linked


def apply_user_files(store: StoreWriter) -> LinkedStore:
    """Take in the folder's catalogues and corrections, all or none, and link again what they outdate."""
    folder = store.directory
    paths = [folder / CORRECTIONS_FILE, *(folder / CATALOGUE_FOLDER).glob("*")]
    contents = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    if contents != store.user_files():
        load_catalogue(folder / CATALOGUE_FOLDER)  # these two raise on a wrong line
        read_corrections(folder / CORRECTIONS_FILE)
        with store.change():
            store.put_user_files(contents)
    linked = LinkedStore(store)
    for digest in store.stale_digests(linked.stamp):
        with store.change():
            store.put_links(digest, linked.stamp, pack(linked.link(digest)))
    return linked


def with_facts(record: PaperRecord, facts: Facts) -> PaperRecord:
    return replace(
        record, setups=facts.setups, software=facts.software, cloud=facts.cloud, durations=facts.durations
    )


def _load_rules(user_files: Mapping[str, bytes]) -> tuple[Catalogue, Corrections]:
    if not user_files:
        return load_catalogue(), ()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, CATALOGUE_FOLDER).mkdir()
        for name, content in user_files.items():
            # A store may come from someone else, so a name never leads out of this folder.
            place = CORRECTIONS_FILE if name == CORRECTIONS_FILE else Path(CATALOGUE_FOLDER, Path(name).name)
            Path(folder, place).write_bytes(content)
        corrections = read_corrections(Path(folder, CORRECTIONS_FILE))
        placed = tuple(replace(line, place=line.place.removeprefix(folder)[1:]) for line in corrections)
        return load_catalogue(Path(folder, CATALOGUE_FOLDER)), placed
