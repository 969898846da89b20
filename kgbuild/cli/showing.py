"""One paper's stack, with the words that state each fact marked in its sentence."""

import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Argument

import kgbuild
from kgbuild import Evidence, Graph, PaperRecord
from kgbuild.cli.options import DEFAULT_GRAPH, GraphOption
from kgbuild.cli.output import console, printable

# How far a line is indented, and its pieces, each with its style.
_Line = tuple[int, list[tuple[str, str]]]
_BLANK: _Line = 0, []
_MARKED = "bold black on yellow"


def show(
    paper: Annotated[list[str], Argument(metavar="PAPER", help="Its id, its file, or a part of its title.")],
    graph: GraphOption = DEFAULT_GRAPH,
) -> None:
    """Print what one paper ran on and used, each fact with its sentence."""
    record = Graph(graph).paper(" ".join(paper))
    for indent, parts in _lines(record, can_mark=sys.stdout.isatty()):
        plain = [(printable(text).replace("\n", " "), style) for text, style in parts]
        if plain and sys.stdout.isatty():
            _print_wrapped(indent, plain)
        else:
            print(" " * indent + "".join(text for text, _ in plain))


def _lines(record: PaperRecord, *, can_mark: bool) -> Iterator[_Line]:
    from kgbuild.query.stack import joined, stack_of

    yield 0, [(record.title or "Untitled", "bold")]
    yield 0, [(joined([record.id, record.year, record.venue, record.source]), "dim")]
    for heading, facts in stack_of(record).items():
        if facts:
            yield from (_BLANK, (0, [(heading, "bold cyan")]))
        for fact in facts:
            about = joined(["used" if fact.used else "only mentioned", *fact.details])
            yield 2, [(fact.words, "bold" if fact.used else ""), (f" ({about})", "dim")]
            yield from (_sentence(evidence, can_mark) for evidence in fact.evidence)
    yield from (_BLANK, (0, [("Audit", "bold cyan")]))
    for gap in kgbuild.audit([record]).notes or ["Nothing is missing."]:
        yield 2, [(gap, "")]


def _sentence(evidence: Evidence, can_mark: bool) -> _Line:
    """In a pipe the sentence stays whole, for grep, and its marked words follow it."""
    from kgbuild.query.stack import joined, pieces, whereabouts

    parts = [(text, _MARKED if is_marked else "") for text, is_marked in pieces(evidence)]
    marks = "" if can_mark else ", ".join(text for text, style in parts if style)
    note = joined([whereabouts(evidence), marks and f"marked: {marks}"])
    return 4, [*parts, (note and f" [{note}]", "dim")]


def _print_wrapped(indent: int, parts: list[tuple[str, str]]) -> None:
    from rich.padding import Padding
    from rich.text import Text

    console().print(Padding(Text.assemble(*parts), (0, 0, 0, indent), expand=False))
