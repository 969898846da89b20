import json
from itertools import product
from pathlib import Path

import pytest
from transformers import BertConfig, BertModel, BertTokenizer

from benchmarks import claims
from benchmarks.bio_tagger import word_tags
from benchmarks.claims_table import Result, markdown
from kgbuild.ner.labelled.examples import Example, Label

AILMENTS = {"pear pox": "SpecificDisease", "rot": "DiseaseClass", "plum rust": "Modifier"}
TREES = ["oaks", "elms", "firs", "yews"]
RECIPES = Path(claims.__file__).parent / "recipes"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TREES, *" ".join(AILMENTS).split(), "get", "grow"]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder / "encoder")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder / "encoder")
    (folder / "recipe.toml").write_text(
        f"encoder = '{folder / 'encoder'}'\nepochs = 6\nlearning_rate = 0.02\nhead_learning_rate = 0.02\n"
    )
    cases = list(product(TREES, AILMENTS)) * 4
    abstracts = "".join(
        f"{n}|t|{tree} get {name}\n{n}|a|{tree} grow\n{n}\t9\t{9 + len(name)}\t{name}\t{AILMENTS[name]}\n\n"
        for n, (tree, name) in enumerate(cases)
    )
    rows = [{"text": f"{tree} get {name}", "label": [[9, 9 + len(name), "Blight"]]} for tree, name in cases]
    lines = "".join(json.dumps(row) + "\n" for row in [*rows, {"text": "", "label": []}])
    for dataset, suffix, text in [("ncbi-disease", "txt", abstracts), ("sh-ner", "jsonl", lines)]:
        (folder / dataset).mkdir()
        for split in ("train", "test"):
            (folder / dataset / f"{split}.{suffix}").write_text(text)
    return folder


def test_runs_are_trained_scored_and_kept(folder, capsys):
    def main(*words, datasets=folder, recipe=folder / "recipe.toml"):
        options = ["-o", folder / "results", "--work", folder / "work", "--recipe", recipe, "--device", "cpu"]
        claims.main([str(word) for word in (datasets, *options, *words)])
        return capsys.readouterr().out

    chosen = ["--only", "ncbi-disease.no-memory.1", "sh-ner.*"]
    table = main(*chosen)
    assert "| NCBI-disease | no memory | 1 | 100.0 [100.0, 100.0] |" in table
    assert "| SH-NER | BIO tagger | 1 | 100.0 [100.0, 100.0] |" in table
    assert "| SciERC | ScdNER | 0 | not run |" in table
    (settings,) = (json.loads(path.read_text()) for path in folder.glob("work/*/extractor/extractor.json"))
    assert settings["types"] == ["Disease"] and not settings["model"]["memory"]

    assert main(*chosen, datasets=folder / "gone") == main("--table") == table
    with pytest.raises(SystemExit):
        main(*chosen, recipe=RECIPES / "minilm.toml")
    assert "was made with another recipe" in capsys.readouterr().err


@pytest.mark.parametrize("base", ["minilm.toml", "paper"])
def test_every_run_has_a_recipe_of_its_own(base):
    runs = claims.planned_runs(["*"], None)
    assert len({(run.dataset, str(run.recipe(RECIPES / base))) for run in runs}) == len(runs) == 15


def test_a_change_compares_the_same_seeds():
    def result(model, seed, f1):
        scores = {
            f"{match}_f1{end}": f1 + step
            for match in ("exact", "partial")
            for end, step in [("", 0), ("_low", -2), ("_high", 2)]
        }
        return Result("ncbi-disease", model, seed, {}, scores)

    table = markdown([result("full", 1, 80), result("full", 2, 84), result("no-filter", 1, 81)])
    assert "| ScdNER | 2 | 82.0 ± 2.8 |  | 82.0 ± 2.8 | 90.39 |  |" in table
    assert "| no filter | 1 | 81.0 [79.0, 83.0] | +1.0 | 81.0 [79.0, 83.0] | 89.49 | -0.9 |" in table


def test_the_longer_of_two_overlapping_labels_is_tagged():
    labels = (Label(2, 3, "Y"), Label(0, 3, "X"), Label(3, 5, "X"))
    assert word_tags(Example("a b c d", labels)) == ["B-X", "I-X", "B-X", "O"]
