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
    data: Annotated[
        Path,
        Argument(metavar="FILE", readable=False, help="doccano JSON Lines, CoNLL, PubTator or DyGIE JSON."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The new extractor's folder.")],
    recipe: Annotated[
        Path | None, Option(metavar="FILE", help="Settings, in TOML.", show_default="MiniLM-L6, no teacher")
    ] = None,
    development: Annotated[
        Path | None, Option(metavar="FILE", help="Rows to stop early by.", show_default="a tenth of the data")
    ] = None,
    papers: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Unlabelled papers: for teachers, screen and judge.")
    ] = None,
    labels: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keeps the teachers' labels, so a later run needs no teacher."),
    ] = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Train an extractor. After an interruption, the same command goes on from the last epoch."""
    with progress_bar() as bar:
        task = bar.add_task("Loading", total=None)
        tenths_logged: dict[str, int] = {}

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)
            # Long runs often write to a log, where there is no bar.
            if bar.disable and (tenths := 10 * done // total) > tenths_logged.get(stage, 0):
                tenths_logged[stage] = tenths
                say(f"{stage}: {done:,} of {total:,}")

        kgbuild.train(
            data,
            output,
            recipe=recipe,
            development=development,
            papers=papers or (),
            labels=labels,
            device=device,
            progress=show,
        )
    say(f"The extractor is in {output}, and its scores in {output / 'README.md'}. Use it with --extractor.")
