"""The node that a typed name stands for: `a100`, `sklearn`, `colab`, or a paper's file name."""

from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from kgbuild.errors import UsageError
from kgbuild.link.catalogue import CATALOGUE_FOLDER, Catalogue, load_catalogue
from kgbuild.link.spelling import spelling_key
from kgbuild.query.cypher import run_cypher
from kgbuild.query.lookup import find_paper
from kgbuild.records import Papers

_LABELS = {"device": "Hardware", "software": "Software", "platform": "Platform"}
_DEVICE_NOUNS = ("", "gpu", "gpus", "cpu", "cpus", "card", "cards")


class Named(NamedTuple):
    id: str
    name: str


class Names:
    def __init__(self, papers: Papers, *, neo4j: bool) -> None:
        self._papers = papers
        self._neo4j = neo4j

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue(self._papers.directory / CATALOGUE_FOLDER)

    def find(self, kind: str, text: str) -> Named:
        """`kind` is device, software, platform or paper."""
        if kind == "paper":
            return self._paper(text)
        return self._catalogued(kind, text) or self._in_graph(kind, text)

    def _catalogued(self, kind: str, text: str) -> Named | None:
        if kind == "device":
            for match in self._catalogue.hardware.narrowed_to(text).find(text):
                start, end = match.span
                if spelling_key(text[:start] + text[end:]) in _DEVICE_NOUNS:
                    return Named(match.device.id, match.device.name)
            return None
        entry = (self._catalogue.software if kind == "software" else self._catalogue.platforms).lookup(text)
        return Named(entry.id, entry.name) if entry else None

    def _in_graph(self, kind: str, text: str) -> Named:
        nodes = self._select(f"MATCH (n:{_LABELS[kind]}) RETURN n.id AS id, n.name AS name ORDER BY id")
        by_key = {spelling_key(spelling): node for node in nodes for spelling in node}
        if kind == "device":  # people leave out the vendor
            by_key = {spelling_key(node.name.partition(" ")[2]): node for node in nodes} | by_key
        key = spelling_key(text)
        if key and key in by_key:
            return by_key[key]
        if kind == "device" and (inside := self._catalogue.hardware.narrowed_to(text).find(text)):
            model = inside[0].device.name
            raise UsageError(
                f"{text!r} is more than a device's name; give the model alone, such as {model!r}"
            )
        near = get_close_matches(key, by_key, n=1, cutoff=0.7)
        advice = (
            f"did you mean {by_key[near[0]].name!r}?" if near else "`kgbuild names` lists the graph's names"
        )
        raise UsageError(f"neither the catalogue nor the graph has the {kind} {text!r}; {advice}")

    def _paper(self, text: str) -> Named:
        query = "MATCH (p:Paper {id: $id}) RETURN p.id AS id, p.id AS name"
        if found := self._select(query, id=text):
            return found[0]
        paper_id = find_paper(self._papers, text).id
        return Named(paper_id, paper_id)

    def _select(self, query: str, **parameters: str) -> list[Named]:
        rows = run_cypher(self._papers, query, parameters, neo4j=self._neo4j, own_nodes_only=True)
        return [Named(**row) for row in rows]
