"""The web application, and the server that runs it."""

import ipaddress
import socket
from collections.abc import Callable, Collection, Sequence
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.query.indexes import cypher_index, sparql_index
from kgbuild.query.paper_index import paper_index
from kgbuild.query.sparql import Limits
from kgbuild.records import Papers
from kgbuild.web.endpoint import SparqlEndpoint
from kgbuild.web.explorer import Explorer
from kgbuild.web.query_pages import QueryPages
from kgbuild.web.responses import ERROR_PAGES

MAX_REQUEST_BYTES = 1_000_000
QUERY_MEMORY_GB = 4


def serve(
    papers: Papers,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allowed_hosts: Sequence[str] = (),
    cors_origins: Sequence[str] = (),
    time_limit: float = 30.0,
    size_limit_mb: float = 64,
    on_ready: Callable[[str], object] | None = None,
) -> None:
    """Serve the graph until interrupted. `on_ready` gets the server's URL; port 0 picks a free one."""
    if not (time_limit > 0 and size_limit_mb > 0):
        raise UsageError("the time limit and the size limit must be above 0")
    endpoint = SparqlEndpoint(papers, Limits(time_limit, size_limit_mb, QUERY_MEMORY_GB))
    app = create_app(papers, endpoint, allowed_hosts=[host, *allowed_hosts], cors_origins=cors_origins)
    with _listen(host, port) as listener:
        with paper_index(papers):  # all three are built now, so that the first client waits for none
            cypher_index(papers)
            sparql_index(papers)
        if on_ready:
            on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        _Server(app, endpoint).run([listener])


class _Server(uvicorn.Server):
    """Stops running queries when it is told to end, where uvicorn would wait for them."""

    def __init__(self, app: Starlette, endpoint: SparqlEndpoint) -> None:
        super().__init__(
            uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=5)
        )
        self._endpoint = endpoint

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._endpoint.stop_queries()
        await super().shutdown(sockets)


def create_app(
    papers: Papers,
    endpoint: SparqlEndpoint,
    *,
    allowed_hosts: Sequence[str] = (),
    cors_origins: Sequence[str] = (),
) -> Starlette:
    routes = [
        *Explorer(papers).routes,
        *QueryPages(papers, endpoint).routes,
        Route("/sparql", endpoint.respond, methods=["GET", "POST"], max_body_size=MAX_REQUEST_BYTES),
    ]
    middleware = [Middleware(HostCheck, names={"localhost", *map(str.lower, allowed_hosts)})]
    if cors_origins:
        origins = [origin.rstrip("/") for origin in cors_origins]
        middleware.append(Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"]))
    return Starlette(routes=routes, middleware=middleware, exception_handlers=ERROR_PAGES)


class HostCheck:
    """Refuses unknown names in `Host`, through which a web page could reach this server by DNS rebinding.

    An IP address cannot be rebound, so any is allowed.
    """

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = PlainTextResponse("unknown name in Host; start the server with --allow-host NAME\n", 400)
        allowed = self._allows(Headers(scope=scope).get("host", ""))
        await (self._app if allowed else refusal)(scope, receive, send)

    def _allows(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"the port must be from 0 to 65535, not {port}")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise KgbuildError(
            f"cannot listen on {host}: {error.strerror}; try another --port or --host"
        ) from None
