import json
import lzma
import re
import shutil
from itertools import product

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer
from typer.testing import CliRunner

import kgbuild
from kgbuild.cli import app
from kgbuild.ner.labelled.data_files import read_examples

FRUITS, PEOPLE = ["pear", "plum", "blood orange", "fig"], ["we", "they", "cooks", "birds", "children"]
WORDS = [*PEOPLE, "pear", "plum", "blood", "orange", "fig", "eat", "a", "today", "sleep", "."]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder / "encoder")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder / "encoder")
    rows = []
    for person, fruit in product(PEOPLE, FRUITS):
        start = len(f"{person} eat a ")
        rows.append(
            {"text": f"{person} eat a {fruit} today.", "label": [[start, start + len(fruit), "Fruit"]]}
        )
        rows.append({"text": f"{person} sleep today.", "label": []})
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows * 4))
    (folder / "recipe.toml").write_text(
        f"encoder = '{folder / 'encoder'}'\nepochs = 8\npatience = 8\n"
        "learning_rate = 0.003\nhead_learning_rate = 0.02\n"
        "document_rows = 4\nbatch_documents = 2\ndevelopment_every = 3\nsubstitution_types = ['Fruit']\n"
    )
    return folder


@pytest.fixture(scope="module")
def trained(inputs):
    kgbuild.train(inputs / "rows.jsonl", inputs / "out", recipe=inputs / "recipe.toml", device="cpu")
    return inputs / "out"


def test_a_tiny_model_learns_and_reloads(inputs, trained):
    wanted = [json.loads(line) for line in (inputs / "rows.jsonl").read_text().splitlines()]
    assert kgbuild.predict(inputs / "rows.jsonl", extractor=trained) == wanted
    assert "| Entity types | Fruit |" in (trained / "README.md").read_text()
    assert not list(trained.glob("unfinished*"))


