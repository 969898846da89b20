"""What corpus memory changes in a graph, and its commonest software nodes.

python -m benchmarks.names GRAPH [--without-catalogue]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kgbuild.link.catalogue import load_catalogue
from kgbuild.link.corpus import Corpus, LinkedPaper, link_corpus
from kgbuild.link.paper import link_paper
from kgbuild.link.software.lexicon import Lexicon
from kgbuild.records import Software
from kgbuild.store.reader import read_store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--without-catalogue", action="store_true", help="treat every tool as unknown")
    arguments = parser.parse_args()
    catalogue = load_catalogue()
    if arguments.without_catalogue:
        catalogue = replace(catalogue, software=Lexicon([]))
    with read_store(arguments.graph) as store:
        papers = [link_paper(*store.reading(paper.digest), catalogue) for paper in store.papers("")]
    corpus = link_corpus(papers, catalogue, corrections=())
    print(f"{len(papers)} papers")
    print_inconsistent_names(papers, corpus)
    print_changed_facts(papers, corpus)

    tools = [tool for paper in papers for tool in corpus.facts((), paper).software]
    commonest = Counter(tool.name for tool in tools).most_common(200)
    print("The commonest nodes:", ", ".join(sorted((name for name, _ in commonest), key=str.casefold)))


def print_inconsistent_names(papers: Sequence[LinkedPaper], corpus: Corpus) -> None:
    """A name is inconsistent if papers give it different types; "none" is one of them."""
    alone, settled = defaultdict(set), defaultdict(set)
    for sighting in (sighting for paper in papers for sighting in paper.sightings):
        if sighting.vote and not sighting.entry:
            alone[sighting.key].add(sighting.vote.type)
            settled[sighting.key].add(corpus.tallies[sighting.key].settled_type(sighting))
    before, after = (sum(len(types) > 1 for types in by_key.values()) for by_key in (alone, settled))
    print(f"Uncatalogued names with inconsistent types: {before} alone, {after} with corpus memory")


def print_changed_facts(papers: Sequence[LinkedPaper], corpus: Corpus) -> None:
    for paper in papers:
        alone = {tool.id: tool for tool in paper.facts.software}
        settled = {tool.id: tool for tool in corpus.facts((), paper).software}
        for id_ in sorted(settled.keys() - alone.keys()):
            print("rescued:", in_context(settled[id_]))
        for id_ in sorted(alone.keys() - settled.keys()):
            print("dropped:", in_context(alone[id_]))


def in_context(tool: Software) -> str:
    evidence = tool.evidence[0]
    start, end = evidence.marks[0]
    return f"{tool.name} {tool.version or ''} | {evidence.text[max(0, start - 80) : end + 60]}"


if __name__ == "__main__":
    main()
