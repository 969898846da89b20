"""The results of `benchmarks.claims` as Markdown, beside the published figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

_NOT_RUN = "not run"
_DATASETS = {"ncbi-disease": "NCBI-disease", "scierc": "SciERC", "cdr": "CDR", "sh-ner": "SH-NER"}
_MODELS = {
    "full": "ScdNER",
    "no-memory": "no memory",
    "no-filter": "no filter",
    "neither": "neither",
    "bio": "BIO tagger",
}
_PUBLISHED_F1 = {
    # Wei and Li, table 5
    ("ncbi-disease", "full"): "90.39",
    ("ncbi-disease", "no-memory"): "89.28",
    ("ncbi-disease", "no-filter"): "89.49",
    ("ncbi-disease", "neither"): "88.77",
    ("scierc", "full"): "71.44",
    ("scierc", "no-memory"): "70.36",
    ("scierc", "no-filter"): "70.64",
    ("scierc", "neither"): "69.84",
    # Their table 4, whose model without memory is SpERT-Doc
    ("cdr", "full"): "90.9",
    ("cdr", "no-memory"): "90.1",
    # Anjum, Maqbool and Krestel, table 3: BERT-base-uncased
    ("sh-ner", "bio"): "84.76",
}
_PUBLISHED_INCONSISTENCY = {"full": "58 (3.3%)", "no-memory": "80 (4.6%)"}  # Wei and Li, table 4


@dataclass(frozen=True, slots=True)
class Result:
    dataset: str
    model: str
    seed: int
    recipe: dict[str, Any]
    scores: dict[str, Any]  # the row of all types from `kgbuild.evaluate`


def markdown(results: Sequence[Result]) -> str:
    f1_heads = [
        "Data set",
        "Model",
        "Seeds",
        "Exact F1",
        "Change",
        "Partial F1",
        "Paper's F1",
        "Paper's change",
    ]
    consistency_heads = ["CDR", "Inconsistent names", "Partly found names", "Paper's inconsistent names"]
    return "\n\n".join(
        [
            _table(f1_heads, _f1_rows(results)),
            _table(consistency_heads, _consistency_rows(results)),
            "Brackets hold one seed's 95% bootstrap interval, and ± is the standard deviation over seeds. "
            "A change is from ScdNER with the same seeds. On CDR the paper's model without memory is "
            "SpERT-Doc. The figure for SH-NER is that paper's BERT-base, by its own scorer.",
        ]
    )


def _table(heads: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def _by_seed(results: Sequence[Result], dataset: str, model: str) -> dict[int, dict[str, Any]]:
    return {
        result.seed: result.scores for result in results if (result.dataset, result.model) == (dataset, model)
    }


def _f1_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    for (dataset, model), published in _PUBLISHED_F1.items():
        ours, full = _by_seed(results, dataset, model), _by_seed(results, dataset, "full")
        is_ablation = model not in ("full", "bio")
        changes = [ours[seed]["exact_f1"] - full[seed]["exact_f1"] for seed in ours if seed in full]
        yield [
            _DATASETS[dataset],
            _MODELS[model],
            str(len(ours)),
            _f1(list(ours.values()), "exact_f1") if ours else _NOT_RUN,
            _spread(changes, "+") if is_ablation and changes else "",
            _f1(list(ours.values()), "partial_f1") if ours else "",
            published,
            f"{float(published) - float(_PUBLISHED_F1[dataset, 'full']):+.1f}" if is_ablation else "",
        ]


def _f1(seeds: list[dict[str, Any]], key: str) -> str:
    low, high = seeds[0][f"{key}_low"], seeds[0][f"{key}_high"]
    interval = f" [{low:.1f}, {high:.1f}]" if len(seeds) == 1 and low is not None else ""
    return _spread([scores[key] for scores in seeds]) + interval


def _spread(values: list[float], sign: str = "") -> str:
    return f"{mean(values):{sign}.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def _consistency_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    for model, published in _PUBLISHED_INCONSISTENCY.items():
        seeds = list(_by_seed(results, "cdr", model).values())
        yield [
            _MODELS[model],
            _share(seeds, "inconsistent", "predicted_repeats"),
            _share(seeds, "partly_found", "labelled_repeats"),
            published,
        ]


def _share(seeds: list[dict[str, Any]], part: str, whole: str) -> str:
    if not seeds:
        return _NOT_RUN
    n_part, n_whole = (mean(scores[key] for scores in seeds) for key in (part, whole))
    return f"{n_part:,.0f} of {n_whole:,.0f}" + (f" ({n_part / n_whole:.1%})" if n_whole else "")
