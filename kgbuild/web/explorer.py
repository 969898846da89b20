"""The pages on papers, and on what they used."""

from functools import partial
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kgbuild.errors import UsageError
from kgbuild.query.audit import audit
from kgbuild.query.census import AUDIT_CHOICES, AUDIT_ITEMS, CATEGORIES, Category
from kgbuild.query.filters import FILTERS
from kgbuild.query.lookup import find_paper
from kgbuild.query.paper_index import PaperIndex, paper_index
from kgbuild.query.search import Search
from kgbuild.query.stack import stack_of
from kgbuild.records import Papers
from kgbuild.web.links import LISTS
from kgbuild.web.method import method_of
from kgbuild.web.responses import Page, html, spreadsheet, wants_csv

_SUGGESTIONS = 100


class Explorer:
    def __init__(self, papers: Papers) -> None:
        self._papers = papers
        self.routes = [
            Route("/", self._overview),
            Route("/papers", self._search),
            Route("/papers/{name:path}", self._paper),
            Route("/method", self._method),
        ]
        for category, path in LISTS.items():
            self.routes.append(Route(f"/{path}", partial(self._things, category)))
            self.routes.append(Route(f"/{path}/{{id:path}}", partial(self._thing, category)))

    def _overview(self, request: Request) -> Response:
        with paper_index(self._papers) as index:
            return html(request, "overview.html", overview=index.overview(), notes=index.generation.notes)

    def _method(self, request: Request) -> Response:
        with paper_index(self._papers) as index:
            return html(request, "method.html", method=method_of(index.overview()))

    def _search(self, request: Request) -> Response:
        question = request.query_params.get("q", "").strip()
        typed = ((name, text.strip()) for name, text in request.query_params.multi_items())
        filters = tuple(dict.fromkeys((name, text) for name, text in typed if name in FILTERS and text))
        with paper_index(self._papers) as index:
            form = {
                "question": question,
                "filters": [(name, _as_shown(index, name, text)) for name, text in filters],
                "suggestions": {name: index.commonest_names(name, _SUGGESTIONS) for name in CATEGORIES},
                "audit_choices": AUDIT_CHOICES,
            }
            try:
                search = Search(self._papers, index, question, filters)
            except UsageError as error:
                return html(request, "papers.html", error, **form)
            if wants_csv(request):
                return spreadsheet(search.table(), "papers")
            page = Page(request, search.ids)
            return html(request, "papers.html", search=search, page=page, hits=search.hits(page.rows), **form)

    def _paper(self, request: Request) -> Response:
        try:
            record = find_paper(self._papers, request.path_params["name"])
        except UsageError as error:
            raise HTTPException(HTTPStatus.NOT_FOUND, str(error)) from None
        checked = audit([record])
        reported = {words: checked.rows[0][item] for item, words in AUDIT_ITEMS.items()}
        return html(
            request, "paper.html", paper=record, stack=stack_of(record), reported=reported, gaps=checked.notes
        )

    def _things(self, category: Category, request: Request) -> Response:
        words = request.query_params.get("name", "")
        with paper_index(self._papers) as index:
            page = Page(request, index.things(category, words))
            profiles = [index.profile(category, thing_id) for thing_id in page.rows]
        return html(request, "things.html", category=category, words=words, page=page, profiles=profiles)

    def _thing(self, category: Category, request: Request) -> Response:
        name = request.path_params["id"]
        with paper_index(self._papers) as index:
            if not (profile := index.profile(category, name) or index.profile_spelled(category, name)):
                raise HTTPException(
                    HTTPStatus.NOT_FOUND, f"no paper in the graph names the {category} {name!r}"
                )
            listed = profile.used if profile.used.papers else profile.mentioned
            search = Search(self._papers, index, "", listed.selection)
            page = Page(request, search.ids)
            values = {"profile": profile, "years": index.overview().years}
            if wants_csv(request):
                return spreadsheet(search.table(), "papers")
            return html(
                request, "thing.html", search=search, page=page, hits=search.hits(page.rows), **values
            )


def _as_shown(index: PaperIndex, name: str, text: str) -> str:
    """A link gives a thing by its id, and the form shows its name."""
    profile = index.profile(name, text)
    return profile.thing.name if profile else text
