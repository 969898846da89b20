"""The Neo4j writer. The tests that take `bolt` run against a Bolt server; see conftest.py."""

import socket
from dataclasses import replace

import pytest
from neo4j.exceptions import TransientError

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.graph import neo4j as writer
from kgbuild.graph.export import to_networkx
from kgbuild.graph.neo4j import push
from kgbuild.query.cypher import run_cypher
from kgbuild.query.templates import run_template
from tests.fakes import FakePapers, paper, setup, software
from tests.generated import generated_records
from tests.graph import plain
from tests.graph.samples import AWKWARD, BARE, FULL, RECORDS, SECOND, awkward_paper, mixed_records

SECRET = "never-print-this"


def assert_same_graph(bolt, records):
    expected = to_networkx(records)
    nodes = {
        node["_key"]: {name: value for name, value in node.items() if name[0] != "_"}
        | {"label": "".join(node.labels - {"KgBuild"})}
        for [node] in bolt("MATCH (n:KgBuild) WHERE n._key <> 'graph' RETURN n")
    }
    assert nodes == dict(expected.nodes(data=True))
    edges = bolt("MATCH (a:KgBuild)-[r]->(b:KgBuild) RETURN a._key, b._key, type(r), r.version")
    assert sorted(map(tuple, edges)) == sorted(
        (start, end, edge["type"], edge.get("version")) for start, end, edge in expected.edges(data=True)
    )


def everything(bolt):
    nodes = bolt("MATCH (n:KgBuild) RETURN elementId(n), properties(n) ORDER BY n._key")
    return nodes, sorted(bolt("MATCH (:KgBuild)-[r]->() RETURN elementId(r)"))


def paper_counts(table):
    return {name: number for name, number in table.rows[0].items() if name != "nodes" and number}


@pytest.mark.extended
def test_every_template_gives_the_same_rows_over_bolt(bolt, tmp_path):
    papers = FakePapers(tmp_path, mixed_records())
    push(papers)
    push(papers, replace=True)
    assert_same_graph(bolt, papers.records)
    plain.assert_templates_agree(papers, ["cypher", "neo4j"])


@pytest.mark.extended
def test_a_second_push_changes_nothing(bolt, tmp_path):
    papers = FakePapers(tmp_path, [*RECORDS, awkward_paper()])
    assert paper_counts(push(papers)) == {"added": 4}
    assert_same_graph(bolt, papers.records)
    before = everything(bolt)
    assert paper_counts(push(papers)) == {"unchanged": 4}
    assert everything(bolt) == before


@pytest.mark.extended
def test_a_push_after_a_change_leaves_nothing_stale(bolt, tmp_path):
    papers = FakePapers(tmp_path, RECORDS)
    push(papers)
    changed = replace(
        FULL, title=None, setups=FULL.setups[2:], software=(software("PyTorch", kind="library"),)
    )
    papers.replace([changed, BARE, paper("text:new", setup("NVIDIA T4", 1))])
    assert paper_counts(push(papers)) == {"added": 1, "changed": 1, "removed": 1, "unchanged": 1}
    assert_same_graph(bolt, papers.records)
    papers.replace([])
    push(papers)
    assert_same_graph(bolt, [])


@pytest.mark.extended
def test_other_peoples_nodes_are_neither_touched_nor_counted(bolt, tmp_path):
    bolt(
        "CREATE (:KgBuildTest:Paper {id: $id, title: 'Theirs', year: 1999})"
        "-[:USES_SOFTWARE]->(:KgBuildTest:Software {id: 'pytorch', name: 'Their PyTorch'})",
        id=FULL.id,
    )
    papers = FakePapers(tmp_path, RECORDS)
    push(papers)
    bolt(
        "MATCH (p:KgBuild:Paper {id: $id}) SET p.stars = 5 "
        "CREATE (p)-[:MENTIONS]->(:KgBuildTest {name: 'a task'})",
        id=FULL.id,
    )
    papers.replace([replace(FULL, title="Retitled"), SECOND])
    push(papers)
    assert bolt("MATCH (p:Paper)-[:MENTIONS]->(:KgBuildTest) RETURN p.title, p.stars") == [["Retitled", 5]]
    top = run_template(papers, "top-software", {}, engine="neo4j")
    assert top.rows == ({"software": "PyTorch", "papers": 2, "with_version": 1},)

    push(FakePapers(tmp_path, [], graph_id="another"), replace=True)
    assert bolt("MATCH (n:KgBuildTest) RETURN count(n)") == [[3]]
    assert bolt("MATCH (p:KgBuildTest)-->(t) RETURN p.title, t.name") == [["Theirs", "Their PyTorch"]]


