"""The model card that training writes into an extractor's folder."""

from dataclasses import dataclass

from kgbuild.ner.config import RECIPE_FILE, ExtractorConfig, Recipe


@dataclass(frozen=True, slots=True)
class Measurements:
    data_name: str
    n_training_rows: int
    n_held_out_rows: int
    n_labels: int
    n_unreachable: int
    epoch: int
    full_precision_f1: float
    int8_f1: float
    n_plain_sentences: int
    n_plain_passed: int


def model_card(recipe: Recipe, settings: ExtractorConfig, measured: Measurements) -> str:
    passed = ""
    if measured.n_plain_sentences:
        share = measured.n_plain_passed / measured.n_plain_sentences
        passed = f"; passes {share:.1%} of the {measured.n_plain_sentences:,} unlabelled sentences it saw"
    return f"""\
# ScdNER extractor {settings.fingerprint}

A span model with document memory (Wei and Li, EMNLP 2023), made by `kgbuild train` with
[{RECIPE_FILE}]({RECIPE_FILE}).

| | |
|---|---|
| Encoder | `{recipe.encoder}`, fine-tuned and stored as int8 |
| Entity types | {", ".join(settings.types)} |
| Data | `{measured.data_name}`: {measured.n_training_rows:,} rows; {measured.n_held_out_rows:,} held out |
| Widest span | {settings.model.max_span_words} words |
| Training labels out of reach | {measured.n_unreachable:,} of {measured.n_labels:,} |
| Chosen on the held-out rows | epoch {measured.epoch} of {recipe.epochs}, threshold {settings.threshold} |
| Exact F1 on those rows | {measured.full_precision_f1:.1f} in fp32, {measured.int8_f1:.1f} as int8 |
| Screen | set to keep {recipe.screen_recall:.0%} of the held-out rows that have an entity{passed} |
"""
