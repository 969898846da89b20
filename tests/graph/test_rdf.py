"""The RDF exports, read back with rdflib, which shares no code with their writers."""

import re
from importlib.resources import files

import pyshacl
import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, VOID, Literal, URIRef

from kgbuild.graph.export import RDF_FORMATS, to_rdflib
from kgbuild.graph.terms import PREFIXES
from tests.fakes import paper, setup
from tests.generated import generated_records
from tests.graph.samples import AWKWARD, FULL, MANUAL, RECORDS, awkward_paper
from tests.graph.test_export import exported

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

KG = rdflib.Namespace(PREFIXES["kg"])
MENTIONS = URIRef("https://schema.org/mentions")
PAPER = URIRef("urn:kgbuild:paper/arxiv:2401.00001")
SETUP = URIRef("urn:kgbuild:setup/arxiv:2401.00001:s1")


def parsed(records, format="ttl", **options):
    text = exported(records, format, **options)
    return rdflib.Graph().parse(data=text, format=format.replace("jsonld", "json-ld"))


def shipped(name):
    return rdflib.Graph().parse(data=(files("kgbuild.ontology") / name).read_text("utf-8"))


def violations(graph):
    conforms, _, report = pyshacl.validate(graph, shacl_graph=shipped("shapes.ttl"))
    return None if conforms else report


@pytest.mark.parametrize("format", RDF_FORMATS)
@pytest.mark.parametrize("records", [[], [*RECORDS, awkward_paper(), *generated_records(15, seed=1)]])
def test_every_format_has_the_same_triples_and_passes_the_shapes(records, format):
    graph = parsed(records, format)
    assert set(graph) == set(to_rdflib(records))
    assert violations(graph) is None


@pytest.mark.parametrize(
    "triple",
    [
        (SETUP, KG["count"], Literal(3)),
        (SETUP, KG.purpose, Literal("fun")),
        (PAPER, MENTIONS, URIRef("urn:kgbuild:software/pytorch")),
        (PAPER, MENTIONS, URIRef("urn:kgbuild:hardware/nvidia-l40")),
        (PAPER, KG.usesSoftware, SETUP),
        (URIRef("urn:kgbuild:paper/text:second"), KG.ranOn, SETUP),
        (URIRef("urn:kgbuild:paper/text:second"), KG.year, Literal("2024")),
    ],
)
def test_the_shapes_refuse_a_wrong_triple(triple):
    assert violations(to_rdflib(RECORDS).add(triple))


@pytest.mark.parametrize("format", RDF_FORMATS)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(text=st.text(min_size=1))
@example(text=AWKWARD)
@example(text="図🚀" * 5000)
def test_any_title_stays_text(format, text):
    assert list(parsed([awkward_paper(text)], format).objects(None, DCTERMS.title)) == [Literal(text)]


def test_the_ontology_documents_exactly_the_minted_terms_and_the_reused_ones():
    ontology, graph = shipped("kgbuild.ttl"), to_rdflib(RECORDS)
    used = {*graph.predicates(), *graph.objects(None, RDF.type)}
    self_explaining = {RDF.type, RDFS.label, OWL.sameAs, *(term for term in used if term in VOID)}
    documented = {*ontology.subjects(RDFS.comment), *ontology.subjects(SKOS.scopeNote)} - {KG[""]}
    assert documented - self_explaining == used - self_explaining
    for predicate, datatype in ontology.subject_objects(RDFS.range):
        for value in graph.objects(None, predicate):
            if isinstance(value, Literal):
                assert (value.datatype or rdflib.XSD.string) == datatype
            else:
                assert (value, RDF.type, datatype) in graph


def test_a_paper_links_to_its_outside_identifiers():
    assert set(map(str, to_rdflib([FULL]).objects(PAPER, OWL.sameAs))) == {
        "https://doi.org/10.5555/full",
        "https://arxiv.org/abs/2401.00001",
        "https://aclanthology.org/2024.acl-long.1",
    }


@pytest.mark.parametrize("base_iri", ["https://example.org/kg", "https://example.org/kg/"])
def test_a_base_iri_moves_the_nodes_and_not_the_terms(base_iri):
    graph = parsed(RECORDS, base_iri=base_iri)
    assert all(subject.startswith("https://example.org/kg/") for subject in graph.subjects())
    assert (URIRef("https://example.org/kg/paper/arxiv:2401.00001"), KG.year, Literal(2024)) in graph


def test_the_documented_join_by_doi_gives_tasks_with_their_hardware():
    section = MANUAL.read_text("utf-8").partition("## Joining another graph")[2]
    tasks, query = (
        re.search(f"```{language}\n(.*?)```", section, re.S)[1] for language in ("turtle", "sparql")
    )
    records = [
        paper("a", setup("NVIDIA A100", 8), setup("NVIDIA T4", role="mentioned"), doi="10.5555/qa-1"),
        paper("b", setup("NVIDIA A100", 1), setup("NVIDIA V100", 2), doi="10.5555/qa-2"),
        paper("c", setup("Google TPU v3", 8), doi="10.5555/mt-1"),
        paper("d", setup("NVIDIA H100", 8), doi="10.5555/not-in-the-other-graph"),
    ]
    rows = parsed(records).parse(data=tasks, format="turtle").query(query)
    assert [tuple(term.toPython() for term in row) for row in rows] == [
        ("machine translation", "Google TPU v3", 1),
        ("question answering", "NVIDIA A100", 2),
        ("question answering", "NVIDIA V100", 1),
    ]
