"""Answers one SPARQL query, then ends. pyoxigraph cannot stop a query, but a process can be killed.

It is run as a script, and imports nothing of kgbuild. The request is one line of JSON on standard input.
The reply is one line of JSON (`media_type`, or `status` and `message`), then the result's bytes.
"""

import io
import json
import os
import re
import secrets
import sys
import threading
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from pyoxigraph import Literal, NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Store

PARAMETER_NAMESPACE = "urn:kgbuild:parameter:"

_INSIDE_SERVICE = re.compile("(?<=ser)(?=vice)", re.IGNORECASE)
_SERVICE_CLAUSE = re.compile(r"service\s*+(silent\s*+)?[^\s{]{1,500}\s*+\{", re.IGNORECASE)
_UPDATE = re.compile(
    r"(?:\s|#.*|PREFIX\s*+[\w.-]*+:\s*+<[^<>]*+>|BASE\s*+<[^<>]*+>)*+"
    r"(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)\b",
    re.IGNORECASE,
)
_FORBIDDEN_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        self.reply = {"status": status, "message": message}


class LimitedBuffer(io.BytesIO):
    def __init__(self, megabytes: float | None) -> None:
        self.megabytes = megabytes

    def write(self, chunk: Any) -> int:
        if self.megabytes is not None and self.tell() + len(chunk) > self.megabytes * 1e6:
            message = f"the result is larger than the limit of {self.megabytes:g} MB; add a LIMIT"
            raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, message)
        return super().write(chunk)


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=end_with_parent, daemon=True).start()
    limit_memory(request["limits"]["memory_gb"])
    try:
        reply, body = answer(request)
    except Refusal as refusal:
        reply, body = refusal.reply, b""
    sys.stdout.buffer.writelines([json.dumps(reply).encode(), b"\n", body])


def end_with_parent() -> None:
    """The parent holds standard input open for as long as it lives."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def limit_memory(gigabytes: float | None) -> None:
    if gigabytes is not None and sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (int(gigabytes * 2**30),) * 2)


def answer(request: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
    query = request["query"]
    try:
        store = Store.read_only(request["index"])
        options = query_options(query, request["prefixes"])
        refuse_service(query["text"], options)
        result = store.query(query["text"], **options)
        return serialize(result, query, request["limits"]["result_mb"])
    except SyntaxError as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, syntax_message(query["text"], error)) from None
    except (ValueError, RuntimeError) as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, f"the SPARQL query cannot run: {error}") from None
    except OSError as error:
        message = f"cannot read the SPARQL index ({error}); delete its folder, and it is built again"
        raise Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, message) from None


def query_options(query: dict[str, Any], prefixes: dict[str, str]) -> dict[str, Any]:
    # Parameters are functions because pyoxigraph substitutes only the variables that a query projects.
    functions: dict[NamedNode, Callable[[], Literal | None]] = {
        NamedNode(PARAMETER_NAMESPACE + name): partial(literal, value)
        for name, value in query["bindings"].items()
    }
    options: dict[str, Any] = {
        "prefixes": prefixes | {"param": PARAMETER_NAMESPACE},
        "custom_functions": functions,
    }
    if query["default_graphs"] or query["named_graphs"]:
        options["default_graph"] = [NamedNode(iri) for iri in query["default_graphs"]]
        options["named_graphs"] = [NamedNode(iri) for iri in query["named_graphs"]]
    return options


def literal(value: str | float | None) -> Literal | None:
    return None if value is None else Literal(value)


def refuse_service(text: str, options: dict[str, Any]) -> None:
    """Let the engine's own parser tell the keyword SERVICE from the same letters in a string, IRI or name.

    Letters put into the middle of the word leave those valid, and break only the keyword.
    """
    disguised = _INSIDE_SERVICE.sub(secrets.token_hex(8), text)
    if disguised == text:
        return
    try:
        Store().query(disguised, **options)
    except SyntaxError:
        if _SERVICE_CLAUSE.search(text):
            message = (
                "SERVICE is refused: a query reads this graph alone; export the graph to join it with others"
            )
            raise Refusal(HTTPStatus.BAD_REQUEST, message) from None
        raise


def syntax_message(text: str, error: SyntaxError) -> str:
    if update := _UPDATE.match(text):
        return f"{update[1].upper()} is refused: the graph is read-only, and changes by `kgbuild ingest`"
    # The parser ends its list of expected tokens with several lines of character ranges.
    reason = " ".join(re.split(r", \[['^]", str(error.msg))[0].split())
    return f"the SPARQL query does not parse: {reason}"


def serialize(result: Any, query: dict[str, Any], megabytes: float | None) -> tuple[dict[str, Any], bytes]:
    is_graph = isinstance(result, QueryTriples)
    media_type = query["graph_type" if is_graph else "rows_type"]
    if not media_type:
        formats = "Turtle, JSON-LD, N-Triples or RDF/XML" if is_graph else "JSON, XML, CSV or TSV results"
        raise Refusal(HTTPStatus.NOT_ACCEPTABLE, f"this query gives {formats}; allow one in Accept")
    buffer = LimitedBuffer(megabytes)
    result.serialize(buffer, (RdfFormat if is_graph else QueryResultsFormat).from_media_type(media_type))
    body = buffer.getvalue()
    return {"media_type": media_type}, well_formed_xml(body) if media_type.endswith("xml") else body


def well_formed_xml(body: bytes) -> bytes:
    """XML 1.0 cannot hold most control characters, and its parsers turn a bare CR into LF."""
    return _FORBIDDEN_IN_XML.sub("\ufffd".encode(), body).replace(b"\r", b"&#13;")


if __name__ == "__main__":
    main()