def test_a_log_gets_a_line_for_each_tenth(inputs, tmp_path):
    arguments = ["train", inputs / "rows.jsonl", "-o", tmp_path, "--recipe", inputs / "recipe.toml"]
    log = CliRunner().invoke(app, map(str, arguments), catch_exceptions=False).stderr
    steps = re.findall(r"^Training: (\d+) of (\d+)$", log, re.MULTILINE)
    assert [10 * int(done) // int(total) for done, total in steps] == list(range(1, 11))


def test_an_interrupted_run_ends_as_an_unbroken_one(inputs, trained, tmp_path):
    def stop_midway(stage, done, total):
        if done > 0.6 * total:
            raise KeyboardInterrupt

    steps, settings = [], {"recipe": inputs / "recipe.toml", "device": "cpu"}
    with pytest.raises(KeyboardInterrupt):
        kgbuild.train(inputs / "rows.jsonl", tmp_path, **settings, progress=stop_midway)
    kgbuild.train(
        inputs / "rows.jsonl", tmp_path, **settings, progress=lambda _, done, __: steps.append(done)
    )
    assert steps[0] == steps[-1] // 2 + 1
    assert (tmp_path / "heads.safetensors").read_bytes() == (trained / "heads.safetensors").read_bytes()


def test_a_student_learns_from_a_teacher_whose_labels_serve_again(inputs, tmp_path):
    shutil.copytree(inputs / "encoder", tmp_path / "teacher")
    student = (inputs / "recipe.toml").read_text()
    (tmp_path / "recipe.toml").write_text(
        f"{student}taught_share = 1\n[[teachers]]\nencoder = '{tmp_path / 'teacher'}'\n"
        "epochs = 8\nlearning_rate = 0.003\nhead_learning_rate = 0.02\nbatch_documents = 2\n"
    )
    (papers := tmp_path / "papers").mkdir()
    for person in PEOPLE:
        (papers / f"{person}.txt").write_text(f"Meals\n\n{person} eat a plum today.\n\nThey sleep today.")
    settings = {"recipe": tmp_path / "recipe.toml", "papers": papers, "labels": tmp_path / "labels"}
    stages = set()
    kgbuild.train(inputs / "rows.jsonl", tmp_path / "a", **settings, progress=lambda s, *_: stages.add(s))
    assert stages == {"Reading papers", "Training teacher 1", "Labelling with teacher 1", "Training"}
    assert kgbuild.evaluate(inputs / "rows.jsonl", extractor=tmp_path / "a").rows[0]["exact_f1"] == 100
    assert "7 sentences model-labelled" in (tmp_path / "a" / "README.md").read_text()

    [shard] = (tmp_path / "labels").glob("*/*")
    saved = lzma.decompress(shard.read_bytes())
    likely = [t[:3] for targets in json.loads(saved)["we.txt"].values() for t in targets if t[3] > 0.5]
    assert likely == [[9, 13, "Fruit"]] and b"plum" not in saved

    shutil.rmtree(tmp_path / "teacher")
    kgbuild.train(inputs / "rows.jsonl", tmp_path / "b", **settings)
    assert (tmp_path / "a" / "types.onnx").read_bytes() == (tmp_path / "b" / "types.onnx").read_bytes()
    with pytest.raises(kgbuild.UsageError, match="nothing to label"):
        kgbuild.train(inputs / "rows.jsonl", tmp_path / "c", recipe=tmp_path / "recipe.toml")


def test_a_model_with_no_filter_or_memory_stops_early_by_a_development_file(inputs, tmp_path):
    recipe = (
        (inputs / "recipe.toml").read_text().replace("epochs = 8\npatience = 8", "epochs = 20\npatience = 1")
    )
    (tmp_path / "recipe.toml").write_text(f"{recipe}[model]\nfilter = false\nmemory = false\n")
    rows, steps = inputs / "rows.jsonl", []
    kgbuild.train(
        rows,
        tmp_path / "out",
        recipe=tmp_path / "recipe.toml",
        development=rows,
        progress=lambda _, done, total: steps.append(done / total),
    )
    assert steps[-1] < 0.5 and "160 rows; 160 held out" in (tmp_path / "out" / "README.md").read_text()
    assert kgbuild.evaluate(rows, extractor=tmp_path / "out").rows[0]["exact_f1"] == 100


def test_training_overwrites_nothing(inputs, trained):
    with pytest.raises(kgbuild.UsageError, match="not empty"):
        kgbuild.train(inputs / "rows.jsonl", trained, recipe=inputs / "recipe.toml")


def test_a_graph_refuses_other_types(inputs, trained, tmp_path):
    (tmp_path / "paper.txt").write_text("We eat a pear.")
    with pytest.raises(kgbuild.UsageError, match="does not find Cloud-Platform"):
        kgbuild.Graph(tmp_path / "graph").ingest(tmp_path, extractor=trained)


def test_a_misspelt_setting_is_named(inputs, tmp_path):
    (tmp_path / "recipe.toml").write_text("epoch = 3")
    with pytest.raises(kgbuild.UsageError, match="unknown field `epoch`"):
        kgbuild.train(inputs / "rows.jsonl", tmp_path / "out", recipe=tmp_path / "recipe.toml")


@pytest.mark.parametrize("row", ['{"text": "ab", "label": [[0, 3, "X"]]}', '{"text": "ab"}', "[1]", "{"])
def test_a_bad_row_names_its_line(tmp_path, row):
    (tmp_path / "rows.jsonl").write_bytes(f'\ufeff{{"text": "a", "label": []}}\r\n\r\n{row}\r\n'.encode())
    with pytest.raises(kgbuild.UsageError, match=r"rows\.jsonl, line 3"):
        read_examples(tmp_path / "rows.jsonl")


def test_the_catalogue_feature_carries_its_names_in_the_folder(inputs, tmp_path):
    """The encoder knows none of these words, so only the list can tell a tool from the rest."""
    rows = [
        {"text": f"we eat a {name} today.", "label": [[9, 9 + len(name), "Software-Entity"]] * is_tool}
        for name, is_tool in [("numpy", True), ("bread", False), ("scipy", True), ("beans", False)] * 30
    ]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "recipe.toml").write_text(
        (inputs / "recipe.toml").read_text().replace("'Fruit'", "") + "[model]\ncatalogue_features = true\n"
    )
    kgbuild.train(tmp_path / "rows.jsonl", tmp_path / "out", recipe=tmp_path / "recipe.toml")
    unseen = [{"text": f"we eat a {name} today.", "label": []} for name in ("keras", "pasta")]
    (tmp_path / "new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in unseen))
    for device in ("cpu", "cpu:0"):
        found = kgbuild.predict(tmp_path / "new.jsonl", extractor=tmp_path / "out", device=device)
        assert [row["label"] for row in found] == [[[9, 14, "Software-Entity"]], []]
