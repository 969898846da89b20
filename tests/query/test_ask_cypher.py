"""Random conditions give the same papers from Cypher as from a plain reading of the records."""

import random

import pytest

from kgbuild.graph.neo4j import push
from kgbuild.link.hardware.devices import Device
from kgbuild.query.ask.answer import ask
from kgbuild.query.ask.conditions import (
    COMPARISONS,
    Amount,
    Bound,
    Hardware,
    Joined,
    Mentioned,
    Not,
    Text,
    Tool,
    Year,
)
from kgbuild.query.ask.graph import AskedGraph
from kgbuild.query.cypher import run_cypher, with_own_label
from tests.fakes import FakePapers
from tests.generated import generated_records
from tests.graph.conftest import bolt, bolt_server  # noqa: F401
from tests.graph.test_dialect import errors_by_query
from tests.query.corpus import CATALOGUE, small_graph
from tests.query.wordings import ANSWERS

DEVICES = [None, *(Device(name=name, kind="gpu") for name in ("NVIDIA A100", "NVIDIA V100"))]
TOOLS = [Tool("Software", "pytorch", ""), Tool("Software", "spacy", ""), Tool("Platform", None, "")]


def random_amount(rng, numbers):
    def bounds():
        return tuple(
            Bound(rng.choice(list(COMPARISONS)), str(rng.choice(numbers)))
            for _ in range(rng.choice([1, 1, 2]))
        )

    return Amount(tuple(bounds() for _ in range(rng.choice([0, 1, 1, 1, 2]))))


def random_condition(rng, depth):
    if depth and rng.random() < 0.8:
        parts = tuple(random_condition(rng, depth - 1) for _ in range(rng.choice([2, 3])))
        return rng.choice([Joined("AND", parts), Joined("OR", parts), Not(parts[0])])
    count, memory = (rng.choice([None, random_amount(rng, numbers)]) for numbers in ([1, 4, 8], [24, 40, 80]))
    hardware = Hardware(device=rng.choice(DEVICES), count=count, memory=memory)
    year, text = Year(random_amount(rng, [2019, 2023])), Text((rng.choice(["PyTorch", "absent"]),))
    return rng.choice([hardware, hardware, rng.choice(TOOLS), Mentioned(TOOLS[0]), year, text])


def allows(amount, value):
    """None if it cannot be told, as in Cypher."""
    if amount is None or not amount.ranges:
        return amount is None or value is None
    if value is None:
        return None
    return any(
        all(COMPARISONS[sign](value, float(limit)) for sign, limit in bounds) for bounds in amount.ranges
    )


def holds(condition, record):
    match condition:
        case Joined(word, parts):
            values, decisive = [holds(part, record) for part in parts], word == "OR"
            return decisive if decisive in values else None if None in values else not decisive
        case Not(part):
            return {True: False, False: True, None: None}[holds(part, record)]
        case Year(year):
            return allows(year, record.year)
        case Text((word,)):
            return word in (record.title or "")
        case Tool(label, tool_id):
            tools = record.software if label == "Software" else record.cloud
            return any(tool.role == "used" and tool_id in (None, tool.id) for tool in tools)
        case Mentioned(tool):
            return any(named.id == tool.id for named in record.software) and not holds(tool, record)
    return any(
        setup.role == "used"
        and (condition.device is None or setup.device == condition.device.name)
        and allows(condition.count, setup.count)
        and allows(condition.memory, setup.nominal_memory_gb)
        for setup in record.setups
    )


def check_random_conditions(papers, n_conditions, *, neo4j):
    graph, sizes = AskedGraph(papers, neo4j=neo4j), set()
    for seed in range(n_conditions):
        condition = random_condition(random.Random(seed), depth=seed % 3)
        expected = [record.id for record in papers.records if holds(condition, record)]
        assert sorted(row["id"] for row in graph.find_papers(condition)) == expected, str(
            graph.statement(condition)
        )
        sizes.add(len(expected))
    assert len(sizes) > 20


def test_the_embedded_engine_agrees_with_the_records(tmp_path):
    check_random_conditions(FakePapers(tmp_path, generated_records(150)), 150, neo4j=False)


@pytest.mark.extended
@pytest.mark.usefixtures("bolt")
def test_bolt_agrees_with_the_records(tmp_path):
    papers = FakePapers(tmp_path, generated_records(150))
    push(papers)
    check_random_conditions(papers, 60, neo4j=True)


@pytest.mark.extended
@pytest.mark.usefixtures("bolt")
def test_every_wording_gives_the_same_table_over_bolt(tmp_path, monkeypatch):
    monkeypatch.setattr("kgbuild.query.ask.answer.load_catalogue", lambda folder: CATALOGUE)
    papers = small_graph(tmp_path)
    push(papers)
    for question in ANSWERS:
        assert ask(papers, question, neo4j=True) == ask(papers, question)


@pytest.mark.extended
def test_neo4js_own_parser_accepts_every_statement(tmp_path, monkeypatch):
    statements = set()

    def record(papers, query, parameters, **options):
        statements.add(with_own_label(query))
        return run_cypher(papers, query, parameters, **options)

    monkeypatch.setattr("kgbuild.query.ask.graph.run_cypher", record)
    monkeypatch.setattr("kgbuild.query.ask.answer.load_catalogue", lambda folder: CATALOGUE)
    papers = small_graph(tmp_path)
    ask(papers, "2 or 4 A100 40GB for training, an Intel Xeon, PyTorch 2 or JAX, since 2021, without TPUs")
    ask(papers, "papers that mention V100, Colab and JAX, on 8 accelerators, with TideKit, about birds")
    assert len(statements) >= 10
    assert errors_by_query(sorted(statements)) == {}
