"""Paper records in the formats that other tools read. Every file format is streamed."""

import codecs
import io
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TextIO

import msgspec

from kgbuild.errors import UsageError
from kgbuild.graph.schema import subgraphs
from kgbuild.graph.spreadsheet import write_csv
from kgbuild.graph.terms import PREFIXES
from kgbuild.records import PaperRecord

if TYPE_CHECKING:
    import networkx
    import rdflib

RDF_FORMATS = ("ttl", "nt", "jsonld")
FORMATS = ("jsonl", "csv", *RDF_FORMATS, "graphml")

# JSON allows these inside a string, but `str.splitlines` and some editors end a line at them.
_UNICODE_LINE_ENDS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def export(records: Iterable[PaperRecord], format: str, out: TextIO, *, base_iri: str | None = None) -> None:
    """Write `records` in one of FORMATS. Open `out` as UTF-8, with `newline=""`."""
    if format not in FORMATS:
        raise UsageError(f"there is no export format {format!r}; choose one of {', '.join(FORMATS)}")
    if format in RDF_FORMATS:
        _write_rdf(records, format, out, base_iri)
    elif base_iri is not None:
        raise UsageError(f"{format} has no IRIs; a base IRI is for {', '.join(RDF_FORMATS)}")
    elif format == "jsonl":
        out.writelines(f"{record_json(record)}\n" for record in records)
    elif format == "csv":
        write_csv(records, out)
    else:
        from kgbuild.graph.graphml import write_graphml

        write_graphml(records, out)


def record_json(record: PaperRecord) -> str:
    """One record as one line of JSON."""
    line = msgspec.json.encode(record).decode()
    for line_end, escaped in _UNICODE_LINE_ENDS.items():
        line = line.replace(line_end, escaped)
    return line


def to_networkx(records: Iterable[PaperRecord]) -> "networkx.DiGraph[str]":
    """The graph with nodes such as "paper/arxiv:2402.00838". A node has a `label`, and an edge a `type`."""
    import networkx

    result: networkx.DiGraph[str] = networkx.DiGraph()
    for graph in subgraphs(records):
        for node in graph.nodes:
            result.add_node(node.key, label=node.label, **_known(node.properties))
        for edge in graph.edges:
            result.add_edge(edge.start.key, edge.end.key, type=edge.type, **_known(edge.properties))
    return result


def to_rdflib(records: Iterable[PaperRecord], *, base_iri: str | None = None) -> "rdflib.Graph":
    """The RDF graph in memory, to join with other graphs or to validate."""
    import rdflib

    turtle = io.StringIO()
    _write_rdf(records, "ttl", turtle, base_iri)
    return rdflib.Graph().parse(data=turtle.getvalue(), format="turtle")


def _known(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value is not None}


def _write_rdf(records: Iterable[PaperRecord], format: str, out: TextIO, base_iri: str | None) -> None:
    from pyoxigraph import RdfFormat, serialize

    from kgbuild.graph.jsonld import write_jsonld
    from kgbuild.graph.rdf import triples

    if format == "jsonld":
        write_jsonld(triples(records, base_iri), out)
    else:
        output: Any = _TextOutput(out)
        serialize(triples(records, base_iri), output, RdfFormat.from_extension(format), prefixes=PREFIXES)


class _TextOutput:
    """A text stream for pyoxigraph, which writes bytes in pieces that may end inside a character."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self.flush = out.flush

    def write(self, piece: bytes) -> int:
        self._out.write(self._decoder.decode(piece))
        return len(piece)
