"""Software and platform facts of one paper. «Guillemets» mark what the model found."""

import pytest

from tests.link.marked_names import link, used

HF = "Hugging Face Transformers"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We wrote the sampler in Tensorﬂow.", ["TensorFlow"]),
        ("Our probes use «sklearn», and all «Scikit-Learn» defaults were kept.", ["scikit-learn"]),
        ("We train with «PyTorch Lightning» on top of «PyTorch».", ["PyTorch", "PyTorch Lightning"]),
        ("We built a «PyTorch-based» decoder.", ["PyTorch"]),
        ("We load the encoder with «HuggingFace’s Transformers library».", [HF]),
        ("We fine-tune with «Transformers» (Wolf et al., 2020).", [HF]),
        ("Our tagger is implemented with «Huggingface».", [HF]),
        (
            "We use the datasets and accelerate libraries.",
            ["Hugging Face Accelerate", "Hugging Face Datasets"],
        ),
        ("We rely on NumPy, pandas and Matplotlib.", ["Matplotlib", "NumPy", "pandas"]),
        ("We fitted the models in R (version 4.2.1) with the lme4 package.", ["R", "lme4"]),
        ("Reads were aligned with STAR v2.7.9a and counted with featureCounts.", ["STAR", "featureCounts"]),
        ("We use the encoder provided by Transformers (Wolf et al., 2020).", [HF]),
        ("We train with a fork of DeepSpeedhttps://github.com/example/fork.", ["DeepSpeed"]),
        ("Sharding is handled by DeepSpeed across all of the nodes.", ["DeepSpeed"]),
        ("We use PyTorch and evaluate on two tasks.", ["PyTorch"]),
        ("We score with «thesacreBLEU» toolkit and a library «spaCyto» tag.", ["SacreBLEU", "spaCy"]),
        ("The code is written in C++ and Rust.", ["C++", "Rust"]),
        ("We implement it in fairseq and evaluate performance with BLEU.", ["fairseq"]),
        ("We wrote the tokenizer in Rust.", ["Rust"]),
        ("All statistical analyses were performed in R.", ["R"]),
        ("Images were processed using Fiji.", ["Fiji"]),
        ("We schedule the trials with «Ray».", ["Ray"]),
        ("We use the fastText library to train the vectors.", ["fastText"]),
        ("We run language identification with «fastText».", ["fastText"]),
        ("We ran the tests in the Statistical Package for Social Sciences (SPSS).", ["SPSS"]),
        ("We use the Natural Language Toolkit (NLTK).", ["NLTK"]),
        ("We use the base model «infairseq» toolkit.", ["fairseq"]),
    ],
)
def test_catalogued_software(text, expected):
    assert used(link(text).facts.software) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We use «Transformers» because they handle long inputs.",
        "We use a «Transformer» framework with six layers.",
        "Larger batches accelerate training on both datasets.",
        "We evaluate on images of pandas, salmon and a ray.",
        "We initialise the weights and biases at random.",
        "The interviews were conducted in Fiji and Java.",
        "With R = 3.5 we use R > 0 as the bound.",
        "We use «PEFT» methods to save memory.",
        "We use the «BERT» implementation and the «t-SNE» tool.",
        "We use «Brindle» as our encoder.",
        "We download the checkpoint from «Hugging Face».",
        "See https://github.com/pytorch/fairseq for our recipe.",
        "Did you list the packages that you used (e.g., «NLTK» or «spaCy»)?",
        "We use the «Brindle|program=0.1» library.",
        "We use «Brindle|program=0.4» for the grid.",
        "From here on we use «ginstead|program=0.6», to spare an index.",
        "We use the «parser» toolkit, as a parser is faster than a parser with a parser in it.",
        "We use the «translation|software=0.05» library Brindle.",
        "We initialise from «Inception-V3».",
        "We use the «open source» toolkit.",
        "We use the checkpoint released by «HuggingFace».",
        "We test on the Ubuntu dialogues.",
        "We use the official «Brindle» implementation.",
        "The masking is implemented in «Brindle» Lee et al. (2023).",
        "We use the code by «Brindle» and Roy (2020).",
        "We use the «Brindle»-7B codebase.",
        "ours with tuning 3.9 3.5 «Brindle» 4.01 3.84 4.05",
        "We use the «Generative AI» software to polish the text.",
        "Scores are passed through «sigmoid».",
        "We initialise the layer with «fastText» embeddings.",
        "We use pre-trained «FastText» word vectors (Lee et al., 2017).",
        "We study transfer reinforcement learning (TRL), and use TRL on two tasks.",
        "Our task-specific non-PyTorch baseline is slow.",
    ],
)
def test_names_that_are_no_software_here(text):
    assert link(text).facts.software == ()