@pytest.mark.extended
def test_another_graph_needs_replace(bolt, tmp_path):
    ours, other = FakePapers(tmp_path, RECORDS), FakePapers(tmp_path, [SECOND], graph_id="another")
    with pytest.raises(KgbuildError, match="holds no kgbuild graph"):
        run_cypher(ours, "RETURN 1", neo4j=True)
    push(ours)
    with pytest.raises(UsageError, match="holds another kgbuild graph; add --replace"):
        push(other)
    assert_same_graph(bolt, RECORDS)
    push(other, replace=True)
    assert_same_graph(bolt, [SECOND])
    with pytest.raises(KgbuildError, match="holds another kgbuild graph"):
        run_cypher(ours, "RETURN 1", neo4j=True)


@pytest.mark.extended
@pytest.mark.parametrize("n_finished", range(5))
def test_an_interrupted_push_can_be_run_again(bolt, tmp_path, monkeypatch, n_finished):
    papers = FakePapers(tmp_path, generated_records(12, seed=1))
    push(papers)
    papers.replace(generated_records(8, seed=2))
    run_writes, turns = writer._run_writes, iter(range(n_finished))

    def interrupted(transaction, rows):
        run_writes(transaction, rows)
        if next(turns, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "PAPERS_PER_TRANSACTION", 3)
        patch.setattr(writer, "_run_writes", interrupted)
        push(papers)
    assert "kgbuild push" in run_cypher(papers, "RETURN 1", neo4j=True).notes[0]
    push(papers)
    assert_same_graph(bolt, papers.records)
    assert not run_cypher(papers, "RETURN 1", neo4j=True).notes


@pytest.mark.extended
def test_a_transaction_that_fails_in_passing_is_retried(bolt, tmp_path, monkeypatch):
    run_writes, failures = writer._run_writes, [TransientError("a deadlock")]

    def unlucky(transaction, rows):
        run_writes(transaction, rows)
        if failures:
            raise failures.pop()

    monkeypatch.setattr(writer, "_run_writes", unlucky)
    push(FakePapers(tmp_path, RECORDS))
    assert not failures
    assert_same_graph(bolt, RECORDS)


@pytest.mark.extended
def test_a_typed_query_gives_json_or_one_line(bolt, tmp_path):
    papers = FakePapers(tmp_path, [awkward_paper()])
    push(papers)
    query = "MATCH path = (p:KgBuild {title: $title})-[u:USES_SOFTWARE]->(t) RETURN t, u, path"
    [row] = run_cypher(papers, query, {"title": AWKWARD}, neo4j=True)
    assert row["t"] == row["path"]["nodes"][1] == {"id": "awkward", "name": AWKWARD, "catalogued": True}
    assert [row["u"]] == row["path"]["edges"] == [{"version": AWKWARD}]
    with pytest.raises(UsageError, match=r"^the Cypher query failed: [^\n]+\Z"):
        run_cypher(papers, "MATCH (p RETURN p", neo4j=True)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("NEO4J_PASSWORD", SECRET, "refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("NEO4J_DATABASE", "absent", "absent"),
    ],
)
def test_a_wrong_setting_gets_one_line(bolt, tmp_path, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(KgbuildError, match=message) as raised:
        push(FakePapers(tmp_path, RECORDS))
    assert SECRET not in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("bolt://{address}", "cannot reach Neo4j at bolt://127.0.0.1"),
        ("neo4j://{address}", "cannot reach Neo4j at neo4j://127.0.0.1"),
        ("http://{address}", "no Bolt address"),
        ("bolts://{address}", "no Bolt address"),
        ("{address}", "no Bolt address"),
        (f"bolt://neo4j:{SECRET}@{{address}}", "must hold no user or password"),
        ("", "set NEO4J_URI"),
    ],
)
def test_a_dead_server_or_a_wrong_address_gets_one_line(tmp_path, monkeypatch, uri, message):
    with socket.socket() as dead:  # bound, so that the port is this test's own, and not listening
        dead.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", uri.format(address=f"127.0.0.1:{dead.getsockname()[1]}"))
        monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
        with pytest.raises(KgbuildError, match=message) as raised:
            push(FakePapers(tmp_path, RECORDS))
    assert SECRET not in str(raised.value) and "\n" not in str(raised.value)
