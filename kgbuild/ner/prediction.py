"""Labels sentences with an extractor's own spans."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kgbuild.ner.labelled.doccano import paper_id
from kgbuild.ner.labelled.examples import Example, Label, group_by_paper
from kgbuild.ner.tagger import Tagger


def tag_examples(tagger: Tagger, examples: Sequence[Example]) -> list[Example]:
    """The examples in order, with new labels. Only those of one paper share memory, or even a batch."""
    tagged = list(examples)
    for positions in group_by_paper(examples):
        by_sentence = tagger.tag([examples[position].text for position in positions])
        for position, mentions in zip(positions, by_sentence, strict=True):
            labels = tuple(Label(*mention.span, mention.type) for mention in mentions if mention.accepted)
            tagged[position] = replace(examples[position], labels=labels)
    return tagged


def relabel(tagger: Tagger, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Doccano rows in order, with `label` replaced."""
    tagged = tag_examples(tagger, [Example(row["text"], paper_id=paper_id(row)) for row in rows])
    return [row | {"label": list(map(list, found.labels))} for row, found in zip(rows, tagged, strict=True)]
