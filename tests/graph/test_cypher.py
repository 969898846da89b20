import json
import signal
import threading

import pytest

from kgbuild.errors import UsageError
from kgbuild.query import cypher
from kgbuild.query.cypher import parameter_names, run_cypher, with_own_label
from tests.fakes import FakePapers
from tests.graph.samples import AWKWARD, RECORDS, awkward_paper


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    return FakePapers(tmp_path_factory.mktemp("graph"), [*RECORDS, awkward_paper()])


def test_a_value_is_bound_as_text(papers):
    table = run_cypher(
        papers, "MATCH (p:Paper) WHERE p.title = $title RETURN p.id AS id;", {"title": AWKWARD}
    )
    assert table.rows == ({"id": awkward_paper().id},)


def test_an_empty_answer_keeps_its_columns(papers):
    table = run_cypher(papers, "MATCH (p:Paper {year: 1900}) RETURN p.id, p.title AS title")
    assert (table.columns, table.rows) == (("p.id", "title"), ())


def test_every_value_is_json(papers):
    [row] = run_cypher(
        papers,
        "MATCH path = (p:Paper {year: 2024})-[u:USES_SOFTWARE]->(t:Software) "
        "RETURN t, u, path, sum(p.year) AS total, [date('2024-05-06')] AS days, 0.0 / 0.0 AS undefined",
    )
    assert json.loads(json.dumps(row, allow_nan=False)) == row
    assert row["t"] == {"id": "pytorch", "name": "PyTorch", "kind": "framework", "catalogued": True}
    assert [node["id"] for node in row["path"]["nodes"]] == ["arxiv:2401.00001", "pytorch"]
    assert row["path"]["edges"] == [row["u"]] == [{"version": "2.1"}]
    assert (row["total"], row["days"], row["undefined"]) == (2024, ["2024-05-06"], None)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (p:Paper\nRETURN p", r"Invalid input .*line: 2"),
        ("MATCH (p:Papers) RETURN p", "Table Papers does not exist"),
        ("MATCH (p:Paper) RETURN p.name", "Cannot find property name"),
        ("RETURN 'never closed", "Parser exception"),
        ("RETURN 1 / 0", "Divide by zero"),
        ("RETURN 1 AS a, 2 AS a", "same name"),
        (" // only a comment", "is empty"),
        ("RETURN 1; RETURN 2", "one at a time"),
        ("RETURN $year", r"needs a value for \$year"),
        ("RETURN '\udcff'", "not valid text"),
    ],
    ids=ascii,
)
def test_a_broken_query_gets_one_line(papers, query, message):
    with pytest.raises(UsageError, match=message) as raised:
        run_cypher(papers, query)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "query",
    [
        "INSTALL json",
        "/* first */ force install json",
        "PROFILE INSTALL json",
        "UPDATE json",
        "LOAD EXTENSION json",
        "RETURN 1; INSTALL json",
        "UNWIND [1] AS n LOAD FROM 'a.csv' RETURN *",
        "COPY (MATCH (p:Paper) RETURN p.id) TO 'a.csv'",
        "EXPORT DATABASE 'folder'",
        "ATTACH 'other' AS other (dbtype lbug)",
        "CREATE (:Paper {id: 'new'})",
        "MATCH (p:Paper) SET p.year = 1",
        "MATCH (p:Paper) SET `p`.year = 1",
        "MATCH (p:Paper) DETACH DELETE p",
        "DROP TABLE Paper",
    ],
)
def test_a_query_that_does_more_than_read_never_reaches_the_engine(papers, query, monkeypatch):
    monkeypatch.setattr(cypher, "_read_embedded", lambda *_: pytest.fail("it was run"))
    with pytest.raises(UsageError, match=r"is refused|one at a time"):
        run_cypher(papers, query)


def test_those_words_may_stand_in_strings_comments_and_names(papers):
    query = "// INSTALL; $a\nRETURN 'create; \\' $b' AS `delete`, \"it's SET\" AS merged /* LOAD FROM */"
    assert run_cypher(papers, query).rows == ({"delete": "create; ' $b", "merged": "it's SET"},)
    assert parameter_names(query) == set()


def test_own_labels_are_added_outside_strings_only():
    query = "MATCH (p:Paper)-->( :Setup {id: '(x:Paper)'})-->(q:Paperback) RETURN p"
    expected = "MATCH (p:Paper:KgBuild)-->( :Setup:KgBuild {id: '(x:Paper)'})-->(q:Paperback) RETURN p"
    assert with_own_label(query) == expected


def test_ctrl_c_stops_a_runaway_query(papers):
    run_cypher(papers, "RETURN 1")
    unwinds = " ".join(f"UNWIND range(1, 10000) AS {name}" for name in "abc")
    threading.Timer(0.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run_cypher(papers, f"{unwinds} RETURN sum(a * b % c)")
    assert run_cypher(papers, "RETURN 1 AS one").rows == ({"one": 1},)
