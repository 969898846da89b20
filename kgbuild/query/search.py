"""`ask` with filters, a page at a time: a search finds ids, and only the papers shown get their sentences."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kgbuild.link.catalogue import CATALOGUE_FOLDER, load_catalogue
from kgbuild.query.ask.answer import COLUMNS, best_first, notes_on_unknowns, notes_on_words
from kgbuild.query.ask.conditions import EVERY_PAPER, Condition, Joined, Text, leaves
from kgbuild.query.ask.evidence import Proof, proofs
from kgbuild.query.ask.graph import AskedGraph
from kgbuild.query.ask.logic import read_question
from kgbuild.query.census import AUDIT_CHOICES, Selection
from kgbuild.query.filters import narrowed
from kgbuild.query.paper_index import PaperIndex
from kgbuild.query.stack import Fact, stack_of, used_by
from kgbuild.records import Evidence, PaperRecord, Papers, Table


class Hit(NamedTuple):
    record: PaperRecord
    matched: str | None
    evidence: Evidence | None
    used: list[Fact]


class Search:
    """`ids` are the papers found, the best first. `reading` follows "papers that", and is empty for all."""

    def __init__(self, papers: Papers, index: PaperIndex, question: str, filters: Selection) -> None:
        self._index = index
        self._graph = graph = AskedGraph(papers, neo4j=False)
        catalogue = load_catalogue(papers.directory / CATALOGUE_FOLDER)
        asked = read_question(question, catalogue, graph) if question else EVERY_PAPER
        self._condition = condition = narrowed(asked, filters, papers, index)
        marks = [text for name, text in filters if name == "audit"]
        self.reading = _in_words(condition, marks)
        notes: list[str] = []
        if condition == EVERY_PAPER:
            self.ids = index.newest_first(marks)
        else:
            found = {row["id"]: row for row in graph.find_papers(condition)}
            self.ids = [row["id"] for row in best_first(graph, condition, found)]
            if marks:  # the notes would count papers that fail the audit's filter too
                self.ids = list(filter(set(index.newest_first(marks)).__contains__, self.ids))
            else:
                notes += notes_on_unknowns(graph, condition, found)
                notes += notes_on_words(graph, condition, found, catalogue)
        self.notes = tuple(dict.fromkeys([*notes, *graph.notes, *index.generation.notes]))

    def hits(self, ids: Sequence[str]) -> list[Hit]:
        proof_of = proofs(self._graph, self._condition, set(ids))
        phrases = [
            phrase for leaf in leaves(self._condition) if isinstance(leaf, Text) for phrase in leaf.phrases
        ]
        return [
            _hit(record, proof_of.get(record.id, Proof()), phrases) for record in self._index.records(ids)
        ]

    def table(self) -> Table:
        """Every paper found, as `ask` gives them."""
        proof_of = proofs(self._graph, self._condition, set(self.ids))
        rows = (
            (paper_id, title, year, *proof_of.get(paper_id, Proof()), source)
            for paper_id, title, year, source in self._index.headings(self.ids)
        )
        return Table(COLUMNS, tuple(dict(zip(COLUMNS, row, strict=True)) for row in rows), self.notes)


def _in_words(condition: Condition, audit_marks: list[str]) -> str:
    words = str(condition)
    if audit_marks and isinstance(condition, Joined) and condition.word == "OR":
        words = f"({words})"
    return " AND ".join(filter(None, [words, *(AUDIT_CHOICES[mark] for mark in audit_marks)]))


def _hit(record: PaperRecord, proof: Proof, phrases: list[str]) -> Hit:
    if proof.evidence is None:
        return Hit(record, proof.matched, None, used_by(record))
    # The index's rows hold no marks, so they come from the record's facts that matched.
    same = [
        evidence
        for facts in stack_of(record).values()
        for fact in facts
        for evidence in fact.evidence
        if evidence.text == proof.evidence
        and (fact.thing.name if fact.thing else fact.words) in (proof.matched or "")
    ]
    marks = [mark for evidence in same for mark in evidence.marks]
    for phrase in phrases:
        marks += (match.span() for match in re.finditer(rf"(?i)\b{re.escape(phrase)}\w*", proof.evidence))
    section = next((evidence.section for evidence in same if evidence.page == proof.page), None)
    return Hit(
        record, proof.matched, Evidence(proof.evidence, proof.page, section, tuple(marks)), used_by(record)
    )
