"""Made-up paper records in any number, with a skew like that of real papers: a few names are very common."""

import random
from dataclasses import replace

from kgbuild.records import Duration, Evidence
from tests.fakes import paper, platform, setup, software

DEVICES = {
    "NVIDIA A100": (40, 80, None),
    "NVIDIA V100": (16, 32, None),
    "NVIDIA RTX 3090": (24,),
    "NVIDIA H100": (80,),
    "Google TPU v3": (None,),
    None: (None, 32),
    **{f"Acme X{number}": (12, None) for number in range(60)},
}
TOOLS = ["PyTorch", "Hugging Face Transformers", "scikit-learn", "spaCy", *(f"tool{n}" for n in range(2000))]
PLATFORMS = ["Google Colab", "Amazon Web Services", "Google Cloud", "Microsoft Azure"]
_FILLER = "with the settings of the second table, three seeds and early stopping on the development set."


def generated_records(n_papers, seed=0):
    """Sorted by id. The first n of a longer run are the same as a run of n."""
    for number in range(n_papers):
        yield _record(random.Random(f"{seed} {number}"), number)


def _record(rng, number):
    setups = [_setup(rng, name) for name in _common(rng, list(DEVICES), rng.choice([0, 0, 1, 1, 1, 2, 3]))]
    tools = [
        software(name, rng.choice([None, None, None, "1.9", "2.1.0"]), **_found(rng, name))
        for name in dict.fromkeys(_common(rng, TOOLS, rng.randrange(7)))
    ]
    platforms = [platform(name, **_found(rng, name)) for name in _common(rng, PLATFORMS, rng.random() < 0.1)]
    durations = [
        Duration(hours=run.hours, unit="wall", setup=index, role=run.role, evidence=run.evidence)
        for index, run in enumerate(setups)
        if run.hours
    ]
    return paper(
        f"arxiv:{number:09}",
        *setups,
        *tools,
        *platforms,
        *durations,
        title=rng.choice([None, *[f"Made-up study {number} of {rng.choice(TOOLS)} at scale"] * 30]),
        year=rng.choice([None, *range(2017, 2026)]),
        venue=rng.choice([None, "ACL", "EMNLP"]),
        arxiv_id=f"{number:09}",
        extractor="made-up",
    )


def _common(rng, names, n_names):
    """Names drawn by Zipf's law."""
    return [names[int((len(names) + 1) ** rng.random()) - 1] for _ in range(n_names)]


def _setup(rng, name):
    run = setup(
        name, rng.choice([None, 1, 1, 2, 4, 8, 8, 64, 512]), rng.choice(DEVICES[name]), **_found(rng, name)
    )
    hours = rng.choice([None, None, rng.randrange(1, 400) / 4])
    return replace(
        run,
        hours=hours,
        device_hours=hours and run.count and hours * run.count,
        purpose=rng.choice([None, "training", "inference"]),
    )


def _found(rng, name):
    """A role, and mostly one or two sentences. A corrected fact may have none."""
    n_sentences = rng.choices([0, 1, 2], [1, 70, 29])[0]
    evidence = tuple(
        Evidence(
            f"Run {rng.randrange(10**6)} used {name or 'GPUs'} {_FILLER}",
            rng.choice([None, 4, 6, 7]),
            "Set-up",
        )
        for _ in range(n_sentences)
    )
    return {"role": "used" if rng.random() < 0.9 else "mentioned", "evidence": evidence}
