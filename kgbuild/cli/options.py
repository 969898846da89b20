"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kgbuild import api

DEFAULT_GRAPH = Path(api.DEFAULT_GRAPH)

GraphOption = Annotated[
    Path, Option("--graph", envvar="KGBUILD_GRAPH", metavar="DIR", help="The graph's folder.")
]
RowFormat = Literal["table", "json", "csv"]
FormatOption = Annotated[RowFormat, Option("--format", case_sensitive=False, help="How to print the rows.")]
Neo4jOption = Annotated[bool, Option("--neo4j", help="Ask the Neo4j database that NEO4J_URI names.")]
PathsArgument = Annotated[list[str], Argument(metavar="PATH", help="Papers, and folders of papers.")]
WorkersOption = Annotated[
    int | None, Option(min=1, metavar="N", help="Worker processes.", show_default="one a core, at most 8")
]
DeviceOption = Annotated[str, Option(metavar="NAME", help="auto, or a torch device such as cpu or cuda:1.")]
ExtractorOption = Annotated[
    Path | None, Option(metavar="DIR", help="An extractor from `kgbuild train`, in place of the shipped one.")
]
NoScreenOption = Annotated[bool, Option("--no-screen", help="Give the model every sentence. Far slower.")]
