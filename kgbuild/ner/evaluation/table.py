"""Scores an extractor, or a file of predictions, against a labelled file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.ner.devices import resolve_device
from kgbuild.ner.evaluation.alignment import TokenRow
from kgbuild.ner.evaluation.metrics import FEWEST_DOCUMENTS, N_RESAMPLES, DocumentSpans, score_rows
from kgbuild.ner.labelled.data_files import read_examples
from kgbuild.ner.labelled.examples import Example, group_by_paper
from kgbuild.records import Table


def evaluate_file(data: Path, predicted: Path | None, extractor_folder: Path, device: str) -> Table:
    examples = read_examples(data)
    wanted = TokenRow.of(examples)
    if not wanted.spans:
        raise UsageError(f"{data} has no labels to score against")
    found = TokenRow.of(read_examples(predicted) if predicted else _tag(examples, extractor_folder, device))
    if (token := wanted.first_difference(found)) is not None:
        raise UsageError(
            f"{predicted} {found.quote(token)} where {data} {wanted.quote(token)}; "
            "give predictions for the same text, in the same order"
        )
    documents = _documents(examples, wanted, found)
    rows = score_rows(documents, wanted.name)
    return Table(tuple(rows[0]), tuple(rows), tuple(_notes(wanted, found, len(documents))))


def _tag(examples: Sequence[Example], extractor_folder: Path, device: str) -> list[Example]:
    # A file of predictions is scored without these.
    from kgbuild.ner.extractor import Extractor
    from kgbuild.ner.prediction import tag_examples

    return tag_examples(Extractor.load(extractor_folder, resolve_device(device)).tagger, examples)


def _documents(examples: Sequence[Example], wanted: TokenRow, found: TokenRow) -> list[DocumentSpans]:
    """The labelled file alone says which sentences are one document."""
    papers = group_by_paper(examples)
    documents = [DocumentSpans() for _ in papers]
    document_of = {position: documents[n] for n, positions in enumerate(papers) for position in positions}
    for span in wanted.spans:
        document_of[wanted.sentence_of(span.first)].labelled.add(span)
    for span in found.spans:
        document_of[wanted.sentence_of(span.first)].predicted.add(span)
    return documents


def _notes(wanted: TokenRow, found: TokenRow, n_documents: int) -> Iterator[str]:
    if n_documents >= FEWEST_DOCUMENTS:
        yield f"Low and high are a 95% interval, from {N_RESAMPLES:,} resamples of {n_documents:,} documents."
    else:
        yield f"An interval needs {FEWEST_DOCUMENTS} documents, and this file has {n_documents}."
    if n_blank := wanted.n_blank_labels + found.n_blank_labels:
        yield f"Spans over white space alone are not counted: {n_blank:,}."
    labelled_types, predicted_types = ({span.type for span in row.spans} for row in (wanted, found))
    if unknown := sorted(predicted_types - labelled_types):
        yield f"Predicted, but not among the labels' types: {', '.join(unknown)}."
