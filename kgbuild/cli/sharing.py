"""Commands that hand the graph to other people and programs."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from kgbuild import Graph, UsageError
from kgbuild.cli.options import DEFAULT_GRAPH, FormatOption, GraphOption
from kgbuild.cli.output import print_table, progress_bar, say

ExportFormat = Literal["jsonl", "csv", "ttl", "nt", "jsonld", "graphml"]
OutputOption = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", show_default="standard output")
]


def export(
    format: Annotated[
        ExportFormat | None, Option(case_sensitive=False, show_default="the file's suffix, else jsonl")
    ] = None,
    output: OutputOption = None,
    base_iri: Annotated[
        str | None, Option(metavar="IRI", help="Where RDF nodes live, if you publish them.")
    ] = None,
    graph: GraphOption = DEFAULT_GRAPH,
) -> None:
    """Write the whole graph in a format that other tools read."""
    suffix = output.suffix.lower().lstrip(".") if output else ""
    Graph(graph).export(format or suffix or "jsonl", output or sys.stdout, base_iri=base_iri)


def serve(
    port: Annotated[int, Option(metavar="N", help="0 picks a free one.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[list[str] | None, Option(metavar="NAME", help="Another name to answer to.")] = None,
    cors: Annotated[list[str] | None, Option(metavar="ORIGIN", help="A site whose pages may query.")] = None,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For one query.")] = 30,
    size_limit: Annotated[int, Option(metavar="MB", help="For one query's result.")] = 64,
    graph: GraphOption = DEFAULT_GRAPH,
) -> None:
    """Explore the graph in a browser, and serve a read-only SPARQL endpoint at /sparql."""
    with progress_bar() as bar:
        bar.add_task("Preparing the indexes", total=None)

        def announce(url: str) -> None:
            bar.stop()
            say(f"Serving {graph} at {url} (SPARQL at /sparql). Ctrl-C stops it.")

        Graph(graph).serve(
            host=host,
            port=port,
            allowed_hosts=allow_host or (),
            cors_origins=cors or (),
            time_limit=time_limit,
            size_limit_mb=size_limit,
            on_ready=announce,
        )


def report(output: OutputOption = None, graph: GraphOption = DEFAULT_GRAPH) -> None:
    """Write the overview and the audit as one HTML file, to send to a colleague."""
    if not output and sys.stdout.isatty():
        raise UsageError("the report is a web page; name a file for it, as in -o report.html")
    Graph(graph).report(output or sys.stdout)
    if output:
        say(f"Wrote {output}. It opens in any browser, with no server.")


def push(
    replace: Annotated[
        bool, Option("--replace", help="Take the place of another kgbuild graph there.")
    ] = False,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """Copy the graph to Neo4j: set NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and maybe NEO4J_DATABASE."""
    print_table(Graph(graph).push(replace=replace), format)
