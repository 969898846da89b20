"""What the explorer's routes answer with: a page, a part of a long list, a spreadsheet or an error."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from math import ceil
from typing import Any, Generic, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.query.rows import write_rows
from kgbuild.query.sparql import SparqlError
from kgbuild.records import Table
from kgbuild.web.links import with_query
from kgbuild.web.rendering import policy, render

T = TypeVar("T")

PAGE_SIZE = 25
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}


@dataclass(frozen=True)
class Page(Generic[T]):
    """The part of a list that a request's `page` asks for. Past the end, it is the last."""

    request: Request
    whole: Sequence[T]

    @property
    def n_pages(self) -> int:
        return max(1, ceil(len(self.whole) / PAGE_SIZE))

    @property
    def number(self) -> int:
        asked = self.request.query_params.get("page", "")
        return min(max(1, int(asked)), self.n_pages) if asked.isdecimal() and len(asked) < 10 else 1

    @property
    def rows(self) -> Sequence[T]:
        return self.whole[(self.number - 1) * PAGE_SIZE : self.number * PAGE_SIZE]

    def url(self, name: str, value: object) -> str:
        """This view's address, from its first page and with one more parameter."""
        kept = [pair for pair in self.request.query_params.multi_items() if pair[0] != "page"]
        return with_query("", [*kept, (name, value)])


def html(request: Request, template: str, error: Exception | None = None, /, **values: Any) -> Response:
    """A page. With an `error`, it shows the message and has the error's status."""
    message = error.detail if isinstance(error, HTTPException) else str(error or "")
    section = request.scope["path"].split("/")[1]
    headers = _HEADERS | {"Content-Security-Policy": f"{policy()}; frame-ancestors 'none'"}
    text = render(template, section=section, error=message[:1].upper() + message[1:], **values)
    return HTMLResponse(text.encode(errors="replace"), _status(error), headers)


def wants_csv(request: Request) -> bool:
    return request.query_params.get("format") == "csv"


def spreadsheet(table: Table, name: str) -> Response:
    write_rows(table, out := io.StringIO())
    headers = _HEADERS | {"Content-Disposition": f'attachment; filename="kgbuild-{name}.csv"'}
    return Response(out.getvalue(), headers=headers, media_type="text/csv")


def _status(error: Exception | None) -> int:
    match error:
        case None:
            return HTTPStatus.OK
        case HTTPException(status_code=status) | SparqlError(status=status):
            return status
        case UsageError():
            return HTTPStatus.BAD_REQUEST
    return HTTPStatus.INTERNAL_SERVER_ERROR


def _error_page(request: Request, error: Exception) -> Response:
    return html(request, "error.html", error, status=HTTPStatus(_status(error)))


ERROR_PAGES: Mapping[Any, Callable[[Request, Exception], Response]] = {
    HTTPStatus.NOT_FOUND.value: _error_page,
    KgbuildError: _error_page,
}
