from kgbuild.graph.export import to_networkx
from kgbuild.graph.schema import EDGE_TYPES, NODE_PROPERTIES, subgraphs
from tests.fakes import paper, sentence, setup
from tests.generated import generated_records
from tests.graph.samples import FULL, RECORDS


def links(graph, node):
    return {(edge["type"], end) for _, end, edge in graph.out_edges(node, data=True)}


def test_use_and_mention_are_different_edges():
    facts = {
        link for link in links(to_networkx([FULL]), "paper/arxiv:2401.00001") if link[0] != "HAS_EVIDENCE"
    }
    assert facts == {
        ("RAN_ON", "setup/arxiv:2401.00001:s1"),
        ("RAN_ON", "setup/arxiv:2401.00001:s2"),
        ("USES_SOFTWARE", "software/pytorch"),
        ("USES_PLATFORM", "platform/google-colab"),
        ("MENTIONS", "hardware/nvidia-v100"),
        ("MENTIONS", "software/jax"),
        ("MENTIONS", "platform/kaggle"),
    }


def test_a_setup_has_its_nominal_memory_and_an_unnamed_one_has_no_device():
    graph = to_networkx([FULL])
    assert graph.nodes["setup/arxiv:2401.00001:s1"]["memory_gb"] == 48
    assert links(graph, "setup/arxiv:2401.00001:s1") == {("OF_DEVICE", "hardware/nvidia-l40")}
    assert links(graph, "setup/arxiv:2401.00001:s2") == set()


def test_a_device_that_a_paper_uses_is_not_also_mentioned():
    theirs = setup("NVIDIA A100", 512, role="mentioned", evidence=sentence("Others had 512."))
    graph = to_networkx([paper("p", theirs, setup("NVIDIA A100", 1))])
    assert "MENTIONS" not in {edge_type for edge_type, _ in links(graph, "paper/p")}
    assert "Others had 512." not in dict(graph.nodes(data="text")).values()


def test_a_device_mentioned_twice_has_one_edge_and_ranked_sentences():
    record = paper("p", setup("NVIDIA V100", 8, role="mentioned"), setup("NVIDIA V100", 16, role="mentioned"))
    [graph] = subgraphs([record])
    assert [edge.type for edge in graph.edges].count("MENTIONS") == 1
    assert [node.properties["rank"] for node in graph.nodes if node.label == "Evidence"] == [1, 2]


def test_papers_share_a_tool_and_keep_their_own_sentences():
    graph = to_networkx(RECORDS)
    sentences = {
        (owner, graph.nodes[node]["text"])
        for node in graph.predecessors("software/pytorch")
        for owner in graph.predecessors(node)
    }
    assert sentences == {
        ("paper/arxiv:2401.00001", "Our code uses PyTorch."),
        ("paper/text:second", "PyTorch, once more."),
    }


def test_an_unreadable_file_is_no_paper():
    assert [graph.paper.id for graph in subgraphs(RECORDS)] == [FULL.id, "text:second", "text:without-facts"]


def test_each_node_comes_once_before_its_edges_and_as_the_schema_says():
    seen = set()
    for graph in subgraphs([*generated_records(100), FULL]):
        for node in graph.nodes:
            assert node.key not in seen
            seen.add(node.key)
            kinds = NODE_PROPERTIES[node.label]
            assert list(node.properties) == list(kinds)
            assert all(value is None or type(value) is kinds[name] for name, value in node.properties.items())
        for start, edge_type, end, properties in graph.edges:
            assert {start.key, end.key} <= seen
            assert start.label == EDGE_TYPES[edge_type].start and end.label in EDGE_TYPES[edge_type].ends
            assert list(properties) == list(EDGE_TYPES[edge_type].properties)
