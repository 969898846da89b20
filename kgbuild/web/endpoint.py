"""The query operation of the SPARQL 1.1 Protocol, and the service description."""

import asyncio
import threading
from collections.abc import Sequence
from email.message import Message
from http import HTTPStatus
from urllib.parse import parse_qsl

import anyio
import mimeparse
from pyoxigraph import RdfFormat, parse, serialize
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from kgbuild.errors import KgbuildError
from kgbuild.query.indexes import sparql_index
from kgbuild.query.sparql import Limits, Query, Result, SparqlError, execute
from kgbuild.records import Papers

# In each list the first type wins a tie.
ROWS_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
    "application/json",
    "application/xml",
)
GRAPH_TYPES = (
    "text/turtle",
    "application/ld+json",
    "application/n-triples",
    "application/rdf+xml",
    "application/json",
    "application/xml",
)
QUERIES_AT_ONCE = 8

_NO_GRAPH = ("", "urn:x-rdflib:default")  # what forms and rdflib send when they mean the default graph
_SERVICE_DESCRIPTION = """
    PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
    PREFIX formats: <http://www.w3.org/ns/formats/>

    [] a sd:Service ;
        sd:endpoint <> ;
        sd:supportedLanguage sd:SPARQL11Query ;
        sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML, formats:SPARQL_Results_CSV,
            formats:SPARQL_Results_TSV, formats:Turtle, formats:JSON-LD, formats:N-Triples, formats:RDF_XML ;
        sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] .
"""

Parameters = ImmutableMultiDict[str, str]


class SparqlEndpoint:
    def __init__(self, papers: Papers, limits: Limits) -> None:
        self._papers = papers
        self._limits = limits
        self._slots = anyio.CapacityLimiter(QUERIES_AT_ONCE)
        self._stops: set[threading.Event] = set()  # one for each query that runs or waits

    def stop_queries(self) -> None:
        for stop in self._stops:
            stop.set()

    async def respond(self, request: Request) -> Response:
        try:
            parameters = await _parameters(request)
            if request.method != "POST" and not parameters:
                return _service_description(request)
            result, notes = await self.answer(request, _query(request, parameters))
        except KgbuildError as error:
            status = error.status if isinstance(error, SparqlError) else HTTPStatus.INTERNAL_SERVER_ERROR
            return PlainTextResponse(f"{error}\n", status)
        response = _response(result.body, result.media_type)
        for note in notes:
            response.headers.append("Kgbuild-Note", note.encode("ascii", "replace").decode())
        return response

    async def answer(self, request: Request, query: Query) -> tuple[Result, tuple[str, ...]]:
        """The result and the notes on it. The query runs only for as long as the request's client waits."""

        async def stop_when_client_leaves() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            stop.set()

        stop = threading.Event()
        self._stops.add(stop)
        watcher = asyncio.create_task(stop_when_client_leaves())
        try:
            return await anyio.to_thread.run_sync(self._execute, query, stop, limiter=self._slots)
        finally:
            watcher.cancel()
            self._stops.remove(stop)

    def _execute(self, query: Query, stop: threading.Event) -> tuple[Result, tuple[str, ...]]:
        index = sparql_index(self._papers)  # looked up for each query, which picks up a new ingest
        return execute(index.path, query, self._limits, stop), index.notes


async def _parameters(request: Request) -> Parameters:
    """The protocol's parameters, wherever the request carries them."""
    try:
        pairs = parse_qsl(request.url.query, keep_blank_values=True, errors="strict")
        if request.method == "POST":
            pairs += _posted_parameters(request.headers.get("content-type", ""), await request.body())
    except (UnicodeError, LookupError):
        raise SparqlError(HTTPStatus.BAD_REQUEST, "the request cannot be decoded; send UTF-8") from None
    return Parameters(pairs)


def _posted_parameters(content_type: str, body: bytes) -> list[tuple[str, str]]:
    header = Message()
    header["content-type"] = content_type
    charset = header.get_content_charset("utf-8")
    match header.get_content_type():
        case "application/x-www-form-urlencoded":
            return parse_qsl(body.decode(charset), keep_blank_values=True, encoding=charset, errors="strict")
        case "application/sparql-query":
            return [("query", body.decode(charset))]
        case "application/sparql-update":
            return [("update", "")]
    message = "POST a query as application/sparql-query or application/x-www-form-urlencoded"
    raise SparqlError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)


def _query(request: Request, parameters: Parameters) -> Query:
    if "update" in parameters:
        raise SparqlError(HTTPStatus.FORBIDDEN, "the graph is read-only, and changes by `kgbuild ingest`")
    if len(parameters.getlist("query")) != 1:
        raise SparqlError(HTTPStatus.BAD_REQUEST, "give exactly one parameter named query")
    return Query(
        parameters["query"],
        rows_type=_negotiate(request, ROWS_TYPES),
        graph_type=_negotiate(request, GRAPH_TYPES),
        default_graphs=[iri for iri in parameters.getlist("default-graph-uri") if iri not in _NO_GRAPH],
        named_graphs=[iri for iri in parameters.getlist("named-graph-uri") if iri not in _NO_GRAPH],
    )


def _negotiate(request: Request, offered: Sequence[str]) -> str:
    """The offered type that `Accept` weighs highest, or "" if it allows none."""
    accept = ",".join(request.headers.getlist("accept")).lower() or "*/*"
    try:
        return str(mimeparse.best_match(offered[::-1], accept))
    except mimeparse.MimeTypeParseException:
        raise SparqlError(HTTPStatus.BAD_REQUEST, "Accept must be a list of media types") from None


def _service_description(request: Request) -> Response:
    media_type = _negotiate(request, GRAPH_TYPES)
    if not media_type:
        message = "the service description is RDF; allow text/turtle in Accept, or give a query"
        raise SparqlError(HTTPStatus.NOT_ACCEPTABLE, message)
    triples = parse(_SERVICE_DESCRIPTION, RdfFormat.TURTLE, base_iri=str(request.url))
    return _response(serialize(triples, format=RdfFormat.from_media_type(media_type)), media_type)


def _response(body: bytes | None, media_type: str) -> Response:
    headers = {"Vary": "Accept", "X-Content-Type-Options": "nosniff"}
    return Response(body, headers=headers, media_type=f"{media_type}; charset=utf-8")
