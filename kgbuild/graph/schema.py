"""The one node-and-edge form of paper records. Every writer starts from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from kgbuild.records import Evidence, PaperRecord, Platform, Setup, Software

# Raise it whenever the same records would give another graph, so that indexes are built again.
SCHEMA_VERSION = 1

NODE_PROPERTIES: dict[str, dict[str, type]] = {
    "Paper": {
        "id": str,
        "title": str,
        "year": int,
        "venue": str,
        "doi": str,
        "source": str,
        "reports_time": bool,
    },
    "Setup": {
        "id": str,
        "kind": str,
        "count": int,
        "count_min": int,
        "count_unit": str,
        "memory_gb": float,
        "memory_source": str,
        "purpose": str,
        "hours": float,
        "device_hours": float,
    },
    "Hardware": {"id": str, "name": str, "vendor": str, "kind": str, "year": int, "catalogued": bool},
    "Software": {"id": str, "name": str, "kind": str, "catalogued": bool},
    "Platform": {"id": str, "name": str, "kind": str, "catalogued": bool},
    "Evidence": {"id": str, "text": str, "page": int, "section": str, "rank": int},
}
# Papers have these nodes in common. Every other node belongs to one paper.
SHARED_LABELS = ("Hardware", "Software", "Platform")


class EdgeType(NamedTuple):
    start: str
    ends: tuple[str, ...]
    properties: dict[str, type]


EDGE_TYPES = {
    "RAN_ON": EdgeType("Paper", ("Setup",), {}),
    "OF_DEVICE": EdgeType("Setup", ("Hardware",), {}),
    "USES_SOFTWARE": EdgeType("Paper", ("Software",), {"version": str}),
    "USES_PLATFORM": EdgeType("Paper", ("Platform",), {}),
    "MENTIONS": EdgeType("Paper", SHARED_LABELS, {}),
    "HAS_EVIDENCE": EdgeType("Paper", ("Evidence",), {}),
    "SUPPORTS": EdgeType("Evidence", ("Setup", *SHARED_LABELS), {}),
}


class Node(NamedTuple):
    label: str
    id: str
    properties: dict[str, Any]  # all of NODE_PROPERTIES[label], in its order; None where unknown

    @property
    def key(self) -> str:
        """Unique across labels: a tool and a platform may share an id."""
        return f"{self.label.lower()}/{self.id}"


class Edge(NamedTuple):
    start: Node
    type: str
    end: Node
    properties: dict[str, Any]


@dataclass(slots=True)
class Subgraph:
    """What one paper adds. `nodes` holds a shared node only if no earlier paper had it."""

    record: PaperRecord
    paper: Node
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)


def subgraphs(records: Iterable[PaperRecord]) -> Iterator[Subgraph]:
    """Each readable paper in turn. No edge comes before its nodes."""
    shared: dict[tuple[str, str], Node] = {}
    for record in records:
        if record.status == "ok":
            yield _Builder(record, shared).build()


_Fact = TypeVar("_Fact", Setup, Software, Platform)


class _Builder:
    def __init__(self, record: PaperRecord, shared: dict[tuple[str, str], Node]) -> None:
        reports_time = any(duration.role == "used" for duration in record.durations)
        paper = _node("Paper", record, id=record.id, reports_time=reports_time)
        self.graph = Subgraph(record, paper, [paper])
        self.shared = shared
        self.n_sentences = 0

    def build(self) -> Subgraph:
        record = self.graph.record
        for index, setup in enumerate(record.setups):
            if setup.role == "used":
                self._add_setup(index, setup)
        for setups in _by_id((setup.device_id, setup) for setup in record.setups):
            if setups[0].role == "mentioned":
                self._add_fact("MENTIONS", self._hardware(setups[0]), setups)
        for tools in _by_id((tool.id, tool) for tool in record.software):
            self._add_name("USES_SOFTWARE", "Software", tools, version=tools[0].version or None)
        for platforms in _by_id((platform.id, platform) for platform in record.cloud):
            self._add_name("USES_PLATFORM", "Platform", platforms)
        return self.graph

    def _add_setup(self, index: int, setup: Setup) -> None:
        node = _node("Setup", setup, id=f"{self.graph.paper.id}:s{index}", memory_gb=setup.nominal_memory_gb)
        self.graph.nodes.append(node)
        self._add_fact("RAN_ON", node, [setup])
        if setup.device_id:
            self.graph.edges.append(Edge(node, "OF_DEVICE", self._hardware(setup), {}))

    def _add_name(self, use: str, label: str, facts: Sequence[Software | Platform], **details: Any) -> None:
        node = self._shared_node(label, facts[0], id=facts[0].id)
        if facts[0].role == "used":
            self._add_fact(use, node, facts, **details)
        else:
            self._add_fact("MENTIONS", node, facts)

    def _add_fact(
        self, edge_type: str, node: Node, facts: Sequence[Setup | Software | Platform], **details: Any
    ) -> None:
        self.graph.edges.append(Edge(self.graph.paper, edge_type, node, details))
        sentences = dict.fromkeys(evidence for fact in facts for evidence in fact.evidence)
        for rank, evidence in enumerate(sentences, 1):
            self._add_evidence(evidence, rank, node)

    def _add_evidence(self, evidence: Evidence, rank: int, supported: Node) -> None:
        node = _node("Evidence", evidence, id=f"{self.graph.paper.id}:e{self.n_sentences}", rank=rank)
        self.n_sentences += 1
        self.graph.nodes.append(node)
        self.graph.edges.append(Edge(self.graph.paper, "HAS_EVIDENCE", node, {}))
        self.graph.edges.append(Edge(node, "SUPPORTS", supported, {}))

    def _hardware(self, setup: Setup) -> Node:
        return self._shared_node(
            "Hardware", setup, id=setup.device_id, name=setup.device, year=setup.device_year
        )

    def _shared_node(self, label: str, fact: object, **given: Any) -> Node:
        key = label, given["id"]
        if key not in self.shared:
            self.shared[key] = _node(label, fact, **given)
            self.graph.nodes.append(self.shared[key])
        return self.shared[key]


def _node(label: str, source: object, **given: Any) -> Node:
    """A node whose properties are `given`, or else the fields of the same name in `source`."""
    properties = {}
    for name, kind in NODE_PROPERTIES[label].items():
        value = given[name] if name in given else getattr(source, name)
        properties[name] = None if value is None or value == "" else kind(value)
    return Node(label, given["id"], properties)


def _by_id(facts: Iterable[tuple[str | None, _Fact]]) -> Iterator[list[_Fact]]:
    """The facts about each thing. Where a paper uses a thing, its mentions of it are left out."""
    groups: dict[str, list[_Fact]] = {}
    for thing_id, fact in facts:
        if thing_id:
            groups.setdefault(thing_id, []).append(fact)
    for group in groups.values():
        yield [fact for fact in group if fact.role == "used"] or group
