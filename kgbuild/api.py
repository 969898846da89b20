"""The public Python API, which the command line uses too.

Each function imports its stage when called: importing them all takes seconds, and most calls need few.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO

from kgbuild.errors import UsageError
from kgbuild.records import PaperRecord, Papers, Source, Table
from kgbuild.reports import IngestProgress, IngestReport

if TYPE_CHECKING:
    import networkx
    import rdflib

    from kgbuild.analysis import Analyser

StrPath = str | os.PathLike[str]
DEFAULT_GRAPH = "kgbuild-graph"


class Graph:
    """A graph folder. `ingest` makes it if it is not there; every other method needs it to exist."""

    def __init__(self, directory: StrPath = DEFAULT_GRAPH) -> None:
        self.directory = Path(directory)

    def __repr__(self) -> str:
        return f"Graph({str(self.directory)!r})"

    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        metadata: StrPath | None = None,
        refresh: bool = False,
        workers: int | None = None,
        device: str = "auto",
        extractor: StrPath | None = None,
        screen: bool = True,
        ray: str | None = None,
        progress: Callable[[IngestProgress], None] | None = None,
    ) -> IngestReport:
        """Read files and folders into the graph. Unreadable files are in the report, and raise nothing."""
        from kgbuild import pipeline
        from kgbuild.link.catalogue import CATALOGUE_FOLDER

        return pipeline.ingest(
            self.directory,
            _as_paths(paths),
            _analyser(extractor, device, screen, self.directory / CATALOGUE_FOLDER, ray),
            workers=workers,
            ray=ray,
            metadata=Path(metadata) if metadata else None,
            refresh=refresh,
            progress=progress or (lambda _: None),
        )

    def remove(self, papers: StrPath | Iterable[StrPath]) -> int:
        """Take out papers by id, or files by path. Returns how many papers left the graph."""
        from kgbuild import upkeep

        return upkeep.remove(self.directory, _as_strings(papers))

    def relink(self, *, similar: bool = False) -> list[str]:
        """Apply the folder's corrections and catalogues. Returns a note for each idle correction."""
        from kgbuild import upkeep

        return upkeep.relink(self.directory, similar=similar)

    def status(self, *, extractor: StrPath | None = None) -> Table:
        """How many papers are up to date with `extractor` or outdated, and each file that failed."""
        from kgbuild import analysis, upkeep

        return upkeep.status(self.directory, analysis.origin_of(_extractor_folder(extractor)))

    def records(self) -> Iterator[PaperRecord]:
        """Every paper with its facts, sorted by id."""
        with self._papers.snapshot() as snapshot:
            yield from snapshot.records

    def paper(self, name: StrPath) -> PaperRecord:
        """One paper, by its id, its file or its title."""
        from kgbuild.query.lookup import find_paper

        return find_paper(self._papers, os.fspath(name))

    def names(self, name: str | None = None, *, uncatalogued: bool = False) -> Table:
        """Each node's spellings, their counts, and why they were joined."""
        from kgbuild.link.names import list_names
        from kgbuild.linking import LinkedStore
        from kgbuild.store.reader import read_store

        with read_store(self.directory) as store:
            linked = LinkedStore(store)
            return list_names(linked.records(), linked.corpus, name, uncatalogued=uncatalogued)

    def ask(self, question: str, *, explain: bool = False, neo4j: bool = False) -> Table:
        """The papers that a question in plain words asks for. The notes say how it was read."""
        from kgbuild.query.ask.answer import ask

        return ask(self._papers, question, explain=explain, neo4j=neo4j)

    def audit(self, *, by: Literal["year", "venue"] | None = None) -> Table:
        """What each paper leaves unreported, or the sums `by` year or venue."""
        return audit(self.records(), by=by)

    def fits(self, machine: str, *, about: str | None = None) -> Table:
        """Whether each paper's set-ups fit a machine such as "1x RTX 4090"."""
        from kgbuild.query.fits import fits

        return fits(self._papers, machine, about=about)

    def templates(self) -> Table:
        """The shipped templates and the graph's own. This needs no graph."""
        from kgbuild.papers import StoredPapers
        from kgbuild.query.templates import list_templates

        return list_templates(StoredPapers(self.directory))

    def query(
        self,
        template: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        engine: Literal["cypher", "sparql", "neo4j"] = "cypher",
    ) -> Table:
        from kgbuild.query.templates import run_template

        return run_template(self._papers, template, parameters or {}, engine=engine)

    def cypher(
        self, query: str, parameters: Mapping[str, Any] | None = None, *, neo4j: bool = False
    ) -> Table:
        """Run Cypher that you trust: the embedded engine can read and write local files."""
        from kgbuild.query.cypher import run_cypher

        return run_cypher(self._papers, query, parameters, neo4j=neo4j)

    def sparql(self, query: str) -> Table:
        from kgbuild.query.sparql import run_sparql

        return run_sparql(self._papers, query)

    def export(self, format: str, to: StrPath | TextIO, *, base_iri: str | None = None) -> None:
        """Write jsonl, csv, ttl, nt, jsonld or graphml to a stream, or to a file, whole or not at all."""
        from kgbuild.graph.export import export
        from kgbuild.saving import text_output

        with self._papers.snapshot() as snapshot, text_output(to) as out:
            export(snapshot.records, format, out, base_iri=base_iri)

    def report(self, to: StrPath | TextIO) -> None:
        """Write the overview and the audit as one self-contained HTML page."""
        from kgbuild.saving import text_output
        from kgbuild.web.report import render_report

        page = render_report(self._papers)
        with text_output(to) as out:
            out.write(page)

    def to_networkx(self) -> "networkx.DiGraph[str]":
        from kgbuild.graph.export import to_networkx

        return to_networkx(self.records())

    def to_rdflib(self, *, base_iri: str | None = None) -> "rdflib.Graph":
        from kgbuild.graph.export import to_rdflib

        return to_rdflib(self.records(), base_iri=base_iri)

    def push(self, *, replace: bool = False) -> Table:
        """Make the Neo4j database that the NEO4J_* variables name equal to this graph."""
        from kgbuild.graph.neo4j import push

        return push(self._papers, replace=replace)

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        allowed_hosts: Sequence[str] = (),
        cors_origins: Sequence[str] = (),
        time_limit: float = 30,
        size_limit_mb: int = 64,
        on_ready: Callable[[str], None] | None = None,
    ) -> None:
        """Serve the graph over HTTP until interrupted. `on_ready` gets the URL; port 0 picks a free one."""
        from kgbuild.web.server import serve

        serve(
            self._papers,
            host=host,
            port=port,
            allowed_hosts=allowed_hosts,
            cors_origins=cors_origins,
            time_limit=time_limit,
            size_limit_mb=size_limit_mb,
            on_ready=on_ready,
        )

    @property
    def _papers(self) -> Papers:
        from kgbuild.papers import StoredPapers
        from kgbuild.store.database import require_graph

        require_graph(self.directory)
        return StoredPapers(self.directory)


