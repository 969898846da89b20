"""Keeping a copy of the graph in Neo4j, and reading from it.

Every node that kgbuild writes has the label KgBuild and a unique `_key`; no statement matches any other.
A paper or a shared node also has a `_digest` of what was written, so that a push sends only what changed.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

import msgspec
from neo4j import ManagedTransaction, Session
from neo4j.exceptions import ClientError

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.graph.bolt import first_line, open_session
from kgbuild.graph.schema import EDGE_TYPES, SHARED_LABELS, Node, Subgraph, subgraphs
from kgbuild.records import Papers, Table

PAPERS_PER_TRANSACTION = 200

_CONSTRAINTS = (
    "CREATE CONSTRAINT kgbuild_key IF NOT EXISTS FOR (n:KgBuild) REQUIRE n._key IS UNIQUE",
    "CREATE INDEX kgbuild_id IF NOT EXISTS FOR (n:KgBuild) ON (n.id)",
)
_READ_OWNER = "MATCH (g:KgBuild {_key: 'graph'}) RETURN g.graph_id, g.version"
_CLAIM = "MERGE (g:KgBuild {_key: 'graph'}) ON CREATE SET g.graph_id = $graph_id RETURN g.graph_id, g.version"
_SET_OWNER = "MATCH (g:KgBuild {_key: 'graph'}) SET g.graph_id = $graph_id, g.version = $version"
_READ_DIGESTS = "MATCH (n:KgBuild) WHERE n._digest IS NOT NULL RETURN n._key, n._digest"
_EACH_KEY = "UNWIND $rows AS key MATCH (n:KgBuild {_key: key}) "
# Matching ends before deleting begins: ArcadeDB otherwise skips an edge now and then.
_EACH_FOUND = " WITH collect(x) AS found UNWIND found AS x "
_CLEAR_FACTS = (
    f"{_EACH_KEY}MATCH (n)-[:RAN_ON|HAS_EVIDENCE]->(x:KgBuild){_EACH_FOUND}DETACH DELETE x",
    f"{_EACH_KEY}MATCH (n)-[x:USES_SOFTWARE|USES_PLATFORM|MENTIONS]->(:KgBuild){_EACH_FOUND}DELETE x",
)
_DELETE = _EACH_KEY + "DETACH DELETE n"
# These are updated in place, so the properties and relationships that other people gave them stay.
_MERGE_NODES = {
    label: f"UNWIND $rows AS row MERGE (n:KgBuild:{label} {{_key: row._key}}) SET n += row"
    for label in ("Paper", *SHARED_LABELS)
}
_CREATE_NODES = {
    label: f"UNWIND $rows AS row CREATE (n:KgBuild:{label} {{_key: row._key}}) SET n += row"
    for label in ("Setup", "Evidence")
}
_CREATE_EDGES = {
    name: "UNWIND $rows AS row MATCH (a:KgBuild {_key: row.source}) MATCH (b:KgBuild {_key: row.target}) "
    f"CREATE (a)-[r:{name}]->(b) SET r += row.properties"
    for name in EDGE_TYPES
}
# The order in which a transaction runs them. Merging first locks each paper against a second push.
_WRITES = (*_MERGE_NODES.values(), *_CLEAR_FACTS, *_CREATE_NODES.values(), *_CREATE_EDGES.values(), _DELETE)
STATEMENTS = (*_CONSTRAINTS, _READ_OWNER, _CLAIM, _SET_OWNER, _READ_DIGESTS, *_WRITES)

_Item = TypeVar("_Item")
_Rows = defaultdict[str, list[Any]]  # by statement


def push(papers: Papers, *, replace: bool = False) -> Table:
    """Make Neo4j's copy equal to the graph. `replace` takes the place of another graph, and rewrites all."""
    with open_session() as session, papers.snapshot() as snapshot:
        for statement in _CONSTRAINTS:
            session.execute_write(_run, statement)
        [(owner, version)] = session.execute_write(_run, _CLAIM, {"graph_id": papers.graph_id})
        if owner != papers.graph_id and not replace:
            raise UsageError(
                "this Neo4j database holds another kgbuild graph; add --replace to overwrite it, "
                "or name another database in NEO4J_DATABASE"
            )
        is_new = replace or version != snapshot.version
        if is_new:  # no version stands for a push that has not finished
            session.execute_write(_run, _SET_OWNER, {"graph_id": papers.graph_id, "version": None})
        counts = _Push(session, rewrite=replace).write(subgraphs(snapshot.records))
        if is_new:
            session.execute_write(
                _run, _SET_OWNER, {"graph_id": papers.graph_id, "version": snapshot.version}
            )
    columns = ("added", "changed", "removed", "unchanged")
    rows = [
        {"nodes": label} | {outcome: counts[label.lower(), outcome] for outcome in columns}
        for label in _MERGE_NODES
    ]
    return Table(("nodes", *columns), tuple(rows))


