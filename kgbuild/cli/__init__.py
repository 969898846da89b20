"""The `kgbuild` command. It parses, calls the API and prints."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from kgbuild.cli import asking, building, evaluating, model, sharing, showing
from kgbuild.cli.output import say
from kgbuild.errors import KgbuildError, UsageError

app = typer.Typer(
    help="Turn a folder of scientific papers into a knowledge graph of the infrastructure they ran on.\n\n"
    'Start with `kgbuild ingest papers/`, then `kgbuild ask "papers using A100 40GB"`.',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Build a graph": [building.ingest, building.status, building.remove, building.names, building.relink],
    "Ask it": [
        asking.ask,
        showing.show,
        asking.fits,
        asking.audit,
        asking.query,
        asking.cypher,
        asking.sparql,
    ],
    "Share it": [sharing.serve, sharing.report, sharing.export, sharing.push],
    "Use the extractor alone": [model.extract, model.predict, evaluating.evaluate, model.train],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(rich_help_panel=_panel)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from kgbuild.ner.config import SHIPPED_EXTRACTOR, read_config

        print(f"kgbuild {version('kgbuild')}, extractor {read_config(SHIPPED_EXTRACTOR).fingerprint}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version, to cite it.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        app(prog_name="kgbuild")
    except (KgbuildError, OSError) as error:
        say(f"Error: {' '.join(str(error).split())}", style="red")
        sys.exit(2 if isinstance(error, UsageError) else 1)
