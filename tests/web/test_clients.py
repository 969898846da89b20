"""Real clients against a real server, which the test starts on 127.0.0.1."""

import http.client
import json
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from select import select
from urllib.parse import urlencode, urlsplit

import pytest
from rdflib import RDF, Graph, URIRef
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.web.endpoint import QUERIES_AT_ONCE
from kgbuild.web.server import serve
from tests.fakes import FakePapers

COUNT = "SELECT (COUNT(?p) AS ?n) { ?p a schema:ScholarlyArticle }"
RUNAWAY = f"SELECT (COUNT(*) AS ?n) {{ {' '.join(f'?s{n} ?p{n} ?o{n} .' for n in range(8))} }}"
SERVER = """
import sys
from functools import partial
from pathlib import Path
from kgbuild.web.server import serve
from tests.fakes import FakePapers, paper, setup
papers = FakePapers(Path(sys.argv[1]), [paper(f"arxiv:{n}", setup("NVIDIA A100", 8, 40)) for n in range(3)])
serve(papers, port=0, time_limit=float(sys.argv[2]), on_ready=partial(print, flush=True))
"""


@contextmanager
def running_server(folder, time_limit):
    command = [sys.executable, "-c", SERVER, folder, str(time_limit)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, cwd=Path(__file__).parents[2], **pipes) as server:
        try:
            yield server, server.stdout.readline().strip() + "/sparql"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with (
        running_server(tmp_path_factory.mktemp("graph"), 4) as (_, url),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("no_proxy", "127.0.0.1")
        yield url


def send(endpoint, query):
    connection = http.client.HTTPConnection(urlsplit(endpoint).netloc, timeout=60)
    connection.request("GET", f"/sparql?{urlencode({'query': query})}")
    return connection


def wrapper(endpoint, query, result_format=XML):
    client = SPARQLWrapper(endpoint, returnFormat=result_format)
    client.setQuery(query)
    return client


def test_it_binds_to_loopback(endpoint):
    assert urlsplit(endpoint).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    ("method", "encoding"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper_methods(endpoint, method, encoding):
    client = wrapper(endpoint, COUNT, JSON)
    client.setMethod(method)
    client.setRequestMethod(encoding)
    assert client.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == "3"


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph is deprecated")
def test_sparqlwrapper_formats_and_errors(endpoint):
    assert (
        wrapper(endpoint, COUNT).queryAndConvert().getElementsByTagName("literal")[0].firstChild.data == "3"
    )
    assert wrapper(endpoint, COUNT, CSV).queryAndConvert() == b"n\r\n3\r\n"
    assert len(wrapper(endpoint, "CONSTRUCT WHERE { ?p a schema:ScholarlyArticle }").queryAndConvert()) == 3
    with pytest.raises(QueryBadFormed, match="does not parse"):
        wrapper(endpoint, "SELECT ?s {").query()


@pytest.mark.parametrize(
    ("method", "identifier"), [("GET", None), ("POST", None), ("POST_FORM", DATASET_DEFAULT_GRAPH_ID)]
)
def test_rdflib_store(endpoint, method, identifier):
    graph = Graph(SPARQLStore(endpoint, method=method), identifier)
    assert len(list(graph.subjects(RDF.type, URIRef("https://schema.org/ScholarlyArticle")))) == 3
    assert [row.n.toPython() for row in graph.query(COUNT)] == [3]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl(endpoint):
    command = ["curl", "-sf", endpoint, "-H", "Accept: text/csv", "--data-urlencode", f"query={COUNT}"]
    assert subprocess.check_output(command, text=True).split() == ["n", "3"]


def test_a_runaway_query_is_stopped_while_another_client_is_served(endpoint):
    runaway = send(endpoint, RUNAWAY)
    assert json.load(send(endpoint, COUNT).getresponse())["results"]["bindings"][0]["n"]["value"] == "3"
    assert select([runaway.sock], [], [], 0)[0] == [], "the runaway query is still running"

    stopped = runaway.getresponse()
    assert stopped.status == 503
    assert b"time limit of 4 s" in stopped.read()
    assert send(endpoint, COUNT).getresponse().status == 200


def test_queries_stop_when_their_clients_leave_and_when_the_server_ends(tmp_path):
    with running_server(tmp_path, time_limit=3600) as (server, url):
        for _ in range(QUERIES_AT_ONCE):
            send(url, RUNAWAY).close()
        waiting = send(url, RUNAWAY)
        assert send(url, COUNT).getresponse().status == 200

        server.terminate()
        assert waiting.getresponse().read() == b"the query was stopped early\n"
        assert server.communicate(timeout=60)[1] == ""


def test_a_taken_port_and_wrong_limits_get_one_line(tmp_path):
    papers = FakePapers(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(KgbuildError, match="another --port"):
        serve(papers, port=taken.getsockname()[1])
    with pytest.raises(UsageError, match="0 to 65535"):
        serve(papers, port=70000)
    with pytest.raises(UsageError, match="above 0"):
        serve(papers, time_limit=0)
