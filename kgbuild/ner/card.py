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
    rows = {
        "Encoder": f"`{recipe.encoder}`, fine-tuned and stored as int8",
        "Entity types": ", ".join(settings.types),
        "Data": f"`{measured.data_name}`: {measured.n_training_rows:,} rows, and {measured.n_held_out_rows:,} held out",
        "Labels out of reach": f"{measured.n_unreachable:,} of {measured.n_labels:,} "
        f"(a span has at most {settings.model.max_span_words} words)",
        "Chosen on the held-out rows": f"epoch {measured.epoch} of {recipe.epochs}, threshold {settings.threshold}",
        "Exact F1 on those rows": f"{measured.full_precision_f1:.1f} in full precision, {measured.int8_f1:.1f} as int8",
        "Screen": f"set to keep {recipe.screen_recall:.0%} of the held-out rows that have an entity",
    }
    if measured.n_plain_sentences:
        share = measured.n_plain_passed / measured.n_plain_sentences
        rows["Screen"] += (
            f"; passes {share:.1%} of the {measured.n_plain_sentences:,} unlabelled sentences it saw"
        )
    table = "\n".join(f"| {name} | {value} |" for name, value in rows.items())
    return (
        f"# ScdNER extractor {settings.fingerprint}\n\n"
        f"A span model with document memory (Wei and Li, EMNLP 2023), trained by `kgbuild train` "
        f"with [{RECIPE_FILE}]({RECIPE_FILE}).\n\n| | |\n|---|---|\n{table}\n"
    )
