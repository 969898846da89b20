"""Labels doccano rows with an extractor's own spans."""

from collections.abc import Sequence
from typing import Any

from kgbuild.ner.labelled.doccano import paper_id
from kgbuild.ner.tagger import Tagger


def relabel(tagger: Tagger, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows in order, with `label` replaced. Only rows of one paper share memory, or even a batch."""
    papers: dict[str | int, list[int]] = {}
    for number, row in enumerate(rows):
        papers.setdefault(paper_id(row) or number, []).append(number)
    labels = {}
    for numbers in papers.values():
        for number, mentions in zip(numbers, tagger.tag([rows[n]["text"] for n in numbers]), strict=True):
            labels[number] = [[*mention.span, mention.type] for mention in mentions if mention.accepted]
    return [row | {"label": labels[number]} for number, row in enumerate(rows)]
