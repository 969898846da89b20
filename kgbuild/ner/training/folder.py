"""Writes a trained model into an extractor's folder."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
from safetensors.torch import save_file

from kgbuild.ner import config
from kgbuild.ner.config import ExtractorConfig
from kgbuild.ner.programs import PROGRAMS_FILE
from kgbuild.ner.training.onnx_export import export_onnx
from kgbuild.ner.training.trainer import Trained

_DECIDING_FILES = (
    config.ENCODER_ONNX_FILE,
    config.FILTER_ONNX_FILE,
    config.TYPES_ONNX_FILE,
    config.NAMES_FILE,
    config.SCREEN_FILE,
    PROGRAMS_FILE,
)


def save_tagger(folder: Path, trained: Trained) -> None:
    """All that `load_tagger` needs, for the CPU and for a GPU."""
    network = trained.network.cpu()
    network.encoder.save(folder)
    export_onnx(network, folder)
    save_file(network.heads.state_dict(), folder / config.HEADS_FILE)
    trained.tokenizer.save(str(folder / config.TOKENIZER_FILE), pretty=False)
    if trained.tagger.options.catalogue_features:
        (folder / config.NAMES_FILE).write_bytes(msgspec.json.encode(trained.listed_names))
    for name in (config.ENCODER_WEIGHTS_FILE, config.HEADS_FILE):  # safetensors lets only the owner read them
        shutil.copymode(folder / config.TOKENIZER_FILE, folder / name)
    tagger, hidden_width = trained.tagger, network.heads.shape_embedding.embedding_dim
    stamp(folder, ExtractorConfig("", tagger.types, hidden_width, tagger.threshold, tagger.options))


def stamp(folder: Path, settings: ExtractorConfig) -> None:
    """Write the settings, with a fingerprint of the files that now decide a paper's mentions."""
    parts = [(folder / name).read_bytes() for name in _DECIDING_FILES if (folder / name).exists()]
    settings = replace(settings, fingerprint=hashlib.sha256(b"".join(parts)).hexdigest()[:12])
    (folder / config.CONFIG_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
