"""The names in a graph: each node's spellings, how many papers use them, and why they were joined."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kgbuild.link.corpus import Corpus
from kgbuild.link.spelling import spelling_key
from kgbuild.records import PaperRecord, Table

_COLUMNS = ("type", "name", "id", "catalogued", "papers", "spelling", "spelling_papers", "reason")


class _Named(NamedTuple):
    type: str
    name: str
    id: str
    catalogued: bool


def list_names(
    records: Iterable[PaperRecord], corpus: Corpus, name: str | None = None, *, uncatalogued: bool = False
) -> Table:
    """A row for each spelling of each node, the commonest first. `name` is any spelling, or a part of one."""
    papers: Counter[_Named] = Counter()
    spellings: dict[_Named, Counter[str]] = defaultdict(Counter)
    for record in records:
        written: dict[_Named, set[str]] = defaultdict(set)
        for node, forms in _named_in(record):
            written[node].update(forms)
        papers.update(written.keys())
        for node, distinct in written.items():
            spellings[node].update(distinct)
    nodes = [node for node in papers if not (uncatalogued and node.catalogued)]
    if name is not None:
        nodes = _nodes_meant(name, nodes, spellings, corpus)
    rows = tuple(
        _row(node, papers[node], spelling, count, corpus)
        for node in sorted(nodes, key=lambda node: (-papers[node], node))
        for spelling, count in sorted(spellings[node].items(), key=lambda item: (-item[1], item[0]))
    )
    notes = (f"No name in the graph is like '{name}'.",) if name is not None and not rows else ()
    return Table(_COLUMNS, rows, notes)


def _named_in(record: PaperRecord) -> Iterator[tuple[_Named, tuple[str, ...]]]:
    for setup in record.setups:
        if setup.device and setup.device_id:
            node = _Named("hardware", setup.device, setup.device_id, setup.catalogued)
            yield node, setup.surface_forms or (setup.device,)
    for tool in record.software:
        yield _Named("software", tool.name, tool.id, tool.catalogued), tool.surface_forms
    for platform in record.cloud:
        yield _Named("platform", platform.name, platform.id, platform.catalogued), platform.surface_forms


def _nodes_meant(
    name: str, nodes: list[_Named], spellings: dict[_Named, Counter[str]], corpus: Corpus
) -> list[_Named]:
    meant = corpus.nodes.named(name)
    if exact := [node for node in nodes if meant and node.id == meant.id]:
        return exact
    key = spelling_key(name)
    return [
        node for node in nodes if key and any(key in spelling_key(s) for s in (node.name, *spellings[node]))
    ]


def _row(node: _Named, papers: int, spelling: str, count: int, corpus: Corpus) -> dict[str, Any]:
    return dict(zip(_COLUMNS, (*node, papers, spelling, count, corpus.nodes.reason(spelling)), strict=True))
