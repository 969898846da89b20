"""A few made-up papers that differ in the ways that questions must tell apart."""

from kgbuild.link.catalogue import load_catalogue
from tests.fakes import FakePapers, paper, platform, sentence, setup, software

A100, V100 = "NVIDIA A100", "NVIDIA V100"
CATALOGUE = load_catalogue()


def tool(name, version=None, **fields):
    return software(name, version, id=CATALOGUE.software.lookup(name).id, **fields)


RECORDS = [
    paper(
        "bert",
        setup(
            A100,
            8,
            40,
            purpose="training",
            evidence=sentence("The A100s were shared.", 2)
            + sentence("Runs took eight A100 with 40GB each.", 6),
        ),
        tool("PyTorch", "1.12.1"),
        tool("scikit-learn"),
        year=2022,
    ),
    paper("birds", setup(A100, 4, 40), tool("JAX"), tool("PyTorch", role="mentioned"), year=2023),
    paper(
        "large",
        setup(A100, 64, 80),
        setup("NVIDIA T4", 1, 16, purpose="inference"),
        tool("PyTorch", "2.1.0"),
        tool("DeepSpeed"),
        platform("Amazon Web Services"),
        year=2024,
    ),
    # A100, 8 and 40 GB are all here, but in different set-ups.
    paper(
        "mixed",
        setup(A100, 1, 80),
        setup(None, 8, 40),
        setup(V100, 2, 32),
        tool("PyTorch", "2.10"),
        year=2024,
    ),
    paper(
        "unsized",
        setup(A100),
        setup(V100, 8, 40, role="mentioned"),
        tool("TensorFlow"),
        tool("PyTorch"),
        year=2023,
    ),
    paper(
        "card",
        setup("NVIDIA RTX 3090", 1, 24),
        setup("Intel Xeon Gold 6248", kind="cpu"),
        tool("Hugging Face Transformers", "4.30"),
        platform("Google Colab"),
        year=2021,
    ),
    paper(
        "pod", setup("Google TPU v3", 32, count_unit="core"), tool("JAX"), platform("Google Cloud"), year=2020
    ),
    paper(
        "cited",
        setup(A100, 8, 40, role="mentioned"),
        setup(V100, 16, 16),
        tool("TensorFlow", "1.15"),
        year=2019,
    ),
    paper(
        "odd",
        setup("NVIDIA L40", 2, 46, nominal_memory_gb=48),
        setup("Acme Z9", 3, catalogued=False),
        software("TideKit", catalogued=False),
    ),
    paper("silent", year=2022),
]
TEXTS = {
    "bert": "We study ferries. Fine-tuning took a day. We are fine-tuning BERT-Large on notices.",
    "birds": "Birdsong is hard. BERT-Large is no help, and neither is a machine for its translation.",
    "large": "Fine-tuning large language models for machine translation. Transformers grow.",
    "card": "Machine translation on one card, with L2 regularization.",
    "silent": "We compare with TideKit, and prove a theorem on vision transformers.",
}


def small_graph(directory):
    return FakePapers(directory, RECORDS, texts=TEXTS)