def read(
    papers: Papers, query: str, parameters: Mapping[str, Any]
) -> tuple[list[str], list[list[Any]], tuple[str, ...]]:
    """A query's columns and rows, and a note if Neo4j's copy is behind the graph."""

    def fetch(transaction: ManagedTransaction) -> tuple[list[str], list[list[Any]]]:
        result = transaction.run(query, dict(parameters))
        return list(result.keys()), [list(record) for record in result]

    with open_session() as session:
        [(owner, version)] = session.execute_read(_run, _READ_OWNER) or [(None, None)]
        if owner != papers.graph_id:
            held = "another" if owner else "no"
            raise KgbuildError(f"this Neo4j database holds {held} kgbuild graph; run `kgbuild push` first")
        try:
            columns, rows = session.execute_read(fetch)
        except ClientError as error:
            raise UsageError(f"the Cypher query failed: {first_line(error)}") from None
    behind = "Neo4j lacks the graph's latest changes; run `kgbuild push`."
    return columns, rows, () if version == papers.version() else (behind,)


class _Push:
    def __init__(self, session: Session, *, rewrite: bool) -> None:
        self.session = session
        self.rewrite = rewrite
        self.unseen: dict[str, str] = dict(session.execute_read(_run, _READ_DIGESTS))
        self.counts: Counter[tuple[str, str]] = Counter()

    def write(self, graphs: Iterable[Subgraph]) -> Counter[tuple[str, str]]:
        """A paper changes in one transaction, so a push can stop anywhere and be run again."""
        for batch in _batches(graphs):
            rows: _Rows = defaultdict(list)
            for graph in batch:
                self._plan(graph, rows)
            if rows:
                self.session.execute_write(_run_writes, rows)
        # Papers go first: no paper that outlasts an interruption may lack a shared node.
        for keys in _batches(sorted(self.unseen, key=lambda key: not key.startswith("paper/"))):
            paper_keys = [key for key in keys if key.startswith("paper/")]
            self.session.execute_write(_run_writes, dict.fromkeys(_CLEAR_FACTS, paper_keys) | {_DELETE: keys})
            self.counts.update((key.partition("/")[0], "removed") for key in keys)
        return self.counts

    def _plan(self, graph: Subgraph, rows: _Rows) -> None:
        for node in graph.nodes:
            if node.label in SHARED_LABELS:
                self._merge_if_changed(node, node.properties, rows)
        facts = [
            (_CREATE_NODES[node.label], node.properties | {"_key": node.key})
            for node in graph.nodes
            if node.label in _CREATE_NODES
        ] + [
            (_CREATE_EDGES[edge_type], {"source": start.key, "target": end.key, "properties": properties})
            for start, edge_type, end, properties in graph.edges
        ]
        if self._merge_if_changed(graph.paper, (graph.paper.properties, facts), rows):
            for statement in _CLEAR_FACTS:
                rows[statement].append(graph.paper.key)
            for statement, row in facts:
                rows[statement].append(row)

    def _merge_if_changed(self, node: Node, content: object, rows: _Rows) -> bool:
        digest = hashlib.blake2b(msgspec.json.encode(content), digest_size=16).hexdigest()
        stored = self.unseen.pop(node.key, None)
        outcome = "added" if stored is None else "unchanged" if stored == digest else "changed"
        self.counts[node.label.lower(), outcome] += 1
        if outcome == "unchanged" and not self.rewrite:
            return False
        rows[_MERGE_NODES[node.label]].append(node.properties | {"_key": node.key, "_digest": digest})
        return True


def _run(
    transaction: ManagedTransaction, statement: str, parameters: dict[str, Any] | None = None
) -> list[Any]:
    return transaction.run(statement, parameters).values()


def _run_writes(transaction: ManagedTransaction, rows: Mapping[str, Sequence[Any]]) -> None:
    for statement in _WRITES:
        if rows.get(statement):
            transaction.run(statement, rows=rows[statement]).consume()


def _batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, PAPERS_PER_TRANSACTION)):
        yield batch
