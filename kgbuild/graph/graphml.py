"""The graph as GraphML. It is streamed, where NetworkX's writer would hold the whole graph in memory."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO
from xml.sax.saxutils import escape, quoteattr

from kgbuild.graph.schema import EDGE_TYPES, NODE_PROPERTIES, subgraphs
from kgbuild.records import PaperRecord

_TYPE_NAMES = {str: "string", int: "long", float: "double", bool: "boolean"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(records: Iterable[PaperRecord], out: TextIO) -> None:
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    out.write(_keys("node", {"label": str}, *NODE_PROPERTIES.values()))
    out.write(_keys("edge", {"type": str}, *(edge.properties for edge in EDGE_TYPES.values())))
    out.write('<graph edgedefault="directed">\n')
    for graph in subgraphs(records):
        lines = [
            f"<node id={quoteattr(node.key)}>{_data({'label': node.label} | node.properties)}</node>\n"
            for node in graph.nodes
        ]
        lines += [
            f"<edge source={quoteattr(edge.start.key)} target={quoteattr(edge.end.key)}>"
            f"{_data({'type': edge.type} | edge.properties)}</edge>\n"
            for edge in graph.edges
        ]
        out.write(_NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", "".join(lines)))
    out.write("</graph>\n</graphml>\n")


def _keys(owner: str, *tables: Mapping[str, type]) -> str:
    kinds = {name: kind for table in tables for name, kind in table.items()}
    return "".join(
        f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{_TYPE_NAMES[kind]}"/>\n'
        for name, kind in kinds.items()
    )


def _data(properties: Mapping[str, Any]) -> str:
    return "".join(
        f'<data key="{name}">{_text(value)}</data>' for name, value in properties.items() if value is not None
    )


def _text(value: object) -> str:
    # An XML parser would read a bare carriage return as a line feed.
    return escape(value, {"\r": "&#13;"}) if isinstance(value, str) else str(value).lower()
