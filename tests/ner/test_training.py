import json
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BertConfig, BertModel, BertTokenizer

import kgbuild
from kgbuild.ner.data_files import read_examples
from kgbuild.ner.examples import Example, Label
from kgbuild.ner.substitution import NameSubstitution

FRUITS, PEOPLE = ["pear", "plum", "blood orange", "fig"], ["we", "they", "cooks", "birds", "children"]
WORDS = [*PEOPLE, "pear", "plum", "blood", "orange", "fig", "eat", "a", "today", "sleep", "."]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder / "encoder")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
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
        f"encoder = '{folder / 'encoder'}'\nepochs = 4\nlearning_rate = 0.02\nhead_learning_rate = 0.02\n"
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
    assert not list(trained.glob("*.pt"))


def test_an_interrupted_run_ends_as_an_unbroken_one(inputs, trained, tmp_path):
    def stop_midway(done, total):
        if done > 0.6 * total:
            raise KeyboardInterrupt

    steps, settings = [], {"recipe": inputs / "recipe.toml", "device": "cpu"}
    with pytest.raises(KeyboardInterrupt):
        kgbuild.train(inputs / "rows.jsonl", tmp_path, **settings, progress=stop_midway)
    kgbuild.train(inputs / "rows.jsonl", tmp_path, **settings, progress=lambda done, _: steps.append(done))
    assert steps[0] == steps[-1] // 2 + 1
    assert (tmp_path / "heads.safetensors").read_bytes() == (trained / "heads.safetensors").read_bytes()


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


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRUITS), min_size=1), st.integers())
def test_substitution_keeps_labels_on_names_and_repeats_alike(fruits, seed):
    def example(fruit):
        return Example(
            f"a {fruit}, a bowl",
            (Label(2, 2 + len(fruit), "Fruit"), Label(len(fruit) + 6, len(fruit) + 10, "Dish")),
        )

    substitution = NameSubstitution(map(example, FRUITS), ["Fruit"], rate=0.9)
    swapped = substitution.apply(list(map(example, fruits)), Random(seed))
    names = [row.text[slice(*row.labels[0][:2])] for row in swapped]
    assert swapped == list(map(example, names)) and set(names) <= set(FRUITS)
    assert len(set(zip(fruits, names, strict=True))) == len(set(fruits))