@pytest.mark.parametrize(
    "text",
    [
        "We mesh the parts with the «Quillmesh» library.",
        "We mesh the parts with «the Quillmesh toolkit» (Lee et al., 2021).",
        "We use the R package «Quillmesh».",
        "We mesh the parts by using a «Quillmesh» R package.",
        "We use «Quillmesh» (Lee et al., 2021), an open-source meshing library.",
        "We mesh the parts with the «Quillmesh|software=0.1» library.",
        "The grid was implemented in «Quillmesh» 2.4.1.",
        "We use «Quillmesh|program=0.8» for the grid.",
        "Then, an R package «Quillmesh|software=0.03,program=0.3» gave the grid.",
        "We use «Quillmesh|software=0,program=0.8» (version 2.4) for the grid.",
        "We use NumPy, «Quillmesh» and SciPy.",
    ],
)
def test_a_name_in_no_list_is_found_when_judged_a_program_or_unjudged_and_shown_to_be_one(text):
    [tool] = [tool for tool in link(text).facts.software if not tool.catalogued]
    assert (tool.name, tool.id, tool.role, tool.found_by) == ("Quillmesh", "quillmesh", "used", "model")


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("We use spaCy 3.7.2.", "3.7.2"),
        ("We use spaCy v3 to tag.", "3"),
        ("We use spaCy (v. 3.1.0) to tag.", "3.1.0"),
        ("We use spaCy (Honnibal et al., 2020) version 3.4.", "3.4"),
        ("We use the spaCy library (3.5.1).", "3.5.1"),
        ("We use spaCy (Honnibal et al., 2020, v3.2).", "3.2"),
        ("We use version 2.3 of spaCy.", "2.3"),
        ("We pin spacy==3.0.6 in our code.", "3.0.6"),
        ("We tag with spaCy. Our runs use spaCy-3.3.", "3.3"),
        ("We need spaCy>3.1.0.", "3.1.0"),
        ("We use spaCy 3.x here.", "3.x"),
        ("We use spaCy 3.4+ here.", "3.4"),
        ("We use spaCy 12.5M here.", None),
        ("We use MATLAB R2021b.", "R2021b"),
        ("We use CUDA 12 on Linux.", "12"),
        ("We use spaCy 4 to tag.", None),
        ("We use spaCy3 to tag.", None),
        ("We use spaCy (Section 4.2).", None),
        ("We find spaCy 91.3 88.2 in the table.", None),
        ("We reach SacreBLEU 27.4 on the test set.", None),
        ("We find spaCy 2.5% better.", None),
    ],
)
def test_versions(text, version):
    assert [tool.version for tool in link(text).facts.software] == [version]


@pytest.mark.parametrize(
    "text",
    [
        "We did not use TensorFlow.",
        "Lee et al. (2020) implemented their parser in DyNet.",
        "The same routine is available in other packages, such as SciPy.",
        "Our search is inspired by the tool HMMER.",
        "We use a short format (Google Cloud, 2019) for training.",
        "We thank the DeepSpeed team for their advice.",
        "M. Lee and K. Roy, “ESPnet: a toolkit for speech processing,” in Proceedings, 2018.",
        "We give PyTorch-style pseudocode below.",
        "The new set scores higher compared to NLPaug.",
        "There are two modules in the indexer, and MetaMap is the first of the two.",
        "This work was supported by a gift from AWS.",
    ],
)
def test_named_but_not_used(text):
    facts = link(text).facts
    assert [fact.role for fact in (*facts.software, *facts.cloud)] == ["mentioned"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We ran on «GCP», and all «Google Cloud» jobs took a day.", ["Google Cloud"]),
        ("Experiments were run on «Colab Pro|device=0.9».", ["Google Colab"]),
        ("We trained on an Azure virtual machine.", ["Microsoft Azure"]),
        ("We used the free GPUs of Kaggle.", ["Kaggle"]),
        ("We rent «Heronix|cloud=0.9» cloud instances.", ["Heronix"]),
        ("We use a data set from «Kaggle|cloud=0.9».", []),
        ("We recruit on «Amazon Mechanical Turk|cloud=0.99».", []),
        ("We recruit on «Crowdly|cloud=0.99».", []),
        ("We call the «Microsoft Azure|cloud=0.9» speech API.", []),
        ("We set Lambda to 0.1 and use Modal logic.", []),
    ],
)
def test_platforms_are_places_to_compute(text, expected):
    facts = link(text).facts
    assert (used(facts.cloud), facts.setups) == (expected, ())


def test_a_fact_shows_the_sentence_of_use_and_who_found_it():
    text = "Lee et al. (2020) used «Pytorch». We use pytorch 2.1 and NLTK."
    nltk, pytorch = link(text).facts.software
    assert (nltk.found_by, pytorch.found_by) == ("catalogue", "model")
    assert (pytorch.surface_forms, pytorch.kind) == (("Pytorch", "pytorch"), "deep learning framework")
    [evidence] = pytorch.evidence
    assert evidence.text == "We use pytorch 2.1 and NLTK."
    assert [evidence.text[start:end] for start, end in evidence.marks] == ["pytorch"]
