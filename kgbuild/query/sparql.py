"""Runs read-only SPARQL on a graph's index, each query in a process of its own."""

import json
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from math import inf, isfinite
from pathlib import Path
from typing import Any, NamedTuple

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    RdfFormat,
    parse,
    parse_query_results,
)

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.graph.terms import PREFIXES
from kgbuild.query.indexes import sparql_index
from kgbuild.records import Papers, Table

_WORKER = Path(__file__).with_name("sparql_worker.py")
_XSD = "http://www.w3.org/2001/XMLSchema#"


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    bindings: dict[str, str | float | None] = field(default_factory=dict)
    rows_type: str = QueryResultsFormat.JSON.media_type  # for SELECT and ASK; "" refuses them
    graph_type: str = RdfFormat.N_TRIPLES.media_type  # for CONSTRUCT and DESCRIBE; "" refuses them
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()


class Limits(NamedTuple):
    seconds: float | None = None
    result_mb: float | None = None
    memory_gb: float | None = None


class Result(NamedTuple):
    media_type: str
    body: bytes


class SparqlError(KgbuildError):
    """A query was refused or stopped. `status` is how the SPARQL Protocol reports that."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def run_sparql(papers: Papers, query: str, bindings: Mapping[str, str | float | None] | None = None) -> Table:
    """The rows of a SELECT, the `answer` of an ASK, or the triples of a CONSTRUCT or DESCRIBE.

    The query reads the binding `year` as `param:year()`, which is unbound for None.
    """
    index = sparql_index(papers)
    try:
        result = execute(index.path, Query(query, dict(bindings or {})), Limits(), threading.Event())
    except SparqlError as error:
        if error.status == HTTPStatus.BAD_REQUEST:
            raise UsageError(str(error)) from None
        raise
    columns, rows = columns_and_rows(result)
    return Table(columns, tuple(dict(zip(columns, row, strict=True)) for row in rows), index.notes)


def execute(index: Path, query: Query, limits: Limits, stop: threading.Event) -> Result:
    """Another thread may set `stop` to end the query early."""
    request = {"index": str(index), "query": asdict(query), "limits": limits._asdict(), "prefixes": PREFIXES}
    header, _, body = _run_worker(json.dumps(request).encode() + b"\n", limits.seconds, stop).partition(b"\n")
    reply = json.loads(header)
    if "status" in reply:
        raise SparqlError(reply["status"], reply["message"])
    return Result(reply["media_type"], body)


def _run_worker(request: bytes, seconds: float | None, stop: threading.Event) -> bytes:
    # A plain script, unlike multiprocessing, never imports the caller's main module again.
    command, pipe = [sys.executable, "-P", str(_WORKER)], subprocess.PIPE
    why_killed = []
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as worker:
        assert worker.stdin and worker.stdout

        def kill_when_due() -> None:
            was_asked = stop.wait(min(seconds or inf, threading.TIMEOUT_MAX))
            why_killed.append("early" if was_asked else f"at the time limit of {seconds:g} s; narrow it")
            worker.kill()

        threading.Thread(target=kill_when_due, daemon=True).start()
        try:
            with suppress(BrokenPipeError):  # the exit code tells why
                worker.stdin.write(request)
            reply = worker.stdout.read()
            if worker.wait() == 0:
                return reply
            if why_killed:
                raise SparqlError(HTTPStatus.SERVICE_UNAVAILABLE, f"the query was stopped {why_killed[0]}")
        finally:
            stop.set()

    message = (
        f"the SPARQL engine ended with code {worker.returncode}, "
        "as it does when a query needs too much memory or nests too deeply; simplify the query"
    )
    raise SparqlError(HTTPStatus.INTERNAL_SERVER_ERROR, message)


def columns_and_rows(result: Result) -> tuple[tuple[str, ...], list[list[Any]]]:
    if result.media_type == RdfFormat.N_TRIPLES.media_type:
        quads = parse(result.body, RdfFormat.N_TRIPLES)
        return ("subject", "predicate", "object"), [list(map(_json_value, quad.triple)) for quad in quads]
    solutions = parse_query_results(result.body, QueryResultsFormat.JSON)
    if isinstance(solutions, QueryBoolean):
        return ("answer",), [[bool(solutions)]]
    columns = tuple(variable.value for variable in solutions.variables)
    return columns, [list(map(_json_value, solution)) for solution in solutions]


def _json_value(term: object) -> str | float | None:
    if term is None:
        return None
    if isinstance(term, NamedNode):
        return term.value
    if not isinstance(term, Literal):
        return str(term)
    with suppress(ValueError):  # a query can make a literal that is not of its type
        match term.datatype.value.removeprefix(_XSD):
            case "boolean":
                return term.value in ("true", "1")
            case "integer":
                return int(term.value)
            case "decimal" | "double" | "float" if isfinite(float(term.value)):
                return float(term.value)
    return term.value
