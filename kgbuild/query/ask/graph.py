"""Everything that one question reads from a graph."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from kgbuild.link.hardware.devices import Device
from kgbuild.link.spelling import spelling_key, uncatalogued_id
from kgbuild.query.ask.conditions import COMPARISONS, Amount, Condition, Hardware, Mentioned, Text, Tool
from kgbuild.query.ask.cypher import Statement, Writer
from kgbuild.query.cypher import run_cypher
from kgbuild.records import Papers

Row = dict[str, Any]


class AskedGraph:
    def __init__(self, papers: Papers, *, neo4j: bool) -> None:
        self.papers = papers
        self.notes: dict[str, None] = {}  # the engine's, each once
        self._neo4j = neo4j
        self._searches: dict[Text, Mapping[str, float]] = {}
        self._writer = Writer(self.search, self._versions)

    def statement(self, condition: Condition) -> Statement:
        return self._writer.papers(condition)

    def find_papers(self, condition: Condition) -> tuple[Row, ...]:
        return self._run(*self.statement(condition))

    def count_papers(self, condition: Condition, *, other_than: Collection[str]) -> int:
        return sum(
            row["id"] not in other_than for row in self._run(*self._writer.papers(condition, ids_only=True))
        )

    def find_facts(self, condition: Hardware | Tool | Mentioned) -> tuple[Row, ...]:
        return self._run(*self._writer.facts(condition))

    def search(self, text: Text) -> Mapping[str, float]:
        if text not in self._searches:
            self._searches[text] = self.papers.search(text.phrases)
        return self._searches[text]

    def holds(self, phrase: str) -> bool:
        return bool(self.search(Text((phrase,))))

    def uncatalogued(self, name: str) -> Hardware | Tool | None:
        if device := self._uncatalogued_devices.get(spelling_key(name)):
            return Hardware(device=device, vendor=device.vendor, kinds=frozenset({device.kind}))
        for label in ("Software", "Platform"):
            query = (
                f"MATCH (t:{label}) WHERE t.id = $id AND NOT t.catalogued RETURN t.id AS id, t.name AS name"
            )
            for row in self._run(query, {"id": uncatalogued_id(name)}):
                return Tool(label, row["id"], row["name"])
        return None

    @cached_property
    def _uncatalogued_devices(self) -> dict[str, Device]:
        query = (
            "MATCH (h:Hardware) WHERE NOT h.catalogued "
            "RETURN h.name AS name, h.kind AS kind, h.vendor AS vendor"
        )
        devices = [Device(**row, catalogued=False) for row in self._run(query, {})]
        return {
            spelling_key(device.name.removeprefix(vendor)): device
            for device in devices
            for vendor in (device.vendor or "", "")
        }

    def _versions(self, tool: Tool) -> list[str]:
        """Those of the tool's versions in the graph that the question allows."""
        query = (
            "MATCH (:Paper)-[u:USES_SOFTWARE]->(t:Software) WHERE t.id = $id AND u.version IS NOT NULL "
            "RETURN DISTINCT u.version AS version"
        )
        stated = [row["version"] for row in self._run(query, {"id": tool.id})]
        return [version for version in stated if tool.version and _allows(tool.version, version)]

    def _run(self, query: str, parameters: dict[str, Any]) -> tuple[Row, ...]:
        table = run_cypher(self.papers, query, parameters, neo4j=self._neo4j, own_nodes_only=True)
        self.notes |= dict.fromkeys(table.notes)
        return table.rows


def _allows(amount: Amount, version: str) -> bool:
    """A version is compared to as many places as the question gives: 2.1.3 is 2.1, and 2.10 is not."""

    def places(text: str) -> list[int]:
        return [
            int(part) if part.isdecimal() else ord(part) for part in re.findall(r"\d+|(?<=\d)[ab]$", text)
        ]

    def keeps(comparison: str, limit: list[int]) -> bool:
        return COMPARISONS[comparison]((places(version) + [0] * len(limit))[: len(limit)], limit)

    return bool(places(version)) and any(
        all(keeps(comparison, places(limit)) for comparison, limit in bounds) for bounds in amount.ranges
    )
