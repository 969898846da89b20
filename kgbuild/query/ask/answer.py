"""Answers a question in English with papers, each with the sentence that proves it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from operator import itemgetter

from kgbuild.link.catalogue import CATALOGUE_FOLDER, Catalogue, load_catalogue
from kgbuild.query.ask.conditions import (
    EVERY_PAPER,
    UNKNOWN,
    Condition,
    Hardware,
    Joined,
    Leaf,
    Text,
    Tool,
    Year,
    join,
    leaves,
    rewrite,
)
from kgbuild.query.ask.evidence import Proof, proofs
from kgbuild.query.ask.graph import AskedGraph, Row
from kgbuild.query.ask.hints import near_name
from kgbuild.query.ask.logic import read_question
from kgbuild.records import Papers, Table

COLUMNS = ("id", "title", "year", "matched", "evidence", "page", "source")


def ask(papers: Papers, question: str, *, neo4j: bool = False, explain: bool = False) -> Table:
    """One row a paper. The notes say how the question was read, and what the answer may miss."""
    catalogue = load_catalogue(papers.directory / CATALOGUE_FOLDER)
    graph = AskedGraph(papers, neo4j=neo4j)
    condition = read_question(question, catalogue, graph)
    found = {row["id"]: row for row in graph.find_papers(condition)}

    proof_of = proofs(graph, condition, found)
    rows = tuple(_row(paper, proof_of.get(paper["id"])) for paper in best_first(graph, condition, found))
    notes = [
        "Read as: every paper." if condition == EVERY_PAPER else f"Read as: papers that {condition}.",
        *([f"Cypher:\n{graph.statement(condition)}"] if explain else []),
        *notes_on_unknowns(graph, condition, found),
        *notes_on_words(graph, condition, found, catalogue),
        *graph.notes,
    ]
    return Table(COLUMNS, rows, tuple(notes))


def _row(paper: Row, proof: Proof | None) -> Row:
    matched, evidence, page = proof or Proof()
    return {
        "id": paper["id"],
        "title": paper["title"],
        "year": paper["year"],
        "matched": matched,
        "evidence": evidence,
        "page": page,
        "source": paper["source"],
    }


def best_first(graph: AskedGraph, condition: Condition, found: dict[str, Row]) -> list[Row]:
    """By the relevance of the text if the question has words to search, then the newest."""
    rows = sorted(found.values(), key=itemgetter("id"))
    rows.sort(key=lambda row: -(row["year"] or 0))
    if searches := [graph.search(leaf) for leaf in leaves(condition) if isinstance(leaf, Text)]:
        rows.sort(key=lambda row: -sum(scores.get(row["id"], 0) for scores in searches))
    return rows


def notes_on_unknowns(graph: AskedGraph, condition: Condition, found: Collection[str]) -> Iterator[str]:
    """How many papers might belong in the answer, but do not give the detail that would tell."""
    for leaf in dict.fromkeys(leaves(condition)):
        for doubt, words in _doubts(leaf):
            if more := graph.count_papers(_swapped(condition, leaf, doubt), other_than=found):
                yield f"Not listed: {_papers(more)} that {words[more > 1]}."


def _doubts(leaf: Leaf) -> Iterator[tuple[Condition, tuple[str, str]]]:
    """The leaf with one of its details unknown, and that in words, for one paper and for several."""

    def words(name: str, detail: str) -> tuple[str, str]:
        return f"names {name} and gives no {detail}", f"name {name} and give no {detail}"

    if isinstance(leaf, Hardware):
        name = leaf.noun if leaf.device else f"some {leaf.noun}"
        if leaf.memory and leaf.memory != UNKNOWN:
            yield replace(leaf, memory=UNKNOWN), words(name, "size")
        if leaf.count:
            yield replace(leaf, count=UNKNOWN), words(name, "count")
    elif isinstance(leaf, Tool) and leaf.version:
        yield replace(leaf, version=UNKNOWN), words(leaf.name, "version")
    elif isinstance(leaf, Year):
        yield Year(UNKNOWN), ("has no year", "have no year")


def notes_on_words(
    graph: AskedGraph, condition: Condition, found: Collection[str], catalogue: Catalogue
) -> Iterator[str]:
    for leaf in dict.fromkeys(leaves(condition, negated_too=True)):
        if isinstance(leaf, Text) and not graph.search(leaf):
            for phrase in leaf.phrases:
                if not graph.holds(phrase):
                    name = near_name(phrase, catalogue)
                    yield f'No paper says "{phrase}".' + (f" Did you mean {name}?" if name else "")
        elif isinstance(leaf, Tool) and leaf.id and not catalogue.names.lookup(leaf.name):
            if more := graph.count_papers(_swapped(condition, leaf, Text((leaf.name,))), other_than=found):
                yield f"{leaf.name} is in no catalogue. In double quotes it finds {_papers(more)} more."
        elif isinstance(leaf, Hardware) and not found:
            yield from _note_on_size(leaf)

    # A word that was meant as grammar, and taken for a topic, would shrink the answer unseen.
    if {Text} < {type(leaf) for leaf in leaves(condition)} and isinstance(condition, Joined):
        rest = [part for part in condition.parts if not isinstance(part, Text)]
        if condition.word == "AND" and (more := graph.count_papers(join("AND", rest), other_than=found)):
            yield f"Not listed: {_papers(more)} that would match but for the words searched in the text."


def _note_on_size(hardware: Hardware) -> Iterator[str]:
    sizes = hardware.device.memory_sizes_gb if hardware.device else ()
    if sizes and hardware.memory and hardware.memory.single and float(hardware.memory.single) not in sizes:
        yield f"The catalogue has {hardware.noun} with {' or '.join(f'{size:g}' for size in sizes)} GB."


def _swapped(condition: Condition, old: Leaf, new: Condition) -> Condition:
    return rewrite(condition, lambda leaf: new if leaf == old else leaf)


def _papers(count: int) -> str:
    return f"{count:,} paper{'s' * (count > 1)}"
