"""The graph of the 64 real papers in ../shared."""

import pytest

from kgbuild.graph.neo4j import push
from kgbuild.papers import StoredPapers
from tests.graph import plain
from tests.graph.test_rdf import violations

pytestmark = pytest.mark.extended


def test_every_template_gives_the_plain_calculation_in_all_three_engines(real_graph, bolt):
    papers = StoredPapers(real_graph.directory)
    assert push(papers).rows[0]["added"] == 64
    plain.assert_templates_agree(papers, ["cypher", "sparql", "neo4j"])


def test_the_rdf_passes_the_shapes(real_graph):
    assert violations(real_graph.to_rdflib()) is None
