"""Commands that need no graph."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import kgbuild
from kgbuild.cli import options
from kgbuild.cli.output import progress_bar, say

RowsArgument = Annotated[Path, Argument(metavar="FILE.jsonl", readable=False, help="doccano JSON Lines.")]


def extract(
    paths: options.PathsArgument,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = "auto",
    extractor: options.ExtractorOption = None,
    no_screen: options.NoScreenOption = False,
) -> None:
    """Print one JSON record a line for each paper. Exits with 1 if some file could not be read."""
    from kgbuild.graph.export import record_json

    failed = False
    for record in kgbuild.extract(
        paths, workers=workers, device=device, extractor=extractor, screen=not no_screen
    ):
        print(record_json(record), flush=True)
        if record.error:
            say(f"{record.source}: {record.error}", style="red")
            failed = True
    raise Exit(1 if failed else 0)


def predict(
    rows: RowsArgument, device: options.DeviceOption = "auto", extractor: options.ExtractorOption = None
) -> None:
    """Print doccano rows back, with `label` replaced by the extractor's own spans."""
    for row in kgbuild.predict(rows, device=device, extractor=extractor):
        print(json.dumps(row))


def train(
    data: RowsArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The new extractor's folder.")],
    recipe: Annotated[
        Path | None, Option(metavar="FILE", help="Settings, in TOML.", show_default="the shipped extractor's")
    ] = None,
    papers: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Unlabelled papers, which sharpen the screen.")
    ] = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Train an extractor. After an interruption, the same command goes on from the last epoch."""
    with progress_bar() as bar:
        task = bar.add_task("Training", total=None)
        kgbuild.train(
            data,
            output,
            recipe=recipe,
            papers=papers or (),
            device=device,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    say(f"The extractor is in {output}, and its scores in {output / 'README.md'}. Use it with --extractor.")
