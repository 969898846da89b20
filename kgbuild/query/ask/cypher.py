"""A question's conditions as Cypher that both the embedded engine and Neo4j run. Values are parameters."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from kgbuild.query.ask.conditions import (
    ANY_KIND,
    UNKNOWN,
    Amount,
    Condition,
    Hardware,
    Joined,
    Mentioned,
    Not,
    Text,
    Tool,
    Year,
)

_USES = {"Software": "USES_SOFTWARE", "Platform": "USES_PLATFORM"}


class Statement(NamedTuple):
    text: str
    parameters: dict[str, Any]

    def __str__(self) -> str:
        """With the values written in, for a person to read or copy."""
        return re.sub(
            r"\$(\w+)", lambda name: json.dumps(self.parameters[name[1]], ensure_ascii=False), self.text
        )


class Writer:
    """Cypher can neither search the papers' text nor compare versions, so those come as lists of values."""

    def __init__(
        self, paper_ids: Callable[[Text], Collection[str]], versions: Callable[[Tool], Collection[str]]
    ):
        self._paper_ids = paper_ids
        self._versions = versions
        self._parameters: dict[str, Any] = {}

    def papers(self, condition: Condition, *, ids_only: bool = False) -> Statement:
        parts = condition.parts if isinstance(condition, Joined) and condition.word == "AND" else (condition,)
        columns = "p.id AS id" + (
            "" if ids_only else ", p.title AS title, p.year AS year, p.source AS source"
        )
        match [part for part in parts if not isinstance(part, Year | Text)]:
            case [Hardware() | Tool() | Mentioned() as fact]:
                # The engine then starts from the fact's node, where EXISTS would have it try every paper.
                path, tests = self._path(fact)
                tests += [self._test(part) for part in parts if part is not fact]
                columns = f"DISTINCT {columns}"
            case _:
                path, tests = "", list(map(self._test, parts))
        where = "\n  AND ".join(tests)
        return self._statement(f"MATCH (p:Paper){path}", where and f"WHERE {where}", f"RETURN {columns}")

    def facts(self, condition: Hardware | Tool | Mentioned) -> Statement:
        """A row for each sentence of each fact that meets the condition, in any paper."""
        sentence = "p.id AS paper, e.text AS text, e.page AS page, e.rank AS rank"
        match = self._match(condition, "(p:Paper)")
        if isinstance(condition, Hardware):
            return self._statement(
                match,
                "" if _needs_device(condition) else "OPTIONAL MATCH (s)-[:OF_DEVICE]->(h:Hardware)",
                "OPTIONAL MATCH (e:Evidence)-[:SUPPORTS]->(s)",
                f"RETURN {sentence}, h.name AS name, s.kind AS kind, s.count AS count,",
                "  s.count_min AS count_min, s.count_unit AS count_unit, s.memory_gb AS memory_gb",
            )
        thing = condition.thing if isinstance(condition, Mentioned) else condition
        if isinstance(thing, Hardware):
            node, label, node_id = "h", "Hardware", thing.device and thing.device.id
        else:
            node, label, node_id = "t", thing.label, thing.id
        # Closing the cycle on the node itself costs Ladybug the square of the node's papers.
        supported = f":{label} {{id: {self._value(node_id)}}}" if node_id else node
        has_version = isinstance(condition, Tool) and condition.label == "Software"
        return self._statement(
            match,
            f"OPTIONAL MATCH (p)-[:HAS_EVIDENCE]->(e:Evidence)-[:SUPPORTS]->({supported})",
            f"RETURN {sentence}, {node}.name AS name{', u.version AS version' * has_version}",
        )

    def _statement(self, *lines: str) -> Statement:
        parameters, self._parameters = self._parameters, {}
        return Statement("\n".join(filter(None, lines)), parameters)

    def _value(self, value: Any) -> str:
        name = f"v{len(self._parameters) + 1}"
        self._parameters[name] = value
        return f"${name}"

    def _test(self, condition: Condition) -> str:
        match condition:
            case Joined(word, parts):
                return f"({f' {word} '.join(map(self._test, parts))})"
            case Not(part):
                return f"NOT ({self._test(part)})"
            case Year(year):
                return self._amount("p.year", year, int)
            case Text():
                return self._one_of("p.id", self._paper_ids(condition))
            case _:
                return f"EXISTS {{ {self._match(condition, '(p)')} }}"

    def _match(self, condition: Hardware | Tool | Mentioned, paper: str) -> str:
        path, tests = self._path(condition)
        return f"MATCH {paper}{path}" + (f" WHERE {' AND '.join(tests)}" if tests else "")

    def _path(self, condition: Hardware | Tool | Mentioned) -> tuple[str, list[str]]:
        """The way from a paper to the fact, and what must hold along it."""
        match condition:
            case Hardware():
                path = "-[:RAN_ON]->(s:Setup)" + "-[:OF_DEVICE]->(h:Hardware)" * _needs_device(condition)
                tests = self._device_tests(condition, "s") + self._setup_tests(condition)
            case Tool():
                path, tests = (
                    f"-[u:{_USES[condition.label]}]->(t:{condition.label})",
                    self._tool_tests(condition),
                )
            case Mentioned(Hardware() as hardware):
                path, tests = "-[:MENTIONS]->(h:Hardware)", self._device_tests(hardware, "h")
            case Mentioned(Tool() as tool):
                path, tests = f"-[:MENTIONS]->(t:{tool.label})", self._tool_tests(tool)
        return path, tests

    def _device_tests(self, hardware: Hardware, node_with_kind: str) -> list[str]:
        if hardware.device:
            return [f"h.id = {self._value(hardware.device.id)}"]
        tests = []
        if hardware.family:
            tests.append(f"h.name CONTAINS {self._value(hardware.family)}")
        if hardware.vendor:
            tests.append(f"h.vendor = {self._value(hardware.vendor)}")
        if hardware.kinds != ANY_KIND:
            tests.append(self._one_of(f"{node_with_kind}.kind", hardware.kinds))
        return tests

    def _setup_tests(self, hardware: Hardware) -> list[str]:
        tests = []
        if hardware.count:
            tests.append(self._amount("s.count", hardware.count, int))
        if hardware.memory:
            tests.append(self._amount("s.memory_gb", hardware.memory, float))
        if hardware.purpose:
            # A paper that gives no purpose speaks of its experiments as a whole, and most of those train.
            unsaid = " OR s.purpose IS NULL" if hardware.purpose == "training" else ""
            tests.append(f"(s.purpose = {self._value(hardware.purpose)}{unsaid})")
        return tests

    def _tool_tests(self, tool: Tool) -> list[str]:
        tests = [f"t.id = {self._value(tool.id)}"] if tool.id else []
        if tool.version == UNKNOWN:
            tests.append("u.version IS NULL")
        elif tool.version:
            tests.append(self._one_of("u.version", self._versions(tool)))
        return tests

    def _amount(self, field: str, amount: Amount, number: Callable[[str], float]) -> str:
        ranges = [
            " AND ".join(f"{field} {comparison} {self._value(number(limit))}" for comparison, limit in bounds)
            for bounds in amount.ranges
        ]
        if not ranges:
            return f"{field} IS NULL"
        return ranges[0] if len(ranges) == 1 and len(amount.ranges[0]) == 1 else f"({' OR '.join(ranges)})"

    def _one_of(self, field: str, values: Collection[str]) -> str:
        if len(values) <= 1:  # an empty list has no type in Ladybug, and no id or version is ""
            return f"{field} = {self._value(min(values, default=''))}"
        return f"{field} IN {self._value(sorted(values))}"


def _needs_device(hardware: Hardware) -> bool:
    return hardware.is_named or hardware.vendor is not None
