"""The graph loaded into the two embedded engines: Ladybug for Cypher, and Oxigraph for SPARQL."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuild.graph.schema import EDGE_TYPES, NODE_PROPERTIES, subgraphs
from kgbuild.records import PaperRecord

if TYPE_CHECKING:
    import ladybug

_LADYBUG_TYPES = {str: "STRING", int: "INT64", float: "DOUBLE", bool: "BOOL"}
_CSV_OPTIONS = "HEADER=false, AUTO_DETECT=false, PARALLEL=false, ESCAPE='\"'"
# Ladybug's defaults are 80% of the machine's memory, and 8 TB of address space for each open database.
_BUFFER_POOL_BYTES = 2 << 30
_MAX_DATABASE_BYTES = 256 << 30
_TRIPLES_IN_MEMORY = 1_000_000


def open_ladybug(folder: Path, *, read_only: bool = True) -> "ladybug.Database":
    import ladybug

    return ladybug.Database(
        folder.absolute() / "graph.lbug",
        read_only=read_only,
        buffer_pool_size=_BUFFER_POOL_BYTES,
        max_db_size=_MAX_DATABASE_BYTES,
    )


def write_ladybug(records: Iterable[PaperRecord], folder: Path) -> None:
    import ladybug

    # COPY takes its path as a glob pattern, so the files stay out of the user's folder, whatever its name.
    with tempfile.TemporaryDirectory(prefix="kgbuild-") as scratch:
        copies = _write_tables(records, Path(scratch))
        with open_ladybug(folder, read_only=False) as database, ladybug.Connection(database) as connection:
            # Outside a transaction, each COPY would end with a checkpoint of its own.
            for statement in ("BEGIN TRANSACTION", *_table_definitions(), *copies, "COMMIT"):
                connection.execute(statement)


def write_oxigraph(records: Iterable[PaperRecord], folder: Path) -> None:
    from pyoxigraph import Store

    from kgbuild.graph.rdf import triples

    store = Store(folder)
    remaining = triples(records)
    # The bulk loader takes as much memory as the machine has, unless it is fed in portions.
    while portion := list(islice(remaining, _TRIPLES_IN_MEMORY)):
        store.bulk_extend(portion)
    store.optimize()
    store.flush()


def _table_definitions() -> Iterator[str]:
    for label, properties in NODE_PROPERTIES.items():
        yield f"CREATE NODE TABLE {label}({', '.join(_columns(properties))}, PRIMARY KEY (id))"
    for name, edge in EDGE_TYPES.items():
        ends = [f"FROM {edge.start} TO {end}" for end in edge.ends]
        yield f"CREATE REL TABLE {name}({', '.join(ends + _columns(edge.properties))})"


def _columns(properties: Mapping[str, type]) -> list[str]:
    return [f"{name} {_LADYBUG_TYPES[kind]}" for name, kind in properties.items()]


def _write_tables(records: Iterable[PaperRecord], scratch: Path) -> list[str]:
    """Write a CSV file for each kind of node and edge, and return the statements that load them."""
    options = {(label, ""): _CSV_OPTIONS for label in NODE_PROPERTIES} | {
        (name, end): f"{_CSV_OPTIONS}, FROM='{edge.start}', TO='{end}'"
        for name, edge in EDGE_TYPES.items()
        for end in edge.ends
    }
    paths = {table: scratch / f"{'-'.join(table)}.csv" for table in options}
    with ExitStack() as files:
        writers = {
            table: csv.writer(files.enter_context(path.open("w", encoding="utf-8", newline="")))
            for table, path in paths.items()
        }
        for graph in subgraphs(records):
            for node in graph.nodes:
                writers[node.label, ""].writerow(node.properties.values())
            for start, edge_type, end, properties in graph.edges:
                writers[edge_type, end.label].writerow([start.id, end.id, *properties.values()])
    return [
        f"COPY {table[0]} FROM {json.dumps(str(path), ensure_ascii=False)} ({options[table]})"
        for table, path in paths.items()
        if path.stat().st_size
    ]
