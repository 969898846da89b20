"""The protocol is tested in process. tests/web/test_clients.py has a real server."""

import csv
import io

import pytest
from rdflib import RDF, Graph, Literal, Namespace, URIRef
from rdflib.query import Result

from kgbuild.query.sparql import Limits
from kgbuild.web.server import MAX_REQUEST_BYTES
from tests.fakes import FakePapers, paper, setup
from tests.web.pages import client_of

COUNT = "SELECT (COUNT(?p) AS ?n) { ?p a schema:ScholarlyArticle }"
ACCENTED = "SELECT ('Zürich' AS ?n) {}"
CONSTRUCT = "CONSTRUCT { <urn:a> <urn:b> 'Zürich' } {}"
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    return FakePapers(tmp_path_factory.mktemp("graph"), [paper("arxiv:1", setup("NVIDIA A100", 8, 40))])


@pytest.fixture
def client(papers):
    return client_of(papers)


def value(response):
    return response.json()["results"]["bindings"][0]["n"]["value"]


def test_get_and_both_posts(client):
    def post(content_type, body):
        return client.post("/sparql", content=body, headers={"Content-Type": content_type})

    responses = [
        client.get("/sparql", params={"query": ACCENTED}),
        client.post("/sparql", data={"query": ACCENTED}),
        post("application/x-www-form-urlencoded; charset=UTF-8", "query=SELECT+('Z%C3%BCrich'+AS+?n)+{}"),
        post("application/sparql-query", ACCENTED.encode()),
        post('Application/SPARQL-Query; charset="ISO-8859-1"', ACCENTED.encode("latin-1")),
    ]
    assert [value(response) for response in responses] == ["Zürich"] * 5


@pytest.mark.parametrize(
    ("accept", "media_type", "parser"),
    [
        ("*/*", "application/sparql-results+json", "json"),
        ("", "application/sparql-results+json", "json"),
        ("application/json", "application/json", "json"),
        ("text/csv;q=0.5, application/sparql-results+xml;q=0.9", "application/sparql-results+xml", "xml"),
        ("text/html, text/csv;q=0.2, */*;q=0.1", "text/csv", "csv"),
        ("text/*, text/csv;q=0", "text/tab-separated-values", "tsv"),
    ],
)
def test_formats_of_rows(client, accept, media_type, parser):
    response = client.get("/sparql", params={"query": ACCENTED}, headers={"Accept": accept})
    assert response.headers["content-type"] == f"{media_type}; charset=utf-8"
    assert [str(row.n) for row in Result.parse(io.BytesIO(response.content), format=parser)] == ["Zürich"]


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("*/*", "text/turtle"),
        ("application/sparql-results+json, application/ld+json;q=0.1", "application/ld+json"),
        ("application/n-triples", "application/n-triples"),
        ("application/rdf+xml", "application/rdf+xml"),
    ],
)
def test_formats_of_graphs(client, accept, media_type):
    response = client.get("/sparql", params={"query": CONSTRUCT}, headers={"Accept": accept})
    assert response.headers["content-type"] == f"{media_type}; charset=utf-8"
    graph = Graph().parse(data=response.text, format=media_type)
    assert list(graph) == [(URIRef("urn:a"), URIRef("urn:b"), Literal("Zürich"))]


def test_csv_keeps_quotes_and_line_breaks(client):
    query = r"""SELECT ('a "b",\nc' AS ?n) {}"""
    response = client.get("/sparql", params={"query": query}, headers={"Accept": "text/csv"})
    assert list(csv.reader(io.StringIO(response.text))) == [["n"], ['a "b",\nc']]


