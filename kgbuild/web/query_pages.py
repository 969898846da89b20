"""The templates as forms, and SPARQL in a text area. Typed Cypher can read files, so no page takes it."""

from http import HTTPStatus
from typing import Any

from anyio.to_thread import run_sync
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kgbuild.errors import UsageError
from kgbuild.query.census import CATEGORIES
from kgbuild.query.paper_index import paper_index
from kgbuild.query.sparql import Query, Result, SparqlError, columns_and_rows
from kgbuild.query.template_files import read_template, template_paths
from kgbuild.query.templates import list_templates, run_template
from kgbuild.records import Papers, Table
from kgbuild.web.endpoint import SparqlEndpoint
from kgbuild.web.responses import Page, html, spreadsheet, wants_csv

EXAMPLES = {
    "Papers by device": """\
SELECT ?device (COUNT(DISTINCT ?paper) AS ?papers)
WHERE { ?paper kg:ranOn/kg:ofDevice/schema:name ?device }
GROUP BY ?device
ORDER BY DESC(?papers) ?device""",
    "Runs on eight devices or more": """\
SELECT ?id ?title ?device ?count
WHERE {
  ?paper dcterms:identifier ?id ; dcterms:title ?title ; kg:ranOn ?setup .
  ?setup kg:count ?count ; kg:ofDevice/schema:name ?device .
  FILTER (?count >= 8)
}
ORDER BY DESC(?count) ?id""",
    "Papers that report no hardware": """\
SELECT ?id ?title
WHERE {
  ?paper a schema:ScholarlyArticle ; dcterms:identifier ?id ; dcterms:title ?title .
  MINUS { ?paper kg:ranOn ?setup }
}
ORDER BY ?id""",
    "What the graph is made of": """\
SELECT ?class (COUNT(*) AS ?nodes)
WHERE { ?node a ?class }
GROUP BY ?class
ORDER BY DESC(?nodes) ?class""",
}
_PREFIX = "p."  # as `-p` on the command line; it keeps a template's parameters apart from `page` and `format`


class QueryPages:
    def __init__(self, papers: Papers, endpoint: SparqlEndpoint) -> None:
        self._papers = papers
        self._endpoint = endpoint
        self.routes = [
            Route("/templates", self._templates),
            Route("/templates/{name}", self._template),
            Route("/query", self._sparql),
        ]

    def _templates(self, request: Request) -> Response:
        return html(request, "templates.html", templates=list_templates(self._papers))

    def _template(self, request: Request) -> Response:
        name = request.path_params["name"]
        if not (path := template_paths(self._papers.directory).get(name)):
            raise HTTPException(HTTPStatus.NOT_FOUND, f"there is no template {name!r}")
        template = read_template(path)
        given = {p.name: request.query_params.get(_PREFIX + p.name, "").strip() for p in template.parameters}
        with paper_index(self._papers) as index:
            suggestions = {category: index.commonest_names(category, 100) for category in CATEGORIES}
        form = {"query": template, "given": given, "prefix": _PREFIX, "suggestions": suggestions}
        if any(parameter.required and not given[parameter.name] for parameter in template.parameters):
            return html(request, "template.html", table=None, **form)
        try:
            table = run_template(self._papers, name, given)
        except UsageError as error:
            return html(request, "template.html", error, table=None, **form)
        return _rows(request, "template.html", table, **form)

    async def _sparql(self, request: Request) -> Response:
        text = request.query_params.get("query", "")
        form = {"text": text, "examples": EXAMPLES}
        if not text.strip():
            return html(request, "sparql.html", table=None, **form)
        try:
            result, notes = await self._endpoint.answer(request, Query(text))
        except SparqlError as error:
            return html(request, "sparql.html", error, table=None, **form)
        return await run_sync(lambda: _rows(request, "sparql.html", _table(result, notes), **form))


def _rows(request: Request, template: str, table: Table, **form: Any) -> Response:
    if wants_csv(request):
        return spreadsheet(table, "rows")
    return html(request, template, table=table, page=Page(request, table.rows), **form)


def _table(result: Result, notes: tuple[str, ...]) -> Table:
    columns, rows = columns_and_rows(result)
    return Table(columns, tuple(dict(zip(columns, row, strict=True)) for row in rows), notes)
