"""The graph as RDF triples, in the terms that ontology/kgbuild.ttl documents."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad

from kgbuild.errors import UsageError
from kgbuild.graph.schema import Edge, Node, Subgraph, subgraphs
from kgbuild.graph.terms import BASE_IRI, PREFIXES
from kgbuild.records import PaperRecord

CLASSES = {
    "Paper": "schema:ScholarlyArticle",
    "Setup": "kg:Setup",
    "Hardware": "schema:ProductModel",
    "Software": "schema:SoftwareApplication",
    "Platform": "schema:Service",
    "Evidence": "nif:String",
}
# Any other property or edge is its own name in camel case: RAN_ON is kg:ranOn.
_REUSED_PREDICATES = {
    "id": "dcterms:identifier",
    "title": "dcterms:title",
    "name": "schema:name",
    "doi": "bibo:doi",
    "text": "nif:anchorOf",
    "MENTIONS": "schema:mentions",
    "SUPPORTS": "itsrdf:taIdentRef",
}


def triples(records: Iterable[PaperRecord], base_iri: str | None = None) -> Iterator[Quad]:
    """The triples of these papers, streamed, with nodes under `base_iri`."""
    return _Writer(_checked_base(base_iri) if base_iri is not None else BASE_IRI).write(records)


def _checked_base(base_iri: str) -> str:
    base = base_iri if base_iri.endswith(("/", "#", ":")) else base_iri + "/"
    try:
        NamedNode(base + "paper/id")
    except ValueError as error:
        raise UsageError(
            f"{base_iri!r} is no base IRI ({error}); give one such as https://example.org/graph/"
        ) from None
    return base


@cache
def _term(prefixed_name: str) -> NamedNode:
    prefix, name = prefixed_name.split(":")
    return NamedNode(PREFIXES[prefix] + name)


@cache
def _predicate(name: str) -> NamedNode:
    camel_case = re.sub(r"_(.)", lambda match: match[1].upper(), name.lower())
    return _term(_REUSED_PREDICATES.get(name, f"kg:{camel_case}"))


def _outside_iris(record: PaperRecord) -> Iterator[NamedNode]:
    for resolver, identifier in (
        ("https://doi.org/", record.doi),
        ("https://arxiv.org/abs/", record.arxiv_id),
        ("https://aclanthology.org/", record.acl_id),
    ):
        if identifier:
            yield NamedNode(resolver + quote(identifier, safe="/:;()"))


class _Writer:
    def __init__(self, base: str) -> None:
        self.base = base
        self.written: set[Quad] = set()  # what many papers would each say about a shared node

    def write(self, records: Iterable[PaperRecord]) -> Iterator[Quad]:
        n_papers = 0
        for graph in subgraphs(records):
            n_papers += 1
            yield from self._nodes_and_edges(graph)
            yield from self._once(self._spellings(graph.record))
            yield from self._provenance(graph)
        yield from self._dataset(n_papers)

    def _iri(self, *path: str) -> NamedNode:
        return NamedNode(self.base + "/".join(quote(part, safe=":") for part in path))

    def _once(self, quads: Iterable[Quad]) -> Iterator[Quad]:
        for quad in quads:
            if quad not in self.written:
                self.written.add(quad)
                yield quad

    def _nodes_and_edges(self, graph: Subgraph) -> Iterator[Quad]:
        """A node's triples stand together, so that Turtle and JSON-LD name each subject once."""
        iris: dict[str, NamedNode] = {}

        def iri_of(node: Node) -> NamedNode:
            return iris.get(node.key) or iris.setdefault(node.key, self._iri(node.label.lower(), node.id))

        edges_from: dict[str, list[Edge]] = {}
        for edge in sorted(graph.edges, key=lambda edge: edge.type):
            edges_from.setdefault(edge.start.key, []).append(edge)
        for node in graph.nodes:
            subject = iri_of(node)
            yield Quad(subject, _term("rdf:type"), _term(CLASSES[node.label]))
            for name, value in node.properties.items():
                if value is not None:
                    yield Quad(subject, _predicate(name), Literal(value))
            for edge in edges_from.get(node.key, ()):
                yield Quad(subject, _predicate(edge.type), iri_of(edge.end))
            if node is graph.paper:
                yield from self._paper_details(subject, graph.record)
                yield from self._releases(subject, graph.edges)

    def _paper_details(self, paper: NamedNode, record: PaperRecord) -> Iterator[Quad]:
        for iri in _outside_iris(record):
            yield Quad(paper, _term("owl:sameAs"), iri)
        for alias in record.aliases:
            yield Quad(paper, _term("skos:notation"), Literal(alias))
        for author in record.authors:
            yield Quad(paper, _term("schema:author"), Literal(author))

    def _releases(self, paper: NamedNode, edges: Iterable[Edge]) -> Iterator[Quad]:
        """A triple has no properties, so the version on a USES_SOFTWARE edge becomes a node."""
        descriptions = []
        for edge in edges:
            if version := edge.properties.get("version"):
                release = self._iri("software", edge.end.id, version)
                yield Quad(paper, _term("kg:usesRelease"), release)
                descriptions += [
                    Quad(release, _term("dcterms:isVersionOf"), self._iri("software", edge.end.id)),
                    Quad(release, _term("schema:version"), Literal(version)),
                ]
        yield from self._once(descriptions)

    def _spellings(self, record: PaperRecord) -> Iterator[Quad]:
        things = [
            *(("hardware", setup.device_id, setup.device, setup.surface_forms) for setup in record.setups),
            *(("software", tool.id, tool.name, tool.surface_forms) for tool in record.software),
            *(("platform", cloud.id, cloud.name, cloud.surface_forms) for cloud in record.cloud),
        ]
        for kind, thing_id, name, spellings in things:
            for spelling in spellings:
                if thing_id and spelling != name:
                    yield Quad(self._iri(kind, thing_id), _term("skos:altLabel"), Literal(spelling))

    def _provenance(self, graph: Subgraph) -> Iterator[Quad]:
        if extractor := graph.record.extractor:
            run = self._iri("extraction", extractor)
            yield from self._once(
                [
                    Quad(run, _term("rdf:type"), _term("prov:Activity")),
                    Quad(run, _term("rdfs:label"), Literal(extractor)),
                ]
            )
            yield Quad(run, _term("prov:used"), self._iri("paper", graph.paper.id))

    def _dataset(self, n_papers: int) -> Iterator[Quad]:
        dataset, papers = self._iri("dataset"), self._iri("dataset", "papers")
        yield Quad(dataset, _term("rdf:type"), _term("void:Dataset"))
        yield Quad(dataset, _term("void:uriSpace"), Literal(self.base))
        yield Quad(dataset, _term("void:vocabulary"), _term("kg:"))
        yield Quad(dataset, _term("void:classPartition"), papers)
        yield Quad(papers, _term("void:class"), _term(CLASSES["Paper"]))
        yield Quad(papers, _term("void:entities"), Literal(n_papers))
