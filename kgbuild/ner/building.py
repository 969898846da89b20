"""From a labelled file to an extractor folder: train, fit the screen, export, and describe."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec
import torch
import transformers
from safetensors.torch import save_file

from kgbuild.errors import UsageError
from kgbuild.ner import config
from kgbuild.ner.card import Measurements, model_card
from kgbuild.ner.config import ExtractorConfig, Recipe
from kgbuild.ner.datasets import Dataset
from kgbuild.ner.examples import Example
from kgbuild.ner.extractor import Extractor
from kgbuild.ner.onnx_encoder import export_onnx
from kgbuild.ner.scoring import exact_f1, n_unreachable
from kgbuild.ner.screen import ScreenWeights
from kgbuild.ner.screen_training import fit_screen
from kgbuild.ner.training import Network, Trainer, tag_alone


def build_extractor(
    dataset: Dataset,
    folder: Path,
    recipe: Recipe,
    plain_sentences: Sequence[str],
    names: Iterable[str],
    device: str,
    on_step: Callable[[int, int], None],
) -> None:
    """`plain_sentences` of real papers and known `names` teach the screen alone."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    examples, held_out = dataset.examples, dataset.held_out
    checkpoint = _claim_folder(folder, dataset, recipe)

    trainer = Trainer(recipe, dataset, torch.device(device))
    network = trainer.run(checkpoint, lambda step: on_step(step, trainer.n_steps)).cpu()
    screen = fit_screen([*examples, *map(Example, plain_sentences)], held_out, names, recipe.screen_recall)
    _save_extractor(folder, network, screen, trainer.best.threshold)

    extractor = Extractor.load(folder)
    measurements = Measurements(
        data_name=dataset.name,
        n_training_rows=len(examples),
        n_held_out_rows=len(held_out),
        n_labels=sum(len(example.labels) for example in examples),
        n_unreachable=n_unreachable(examples, recipe.model.max_span_words),
        epoch=trainer.best.epoch,
        full_precision_f1=trainer.best.exact_f1,
        int8_f1=exact_f1(held_out, tag_alone(extractor.tagger, held_out), trainer.best.threshold),
        n_plain_sentences=len(plain_sentences),
        n_plain_passed=sum(map(extractor.screen.passes, plain_sentences)),
    )
    (folder / config.RECIPE_FILE).write_bytes(msgspec.toml.encode(recipe))
    (folder / config.CARD_FILE).write_text(
        model_card(recipe, config.read_config(folder), measurements), "utf-8"
    )
    checkpoint.unlink()


def _save_extractor(folder: Path, network: Network, screen: ScreenWeights, threshold: float) -> None:
    network.encoder.save(folder)
    export_onnx(network.encoder, folder / config.ENCODER_ONNX_FILE)
    save_file(network.heads.state_dict(), folder / config.HEADS_FILE)
    network.tokenizer.save(str(folder / config.TOKENIZER_FILE), pretty=False)
    for name in (config.ENCODER_WEIGHTS_FILE, config.HEADS_FILE):  # safetensors lets only the owner read them
        shutil.copymode(folder / config.TOKENIZER_FILE, folder / name)
    (folder / config.SCREEN_FILE).write_bytes(msgspec.json.encode(screen))
    parts = (config.ENCODER_ONNX_FILE, config.HEADS_FILE, config.SCREEN_FILE)
    fingerprint = hashlib.sha256(b"".join((folder / name).read_bytes() for name in parts)).hexdigest()[:12]
    hidden_width = network.heads.shape_embedding.embedding_dim
    settings = ExtractorConfig(fingerprint, network.types, hidden_width, threshold, network.heads.options)
    (folder / config.CONFIG_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")


def _claim_folder(folder: Path, dataset: Dataset, recipe: Recipe) -> Path:
    """Make the folder and name its checkpoint, so that only the same data and recipe resume from it."""
    run = hashlib.sha256(msgspec.json.encode([dataset, recipe])).hexdigest()[:12]
    checkpoint = folder / f"checkpoint-{run}.pt"
    folder.mkdir(parents=True, exist_ok=True)
    if not checkpoint.exists() and any(path.stem != checkpoint.stem for path in folder.iterdir()):
        raise UsageError(
            f"{folder} is not empty, and holds no unfinished run of this recipe; name a new folder"
        )
    return checkpoint
