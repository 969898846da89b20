"""Scores, errors and consistency of predicted spans, a row for each type."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kgbuild.ner.evaluation.matching import ERRORS, TokenSpan, outcomes

N_RESAMPLES = 2000
FEWEST_DOCUMENTS = 10  # resampling fewer gives an interval that is far too narrow
_MATCHES = {"exact": ("exact",), "partial": ("exact", "wrong_boundary")}

Counts = Counter[tuple[str | None, str]]  # by type, or None for all types, and by what is counted
NameOf = Callable[[TokenSpan], str]


@dataclass(slots=True)
class DocumentSpans:
    labelled: set[TokenSpan] = field(default_factory=set)
    predicted: set[TokenSpan] = field(default_factory=set)


def score_rows(documents: Sequence[DocumentSpans], name_of: NameOf) -> list[dict[str, Any]]:
    """The row of all types together, then a row for each."""
    by_document = [_count(document, name_of) for document in documents]
    totals: Counts = Counter()
    for counts in by_document:
        totals.update(counts)
    types = sorted({kind for kind, _ in totals if kind is not None})
    rows = [_row(totals, kind) for kind in (None, *types)]
    if len(documents) >= FEWEST_DOCUMENTS:
        for match in _MATCHES:
            rows[0][f"{match}_f1_low"], rows[0][f"{match}_f1_high"] = _interval(by_document, match)
    return rows


def _count(document: DocumentSpans, name_of: NameOf) -> Counts:
    counts: Counts = Counter()

    def add(what: str, types: Iterable[str]) -> None:
        counts.update((kind, what) for kind in (None, *types))

    for what, spans in (("labelled", document.labelled), ("predicted", document.predicted)):
        for span in spans:
            add(what, [span.type])
    for outcome, kind in outcomes(document.labelled, document.predicted):
        add(outcome, [kind])
    for mentions in _repeated(document.predicted, name_of):
        add("predicted_repeats", types := {span.type for span in mentions})
        if len(types) > 1:
            add("inconsistent", types)
    for mentions in _repeated(document.labelled, name_of):
        add("labelled_repeats", types := {span.type for span in mentions})
        if mentions & document.predicted and mentions - document.predicted:
            add("partly_found", types)
    return counts


def _repeated(spans: Iterable[TokenSpan], name_of: NameOf) -> list[set[TokenSpan]]:
    """The mentions of each name that stands in more than one place. As in the paper, letter case counts."""
    by_name = defaultdict(set)
    for span in spans:
        by_name[name_of(span)].add(span)
    return [mentions for mentions in by_name.values() if len({span.first for span in mentions}) > 1]


def _row(totals: Counts, kind: str | None) -> dict[str, Any]:
    n_labelled, n_predicted = totals[kind, "labelled"], totals[kind, "predicted"]
    row: dict[str, Any] = {"type": kind or "all", "labelled": n_labelled, "predicted": n_predicted}
    for match in _MATCHES:
        n_right = _n_right(totals, kind, match)
        row[f"{match}_precision"] = _percent(n_right, n_predicted)
        row[f"{match}_recall"] = _percent(n_right, n_labelled)
        row[f"{match}_f1"] = _percent(2 * n_right, n_labelled + n_predicted)
        row[f"{match}_f1_low"] = row[f"{match}_f1_high"] = None
    row |= {error: totals[kind, error] for error in ERRORS}
    for whole, part in (("predicted_repeats", "inconsistent"), ("labelled_repeats", "partly_found")):
        row[whole], row[part] = totals[kind, whole], totals[kind, part]
        row[f"{part}_percent"] = _percent(row[part], row[whole])
    return row


def _n_right(counts: Counts, kind: str | None, match: str) -> int:
    return sum(counts[kind, outcome] for outcome in _MATCHES[match])


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def _interval(by_document: Sequence[Counts], match: str) -> tuple[float, float]:
    """The middle 95% of the F1s of resampled documents: the errors within one are not independent."""
    n_right = np.array([_n_right(counts, None, match) for counts in by_document])
    n_spans = np.array([counts[None, "labelled"] + counts[None, "predicted"] for counts in by_document])
    random = np.random.default_rng(0)
    samples = (random.integers(len(by_document), size=len(by_document)) for _ in range(N_RESAMPLES))
    f1s = [200 * n_right[sample].sum() / total for sample in samples if (total := n_spans[sample].sum())]
    low, high = np.percentile(f1s, [2.5, 97.5])
    return round(float(low), 2), round(float(high), 2)
