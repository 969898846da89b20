"""The model card that training writes into an extractor's folder."""

from dataclasses import dataclass

from kgbuild.ner.config import RECIPE_FILE, ExtractorConfig, Recipe
from kgbuild.ner.training.datasets import Dataset
from kgbuild.ner.training.judge_fitting import JudgeMeasurements


@dataclass(frozen=True, slots=True)
class Measurements:
    dataset: Dataset
    n_unreachable: int
    n_papers: int
    n_taught: int
    epoch: int
    full_precision_f1: float
    int8_f1: float
    judge: JudgeMeasurements | None


def model_card(recipe: Recipe, settings: ExtractorConfig, measured: Measurements) -> str:
    data = measured.dataset
    n_labels = sum(len(example.labels) for example in data.examples)
    rows = {
        "Encoder": f"`{recipe.encoder}`, fine-tuned and stored as int8",
        "Entity types": ", ".join(settings.types),
        "Data": f"`{data.name}`: {len(data.examples):,} rows; {len(data.held_out):,} held out",
        "Widest span": f"{settings.model.max_span_words} words",
        "Training labels out of reach": f"{measured.n_unreachable:,} of {n_labels:,}",
        "Chosen on the held-out rows": (
            f"epoch {measured.epoch} of {recipe.epochs}, threshold {settings.threshold}"
        ),
        "Exact F1 on those rows": f"{measured.full_precision_f1:.1f} in fp32, {measured.int8_f1:.1f} as int8",
    }
    if recipe.teachers:
        teachers = ", ".join(f"`{teacher.encoder}`" for teacher in recipe.teachers)
        rows["Teachers"] = f"{teachers}; {measured.n_taught:,} sentences model-labelled"
    if measured.n_papers:
        rows["Screen"] = f"set to pass {recipe.screen_share:.1%} of the text of {measured.n_papers:,} papers"
    if judge := measured.judge:
        rows["Program judge"] = (
            f"precision {judge.precision:.1f} and recall {judge.recall:.1f}, cross-validated on "
            f"{judge.n_names:,} model-labelled names outside the catalogue ({judge.n_programs:,} programs)"
        )
    table = "".join(f"| {name} | {value} |\n" for name, value in rows.items())
    return f"""\
# ScdNER extractor {settings.fingerprint}

A span model with document memory (Wei and Li, EMNLP 2023), made by `kgbuild train` with
[{RECIPE_FILE}]({RECIPE_FILE}).

| | |
|---|---|
{table}"""
