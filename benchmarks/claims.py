"""Tests the ScdNER paper's claims: trains each variant, scores it, and prints our figures beside the paper's.

python -m benchmarks.claims DATASETS -o RESULTS [--only 'ncbi-disease.*'] [--table]

A finished run is a JSON file in RESULTS, and is not run again. An interrupted one goes on.
"""

import argparse
import hashlib
import json
import sys
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import msgspec

import kgbuild
from benchmarks.claims_table import Result, markdown
from kgbuild.ner.config import read_recipe
from kgbuild.ner.labelled.data_files import read_examples
from kgbuild.ner.labelled.doccano import as_row
from kgbuild.ner.labelled.examples import Example
from kgbuild.saving import text_output


@dataclass(frozen=True, slots=True)
class Files:
    training: str
    test: str
    development: str | None = None
    one_type: str | None = None  # the paper scores NCBI-disease's four categories as one


_FILES = {
    "ncbi-disease": Files("train.txt", "test.txt", one_type="Disease"),
    "scierc": Files("train.jsonl", "test.jsonl", "dev.jsonl"),
    "cdr": Files("train.txt", "test.txt", "dev.txt"),
    "sh-ner": Files("train.jsonl", "test.jsonl"),
}
_MODEL_OPTIONS: dict[str, dict[str, bool]] = {
    "full": {},
    "no-memory": {"memory": False},
    "no-filter": {"filter": False},
    "neither": {"memory": False, "filter": False},
    "bio": {},
}
# The data set, the model, and how many seeds.
_PLAN = [
    ("ncbi-disease", "full", 3),
    ("ncbi-disease", "no-memory", 3),
    ("ncbi-disease", "no-filter", 1),
    ("ncbi-disease", "neither", 1),
    *(("scierc", model, 1) for model in ("full", "no-memory", "no-filter", "neither")),
    ("cdr", "full", 1),
    ("cdr", "no-memory", 1),
    ("sh-ner", "bio", 1),
]


@dataclass(frozen=True, slots=True)
class Run:
    dataset: str
    model: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.dataset}.{self.model}.{self.seed}"

    def recipe(self, base: Path) -> dict[str, Any]:
        """`base` is one recipe, or a folder that has one for each data set."""
        path = base / f"{self.dataset}.toml" if base.is_dir() else base
        read_recipe(path)  # names a wrong setting
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        return settings | {"seed": self.seed, "model": settings.get("model", {}) | _MODEL_OPTIONS[self.model]}


def planned_runs(patterns: Sequence[str], n_seeds: int | None) -> list[Run]:
    """Every first seed comes before any second, so that the table fills early."""
    runs = [Run(name, model, seed + 1) for name, model, usual in _PLAN for seed in range(n_seeds or usual)]
    for pattern in patterns:
        if not any(fnmatchcase(run.name, pattern) for run in runs):
            raise kgbuild.UsageError(f"{pattern} is none of the runs: {', '.join(run.name for run in runs)}")
    chosen = (run for run in runs if any(fnmatchcase(run.name, pattern) for pattern in patterns))
    return sorted(chosen, key=lambda run: run.seed)


def carry_out(run: Run, recipe: dict[str, Any], datasets: Path, work: Path, device: str) -> Result:
    recipe_text = msgspec.toml.encode(recipe)
    folder = work / f"{run.name}.{hashlib.sha256(recipe_text).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    (recipe_path := folder / "recipe.toml").write_bytes(recipe_text)
    files, source = _FILES[run.dataset], datasets / run.dataset
    training, test = (
        _prepared(source / name, files.one_type, folder) for name in (files.training, files.test)
    )

    def progress(done: int, total: int) -> None:
        if done * 10 // total > (done - 1) * 10 // total:
            print(f"{run.name}: step {done:,} of {total:,}", file=sys.stderr)

    if run.model == "bio":
        from benchmarks.bio_tagger import train_and_label

        labelled = train_and_label(training, test, read_recipe(recipe_path), device, progress)
        scores = kgbuild.evaluate(test, predicted=_write_rows(labelled, folder / "predicted.jsonl"))
    else:
        extractor, unfinished = folder / "extractor", folder / "unfinished"
        if not extractor.exists():
            kgbuild.train(
                training,
                unfinished,
                recipe=recipe_path,
                development=source / files.development if files.development else None,
                device=device,
                progress=lambda _, done, total: progress(done, total),
            )
            unfinished.rename(extractor)
        scores = kgbuild.evaluate(test, extractor=extractor, device=device)
    return Result(run.dataset, run.model, run.seed, recipe, scores.rows[0])


def _prepared(path: Path, one_type: str | None, folder: Path) -> Path:
    examples = read_examples(path)  # a missing test file is found now, and not after the training
    if not one_type:
        return path
    merged = (replace(e, labels=tuple(label._replace(type=one_type) for label in e.labels)) for e in examples)
    return _write_rows(merged, folder / f"{path.stem}.jsonl")


def _write_rows(examples: Iterable[Example], path: Path) -> Path:
    path.write_text("".join(json.dumps(as_row(example)) + "\n" for example in examples), "utf-8")
    return path


def _read_result(path: Path) -> Result:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Result)
    except msgspec.DecodeError as error:
        raise kgbuild.UsageError(f"{path} is no result of a run ({error})") from None


def _run_unfinished(arguments: argparse.Namespace) -> None:
    for run in planned_runs(arguments.only, arguments.seeds):
        recipe, path = run.recipe(arguments.recipe), arguments.output / f"{run.name}.json"
        if not path.exists():
            arguments.output.mkdir(parents=True, exist_ok=True)
            result = carry_out(run, recipe, arguments.datasets, arguments.work, arguments.device)
            with text_output(path) as out:
                print(msgspec.json.encode(result).decode(), file=out)
            print(f"{run.name}: exact F1 {result.scores['exact_f1']}", file=sys.stderr)
        elif _read_result(path).recipe != recipe:
            raise kgbuild.UsageError(f"{path} was made with another recipe; name a new folder with -o")


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", type=Path, help=f"holds the folders {', '.join(_FILES)}")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="RESULTS")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="RUN", help="DATASET.MODEL.SEED, with *")
    parser.add_argument("--table", action="store_true", help="print the finished runs, and train nothing")
    parser.add_argument(
        "--recipe",
        type=Path,
        default=Path(__file__).parent / "recipes" / "minilm.toml",
        help="a recipe, or a folder with a DATASET.toml for each data set",
    )
    parser.add_argument("--seeds", type=int, help="this many seeds of every model")
    parser.add_argument("--work", type=Path, default=Path("build/claims"), help="for the trained extractors")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args(words)
    try:
        if not arguments.table:
            _run_unfinished(arguments)
        print(markdown([_read_result(path) for path in sorted(arguments.output.glob("*.*.*.json"))]))
    except kgbuild.KgbuildError as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
