"""Commands that answer with rows."""

import sys
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import kgbuild
from kgbuild import Graph, UsageError
from kgbuild.cli.options import DEFAULT_GRAPH, FormatOption, GraphOption, Neo4jOption
from kgbuild.cli.output import print_table

QueryArgument = Annotated[
    str, Argument(metavar="QUERY", help="The query, or - to read it from standard input.")
]


def ask(
    question: Annotated[list[str], Argument(metavar="QUESTION", help='Such as "papers using A100 40GB".')],
    explain: Annotated[bool, Option("--explain", help="Also print the Cypher that it runs.")] = False,
    neo4j: Neo4jOption = False,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """Find papers by hardware, software, platform, year and words, each with the sentence that proves it."""
    print_table(Graph(graph).ask(" ".join(question), explain=explain, neo4j=neo4j), format)


def fits(
    machine: Annotated[list[str], Argument(metavar="MACHINE", help='Such as "1x RTX 4090" or "2x 24GB".')],
    about: Annotated[str | None, Option(metavar="TOPIC", help="Rank by topic. Downloads a model.")] = None,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """List the papers whose reported set-ups fit your machine."""
    print_table(Graph(graph).fits(" ".join(machine), about=about), format)


def audit(
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH", help="Drafts to audit in place of the graph.")
    ] = None,
    by: Annotated[Literal["year", "venue"] | None, Option(help="Sum up, in place of a row a paper.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if anything is missing.")] = False,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """Tell what papers leave unreported: device model, count, memory, time and software versions."""
    from kgbuild.query.audit import is_complete

    if paths:
        drafts = list(kgbuild.extract(paths))
        print_table(kgbuild.audit(drafts, by=by), format)
        failed = any(draft.status != "ok" for draft in drafts) or (strict and not is_complete(drafts))
    else:
        print_table(Graph(graph).audit(by=by), format)
        failed = strict and not is_complete(Graph(graph).records())
    raise Exit(1 if failed else 0)


def query(
    name: Annotated[str | None, Argument(help="A template; with none, they are listed.")] = None,
    parameters: Annotated[
        list[str] | None, Option("--param", "-p", metavar="KEY=VALUE", help="A parameter's value.")
    ] = None,
    sparql: Annotated[bool, Option("--sparql", help="Run the template's SPARQL twin.")] = False,
    neo4j: Neo4jOption = False,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """Run a query template, or list them."""
    if sparql and neo4j:
        raise UsageError("Neo4j answers no SPARQL; give --sparql or --neo4j, not both")
    engine: Literal["cypher", "sparql", "neo4j"] = "sparql" if sparql else "neo4j" if neo4j else "cypher"
    values = _values(parameters or [])
    print_table(Graph(graph).query(name, values, engine=engine) if name else Graph(graph).templates(), format)


def cypher(
    text: QueryArgument,
    neo4j: Neo4jOption = False,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """Run a Cypher query."""
    print_table(Graph(graph).cypher(sys.stdin.read() if text == "-" else text, neo4j=neo4j), format)


def sparql(text: QueryArgument, graph: GraphOption = DEFAULT_GRAPH, format: FormatOption = "table") -> None:
    """Run a SPARQL query."""
    print_table(Graph(graph).sparql(sys.stdin.read() if text == "-" else text), format)


def _values(pairs: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"'{pair}' is no parameter; write -p key=value")
        if values.setdefault(key.strip(), value) != value:
            raise UsageError(f"the parameter {key} has two values; give it once")
    return values
