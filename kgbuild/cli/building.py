"""Commands that make and change a graph."""

import shlex
import sys
import time
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from kgbuild import Graph, IngestProgress, IngestReport
from kgbuild.cli import options
from kgbuild.cli.options import DEFAULT_GRAPH, FormatOption, GraphOption
from kgbuild.cli.output import counted, print_table, progress_bar, say

_NAMES_SHOWN = 5


def ingest(
    paths: options.PathsArgument,
    graph: GraphOption = DEFAULT_GRAPH,
    metadata: Annotated[
        Path | None, Option(metavar="FILE", help="Titles, years and ids from CSV or BibTeX.")
    ] = None,
    refresh: Annotated[bool, Option("--refresh", help="Read again what an older extractor read.")] = False,
    neo4j: Annotated[bool, Option("--neo4j", help="Push to Neo4j when done.")] = False,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = "auto",
    extractor: options.ExtractorOption = None,
    no_screen: options.NoScreenOption = False,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on a running Ray cluster: HOST:PORT, or auto.")
    ] = None,
) -> None:
    """Read papers into the graph. Exits with 1 if some file could not be read; the rest is kept."""
    started = time.monotonic()
    try:
        with redirect_stdout(sys.stderr), progress_bar() as bar:  # Ray warns on standard output
            task = bar.add_task("Looking for papers", total=None)

            def show(now: IngestProgress) -> None:
                description = f"Read {counted(now.papers_done, 'paper')}"
                bar.update(task, description=description, completed=now.files_done, total=now.files_total)

            report = Graph(graph).ingest(
                paths,
                metadata=metadata,
                refresh=refresh,
                workers=workers,
                device=device,
                extractor=extractor,
                screen=not no_screen,
                ray=ray,
                progress=show,
            )
    except KeyboardInterrupt:
        say("Stopped. Finished papers are kept; the same command goes on from here.")
        raise Exit(130) from None
    _summarize(report, graph, time.monotonic() - started)
    if neo4j:
        print_table(Graph(graph).push(), "table")
    raise Exit(1 if report.failures else 0)


def status(
    graph: GraphOption = DEFAULT_GRAPH,
    extractor: options.ExtractorOption = None,
    format: FormatOption = "table",
) -> None:
    """Count the graph's papers, and list the files that failed with their causes."""
    print_table(Graph(graph).status(extractor=extractor), format)


def remove(
    papers: Annotated[
        list[str], Argument(metavar="PAPER", help="Ids of papers, or paths that were ingested.")
    ],
    graph: GraphOption = DEFAULT_GRAPH,
) -> None:
    """Take papers out of the graph. Their files are not touched."""
    n_removed = Graph(graph).remove(papers)
    say(f"Removed {counted(n_removed, 'paper')}.")
    if not n_removed:
        say(
            "A paper stays while the graph has another copy of it; give its id to remove them all.",
            style="dim",
        )


def names(
    name: Annotated[str | None, Argument(help="Any spelling, or a part of one.")] = None,
    uncatalogued: Annotated[bool, Option("--uncatalogued", help="Only names in no catalogue.")] = False,
    graph: GraphOption = DEFAULT_GRAPH,
    format: FormatOption = "table",
) -> None:
    """Show each node's spellings, and why they were joined."""
    print_table(Graph(graph).names(name, uncatalogued=uncatalogued), format)


def relink(
    similar: Annotated[bool, Option("--similar", help="Also join similar names. Downloads a model.")] = False,
    graph: GraphOption = DEFAULT_GRAPH,
) -> None:
    """Apply the graph folder's corrections.csv and catalogues/, without running the model."""
    for note in Graph(graph).relink(similar=similar):
        say(note, style="yellow")
    say("The graph follows its corrections and catalogues.")


def _summarize(report: IngestReport, graph: Path, seconds: float) -> None:
    unchanged = f", skipped {report.unchanged:,} unchanged" if report.unchanged else ""
    say(
        f"Read {counted(report.read, 'paper')} in {seconds:.1f} s{unchanged}. "
        f"{graph} now holds {counted(report.papers, 'paper')}.",
        style="bold",
    )
    for label, found in (("Hardware", report.devices), ("Software", report.software)):
        if found:
            commonest = ", ".join(f"{name} ({count})" for name, count in islice(found.items(), _NAMES_SHOWN))
            rest = f" and {len(found) - _NAMES_SHOWN:,} more" if len(found) > _NAMES_SHOWN else ""
            say(f"  {label}: {commonest}{rest}")
    for note in report.notes:
        say(note, style="yellow")
    if report.failures:
        say(f"Could not read {counted(len(report.failures), 'file')}:", style="red")
        for failure in report.failures:
            say(f"  {failure.source}: {failure.error}")
    if report.papers:
        name = next(iter(report.devices or report.software), None)
        command = ["kgbuild", "ask", f"papers using {name}"] if name else ["kgbuild", "audit"]
        where = [] if graph == DEFAULT_GRAPH else ["--graph", str(graph)]
        say(f"Try next: {shlex.join(command + where)}")
