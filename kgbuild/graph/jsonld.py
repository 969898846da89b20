"""Triples as compact JSON-LD, one node a line. Oxigraph's writer has no context, and gives one long line."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import Any, TextIO

from pyoxigraph import Literal, Quad

from kgbuild.graph.terms import PREFIXES


def write_jsonld(triples: Iterable[Quad], out: TextIO) -> None:
    out.write(f'{{"@context": {json.dumps(PREFIXES)},\n"@graph": [')
    separator = "\n"
    for subject, about in groupby(triples, key=lambda triple: triple.subject):
        out.write(separator + json.dumps({"@id": _iri(subject)} | _properties(about), ensure_ascii=False))
        separator = ",\n"
    out.write("\n]}\n")


def _properties(triples: Iterable[Quad]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {}
    for triple in triples:
        name = _prefixed(triple.predicate.value)
        if name == "rdf:type":
            values.setdefault("@type", []).append(_prefixed(_iri(triple.object)))
        else:
            values.setdefault(name, []).append(_value(triple.object))
    return {name: found[0] if len(found) == 1 else found for name, found in values.items()}


def _value(term: object) -> Any:
    if not isinstance(term, Literal):
        return {"@id": _iri(term)}
    match _prefixed(term.datatype.value):
        case "xsd:string":
            return term.value
        case "xsd:integer" | "xsd:boolean":
            return json.loads(term.value)
        case datatype:  # a bare 40.0 would be read as an integer
            return {"@value": term.value, "@type": datatype}


def _iri(named_node: Any) -> str:
    return str(named_node.value)


@cache
def _prefixed(iri: str) -> str:
    prefix = next(prefix for prefix, namespace in PREFIXES.items() if iri.startswith(namespace))
    return f"{prefix}:{iri.removeprefix(PREFIXES[prefix])}"
