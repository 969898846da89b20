import http.server
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from kgbuild.errors import UsageError
from kgbuild.query.indexes import sparql_index
from kgbuild.query.sparql import Limits, Query, SparqlError, execute, run_sparql
from tests.fakes import FakePapers, paper, platform, setup

ODD_TITLE = "=Say \"hi\" \\ <b>'x'</b>\r\n\x01 } SERVICE"
ENDLESS = (
    "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n1 ?o . ?p ?q ?r . ?s ?t ?u }"
)
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    records = [
        paper(
            "arxiv:1", setup("NVIDIA A100", 8, 40), platform("Amazon Web Services"), title="One", year=2023
        ),
        paper("arxiv:2", title=ODD_TITLE, year=2024),
    ]
    return FakePapers(tmp_path_factory.mktemp("graph"), records)


@pytest.fixture
def listener():
    """A server of the test's own, and the requests that it got."""
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.path)
            self.send_error(404)

        do_GET = do_POST

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/", requests
        server.shutdown()


def test_select_gives_json_values(papers):
    table = run_sparql(
        papers,
        """SELECT (COUNT(?p) AS ?papers) (1.5 AS ?half) (true AS ?yes) (<urn:x> AS ?iri) ?unbound
                  ("many"^^xsd:integer AS ?malformed) ("NaN"^^xsd:double AS ?nan)
           { ?p a schema:ScholarlyArticle } GROUP BY ?unbound""",
    )
    assert table.rows == (
        {
            "papers": 2,
            "half": 1.5,
            "yes": True,
            "iri": "urn:x",
            "unbound": None,
            "malformed": "many",
            "nan": "NaN",
        },
    )


def test_ask_and_construct_give_rows(papers):
    assert run_sparql(papers, "ASK { ?p a schema:ScholarlyArticle }").rows == ({"answer": True},)
    triples = run_sparql(papers, "CONSTRUCT { <urn:a> <urn:b> 3 } {}")
    assert triples.rows == ({"subject": "urn:a", "predicate": "urn:b", "object": 3},)


@pytest.mark.parametrize("value", [ODD_TITLE, 3, 2.5, False, None])
def test_a_binding_stays_a_value(papers, value):
    assert run_sparql(papers, "SELECT (param:x() AS ?x) {}", {"x": value}).rows == ({"x": value},)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?s { ?s ?p", "does not parse: error at 1:"),
        ("", "does not parse"),
        ("SELECT ?s { ?s nope:p ?o }", "Prefix not found"),
        ("SELECT ?service { ?service", "does not parse"),
        ("SELECT (param:absent() AS ?x) {}", "absent"),
        ("PREFIX a: <urn:a#>\n# add one\ninsert data { a:a a:b a:c }", "INSERT is refused"),
        ("DROP ALL", "read-only"),
        ("ASK { ?s ?p '\udcff' }", "cannot run"),
    ],
)
def test_a_wrong_query_gets_one_line(papers, query, message):
    with pytest.raises(UsageError, match=message) as error:
        run_sparql(papers, query)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { sErViCe  silent<URL>{ ?s ?p ?o } }",
        "PREFIX : <URL> SELECT * { SERVICE:x { ?s ?p ?o } }",
        "SELECT * { OPTIONAL { ?a ?b trueSERVICE <URL> { ?s ?p ?o } } }",
        "SELECT * { FILTER(true || 1<'>') SERVICE # note\n <URL> { ?s ?p ?o } FILTER('a' = 'a') }",
        "SELECT * { VALUES ?u { <URL> } SERVICE ?u { ?s ?p ?o } }",
        "SELECT * { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        r"SELECT * { SER\u0056ICE <URL> { ?s ?p ?o } }",
    ],
)
def test_service_is_refused(papers, listener, query):
    url, requests = listener
    with pytest.raises(UsageError, match=r"SERVICE is refused|does not parse"):
        run_sparql(papers, query.replace("URL", url))
    assert requests == []


def test_the_word_service_is_allowed_elsewhere(papers):
    query = """PREFIX service: <urn:service:>  # SERVICE <urn:x> { }
        SELECT ?service (service:a AS ?Service)
        { [] ?p ?service FILTER(?service = "Amazon Web Services") } LIMIT 1"""
    assert run_sparql(papers, query).rows == ({"service": "Amazon Web Services", "Service": "urn:service:a"},)


def test_from_reads_no_file_and_no_address(papers, listener, tmp_path):
    url, requests = listener
    private = tmp_path / "private.nt"
    private.write_text('<urn:a> <urn:b> "private" .\n')
    assert not run_sparql(papers, f"SELECT * FROM <{private.as_uri()}> FROM <{url}> {{ ?s ?p ?o }}").rows
    assert requests == []


def test_xml_results_stay_well_formed(papers):
    query = Query("SELECT (param:x() AS ?x) {}", {"x": ODD_TITLE}, rows_type="application/sparql-results+xml")
    body = execute(sparql_index(papers).path, query, Limits(), threading.Event()).body
    assert ElementTree.fromstring(body).findtext(".//{*}literal") == ODD_TITLE.replace("\x01", "\ufffd")


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_a_query_that_needs_too_much_memory_is_stopped(papers):
    doublings = " ".join(f"BIND(CONCAT(?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(28))
    query = Query(f"SELECT (STRLEN(?v28) AS ?n) {{ BIND('ab' AS ?v0) {doublings} }}")
    with pytest.raises(SparqlError, match="too much memory"):
        execute(sparql_index(papers).path, query, Limits(memory_gb=0.3), threading.Event())


def script(tmp_path, query):
    """A user's script, which has no `if __name__` guard."""
    path = tmp_path / "script.py"
    path.write_text(f"""
from pathlib import Path
from kgbuild.query.sparql import run_sparql
from tests.fakes import FakePapers, paper, setup
print("started", flush=True)
papers = FakePapers(Path({str(tmp_path)!r}), [paper("arxiv:1", setup("NVIDIA A100", 8, 40))])
print(run_sparql(papers, {query!r}).rows)
""")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, path], stdout=subprocess.PIPE, text=True, env=environment)


def test_a_plain_script_runs_once(tmp_path):
    assert script(tmp_path, "ASK {}").communicate()[0] == "started\n({'answer': True},)\n"


def wait_for(condition):
    for _ in range(1200):
        if value := condition():
            return value
        time.sleep(0.05)
    raise TimeoutError


def process_status(pid):
    try:
        return Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return ""


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")
def test_the_worker_ends_with_its_parent(tmp_path):
    def busy_worker():
        statuses = {path.name: process_status(path.name) for path in Path("/proc").glob("[0-9]*")}
        children = [pid for pid, status in statuses.items() if f"PPid:\t{parent.pid}\n" in status]
        return next((pid for pid in children if "Threads:\t1\n" not in statuses[pid]), None)

    with script(tmp_path, ENDLESS) as parent:
        try:
            worker = wait_for(busy_worker)
        finally:
            parent.kill()
    assert wait_for(lambda: not process_status(worker) or "zombie" in process_status(worker))