def extract(
    paths: StrPath | Iterable[StrPath],
    *,
    workers: int | None = None,
    device: str = "auto",
    extractor: StrPath | None = None,
    screen: bool = True,
) -> Iterator[PaperRecord]:
    """A record for each paper or unreadable file, each on its own: no graph, no merging, no corpus memory."""
    from kgbuild import pipeline

    return pipeline.extract(_as_paths(paths), _analyser(extractor, device, screen), workers=workers)


def extract_text(text: str, *, device: str = "auto", extractor: StrPath | None = None) -> PaperRecord:
    """The record of a string. It runs in this process, and keeps the model loaded for the next call."""
    from kgbuild import analysis, pipeline

    analyser = _analyser(extractor, device, screen=True)
    origin = analysis.origin_of(analyser.extractor_folder)
    source = Source(Path("<text>"), "text", text.encode("utf-8", "replace"))
    return pipeline.record_of(source, _kept(analyser, origin)((source, None)), origin.extractor)


def audit(records: Iterable[PaperRecord], *, by: Literal["year", "venue"] | None = None) -> Table:
    """What these records leave unreported; `audit(extract("draft.pdf"))` needs no graph."""
    from kgbuild.query.audit import audit

    return audit(records, by=by)


def predict(path: StrPath, *, device: str = "auto", extractor: StrPath | None = None) -> list[dict[str, Any]]:
    """The rows of a doccano JSON Lines file, with `label` replaced by the extractor's own spans."""
    from kgbuild.ner.labelled.doccano import read_rows

    rows = [row for _, row in read_rows(Path(path))]

    from kgbuild.ner.devices import resolve_device
    from kgbuild.ner.extractor import Extractor
    from kgbuild.ner.prediction import relabel

    return relabel(Extractor.load(_extractor_folder(extractor), resolve_device(device)).tagger, rows)


def evaluate(
    data: StrPath,
    *,
    predicted: StrPath | None = None,
    device: str = "auto",
    extractor: StrPath | None = None,
) -> Table:
    """Score the extractor, or a file of `predicted` rows, against a labelled file."""
    from kgbuild.ner.evaluation.table import evaluate_file

    return evaluate_file(
        Path(data), Path(predicted) if predicted else None, _extractor_folder(extractor), device
    )


def train(
    data: StrPath,
    output: StrPath,
    *,
    recipe: StrPath | None = None,
    development: StrPath | None = None,
    papers: StrPath | Iterable[StrPath] = (),
    labels: StrPath | None = None,
    device: str = "auto",
    progress: Callable[[str, int, int], None] | None = None,
) -> None:
    """Train an extractor into the folder `output`, or go on with an interrupted run there.

    `papers` are unlabelled. The folder `labels` keeps the teachers' labels of them for later runs.
    `progress` gets the stage, its steps done and its steps in all.
    """
    from kgbuild.teaching import train_extractor

    train_extractor(
        Path(data),
        Path(output),
        recipe_path=Path(recipe) if recipe else None,
        development=Path(development) if development else None,
        papers=_as_paths(papers),
        labels=Path(labels) if labels else None,
        device=device,
        progress=progress or (lambda *_: None),
    )


def _analyser(
    extractor: StrPath | None,
    device: str,
    screen: bool,
    catalogues: Path | None = None,
    ray: str | None = None,
) -> "Analyser":
    from kgbuild.analysis import Analyser
    from kgbuild.ner.devices import resolve_device

    if ray is None:  # a cluster has devices that this machine knows nothing of
        device = resolve_device(device)
    return Analyser(_extractor_folder(extractor), device, screen, catalogues)


@lru_cache(maxsize=1)
def _kept(analyser: "Analyser", origin: object) -> "Analyser":
    """The equal analyser of the last call, with its model loaded, unless the extractor has changed since."""
    return analyser


def _extractor_folder(extractor: StrPath | None) -> Path:
    from kgbuild.ner.config import SHIPPED_EXTRACTOR

    return Path(extractor) if extractor else SHIPPED_EXTRACTOR


def _as_strings(paths: StrPath | Iterable[StrPath]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    if "" in (typed := _as_strings(paths)):  # an unset shell variable, which Path would take for "."
        raise UsageError("a path is empty; give a paper or a folder of papers")
    return list(map(Path, typed))
