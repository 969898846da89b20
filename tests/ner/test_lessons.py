from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.ner.config import Training
from kgbuild.ner.labelled.examples import Example, Label
from kgbuild.ner.training.curriculum import Curriculum
from kgbuild.ner.training.datasets import Dataset
from kgbuild.ner.training.lessons import Lesson, Target
from kgbuild.ner.training.material import Material
from kgbuild.ner.training.variation import Variation

FRUITS = ["pear", "plum", "blood orange", "fig"]


def lesson(fruit):
    return Lesson(
        f"a {fruit}, a bowl",
        (Target(2, 2 + len(fruit), "Fruit"), Target(len(fruit) + 6, len(fruit) + 10, "Dish")),
    )


def names(lesson):
    return [lesson.text[start:end] for start, end, *_ in lesson.targets]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRUITS), min_size=1), st.integers())
def test_substitution_keeps_labels_on_names_and_repeats_alike(fruits, seed):
    training = Training(substitution_types=("Fruit",), substitution_rate=0.9)
    variation = Variation(training, map(lesson, FRUITS), {"Fruit": ["quince"]})
    swapped = variation.apply(list(map(lesson, fruits)), Random(seed))
    new = [names(row)[0] for row in swapped]
    assert swapped == list(map(lesson, new)) and set(new) <= {*FRUITS, "quince"}
    assert len(set(zip(fruits, new, strict=True))) == len(set(fruits))


@settings(derandomize=True, deadline=None)
@given(st.integers())
def test_pdf_noise_leaves_each_label_on_its_name(seed):
    [noisy] = Variation(Training(noise_rate=0.999999), [], {}).apply([lesson("pineapple")], Random(seed))
    assert noisy.text != lesson("pineapple").text
    assert [name.replace("-", "") for name in names(noisy)] == ["pineapple", "bowl"]


def test_a_doubtful_span_follows_the_name_within_it_or_goes():
    taught = Lesson("an A100 GPU", (Target(3, 7, "D", 0.7), Target(3, 11, "D", 0.3), Target(4, 7, "D", 0.1)))
    assert names(taught.rewritten(3, 7, "RTX 4090")) == ["RTX 4090", "RTX 4090 GPU"]


def test_epochs_take_taught_documents_in_turn_and_a_share_of_the_negatives():
    documents = [[Example("a fig", (Label(2, 5, "Fruit"),)), Example("nothing")] for _ in range(100)]
    taught = [[Lesson(f"taught {n}")] for n in range(6)]
    curriculum = Curriculum(Material(Dataset("rows", documents, []), {}), taught=taught, taught_per_epoch=0.5)
    epochs = [curriculum.documents(Training(negative_share=0.2), epoch) for epoch in (1, 2)]
    texts = [row.text for epoch in epochs for document in epoch for row in document]
    assert texts.count("a fig") == 200 and 20 < texts.count("nothing") < 60
    assert sorted(text for text in texts if text.startswith("taught")) == [f"taught {n}" for n in range(6)]