def posted(content_type, content):
    return {"method": "POST", "content": content, "headers": {"Content-Type": content_type}}


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({"params": {"query": "SELECT ?s {"}}, 400, "error at 1:12"),
        ({"params": {"query": [COUNT, COUNT]}}, 400, "exactly one"),
        ({"params": {"qeury": COUNT}}, 400, "exactly one"),
        ({"params": {"query": COUNT, "default-graph-uri": "no iri"}}, 400, "cannot run"),
        ({"params": {"query": COUNT}, "headers": {"Accept": "image/png"}}, 406, "allow one in Accept"),
        ({"params": {"query": CONSTRUCT}, "headers": {"Accept": "text/csv"}}, 406, "Turtle"),
        ({"params": {"query": COUNT}, "headers": {"Accept": "json"}}, 400, "Accept"),
        ({"params": {"query": COUNT}, "headers": {"Host": "rebound.test"}}, 400, "--allow-host"),
        ({"params": {"query": "DROP ALL"}}, 400, "read-only"),
        ({"method": "POST", "data": {"update": "DROP ALL"}}, 403, "read-only"),
        (posted("application/sparql-update", "DROP ALL"), 403, "read-only"),
        (posted("text/plain", COUNT), 415, "application/sparql-query"),
        (posted("application/sparql-query", b"\xff"), 400, "UTF-8"),
        (posted("application/sparql-query; charset=nope", COUNT), 400, "UTF-8"),
        (posted("application/sparql-query", " " * (MAX_REQUEST_BYTES + 1)), 413, "Too Large"),
        ({"method": "PUT"}, 405, "Not Allowed"),
    ],
)
def test_refusals(client, request_, status, message):
    response = client.request(**{"method": "GET", "url": "/sparql"} | request_)
    assert response.status_code == status
    assert message in response.text
    assert response.headers["content-type"].startswith("text/plain")


def test_the_protocols_dataset_replaces_the_default_graph(client):
    assert value(client.get("/sparql", params={"query": COUNT, "default-graph-uri": "urn:other"})) == "0"
    assert value(client.get("/sparql", params={"query": COUNT, "default-graph-uri": ""})) == "1"


def test_service_description(client):
    graph = Graph().parse(data=client.get("/sparql").text, format="turtle")
    service = graph.value(predicate=RDF.type, object=SD.Service)
    assert graph.value(service, SD.endpoint) == URIRef("http://127.0.0.1:8000/sparql")
    assert graph.value(service, SD.supportedLanguage) == SD.SPARQL11Query


@pytest.mark.parametrize("host", ["localhost:8000", "[::1]:8000", "127.0.0.1", "Papers.test:80"])
def test_allowed_hosts(papers, host):
    response = client_of(papers, allowed_hosts=["papers.test"]).get("/", headers={"Host": host})
    assert response.status_code == 200


def test_cors_is_off_unless_asked(papers):
    def allowed_origin(client, origin):
        return client.get("/sparql", headers={"Origin": origin}).headers.get("access-control-allow-origin")

    asked = client_of(papers, cors_origins=["http://editor.test/"])
    assert allowed_origin(client_of(papers), "http://editor.test") is None
    assert allowed_origin(asked, "http://editor.test") == "http://editor.test"
    assert allowed_origin(asked, "http://other.test") is None
    preflight = {
        "Origin": "http://editor.test",
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    assert asked.options("/sparql", headers=preflight).status_code == 200


def test_a_result_past_the_size_limit_is_refused_whole(papers):
    client = client_of(papers, Limits(result_mb=0.01))
    response = client.get("/sparql", params={"query": "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"})
    assert (response.status_code, response.text) == (
        422,
        "the result is larger than the limit of 0.01 MB; add a LIMIT\n",
    )


def test_a_new_ingest_is_picked_up(tmp_path):
    papers = FakePapers(tmp_path, [paper("arxiv:1")])
    client = client_of(papers)
    assert value(client.get("/sparql", params={"query": COUNT})) == "1"

    papers.replace([paper("arxiv:1"), paper("arxiv:2")])
    papers.being_written = True
    meanwhile = client.get("/sparql", params={"query": COUNT})
    assert value(meanwhile) == "1"
    assert "being written" in meanwhile.headers["kgbuild-note"]

    papers.being_written = False
    assert value(client.get("/sparql", params={"query": COUNT})) == "2"
