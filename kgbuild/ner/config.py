"""An extractor's settings and the recipe that trains one. Reading them imports no torch."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from kgbuild.errors import UsageError

SHIPPED_EXTRACTOR = Path(str(files("kgbuild.extractors"))) / "scdner-minilm"
FORMAT_VERSION = 1

CONFIG_FILE = "extractor.json"
RECIPE_FILE = "recipe.toml"
TOKENIZER_FILE = "tokenizer.json"
HEADS_FILE = "heads.safetensors"
ENCODER_CONFIG_FILE = "config.json"
ENCODER_WEIGHTS_FILE = "encoder.safetensors"
ENCODER_ONNX_FILE = "encoder.onnx"
FILTER_ONNX_FILE = "filter.onnx"
TYPES_ONNX_FILE = "types.onnx"
NAMES_FILE = "names.json"
SCREEN_FILE = "screen.json"
CARD_FILE = "README.md"

Positive = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, lt=1)]
SomeOrAll = Annotated[float, Meta(gt=0, le=1)]


class ModelOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    max_span_words: Annotated[int, Meta(ge=1, le=32)] = 10
    boundary_features: bool = True  # a span's first and last word, beside its pooled words
    shape_features: bool = True  # letter case, which an uncased encoder never sees
    catalogue_features: bool = False  # where a word stands in a catalogued name
    memory: bool = True
    filter: bool = True  # without stage 1, every span is typed and weighs alike in memory
    filter_threshold: Share = 0.02  # θ of stage 1: low, so that stage 2 and linking see weak spans


class Training(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How one model is trained, be it a teacher or the extractor itself."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    seed: int = 1
    epochs: Positive = 8
    patience: Positive = 3  # epochs with no better development score, after which training stops
    learning_rate: Annotated[float, Meta(gt=0)] = 1.5e-4
    head_learning_rate: Annotated[float, Meta(gt=0)] = 1e-3
    frozen_layers: Annotated[int, Meta(ge=0)] = 0
    batch_documents: Positive = 3
    negative_share: SomeOrAll = 1.0  # of the rows with no entity, drawn anew for each epoch
    substitution_rate: Share = 0.25
    substitution_types: tuple[str, ...] = ()
    noise_rate: Share = 0.0
    averaging_decay: Share = 0.995
    model: ModelOptions = ModelOptions()


class Recipe(Training, frozen=True, forbid_unknown_fields=True):
    document_rows: Positive = 8  # rows with no paper id form pseudo-documents of this many
    development_every: Annotated[int, Meta(ge=2)] = 10  # every n-th document is held out
    most_papers: Positive = 2000
    taught_share: SomeOrAll = 0.04  # of the papers' sentences: the likeliest go to the teachers
    taught_per_epoch: SomeOrAll = 0.35  # of the sentences that the teachers labelled
    screen_share: SomeOrAll = 0.04  # of the papers' text
    teachers: tuple[Training, ...] = ()


@dataclass(frozen=True, slots=True)
class ExtractorConfig:
    fingerprint: str  # a hash of the folder's other files; papers remember it
    types: tuple[str, ...]
    hidden_width: int
    threshold: float
    model: ModelOptions
    format_version: int = FORMAT_VERSION


def read_recipe(path: Path) -> Recipe:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Recipe)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        raise UsageError(f"cannot use the recipe {path}: {error}") from None


def read_config(folder: Path) -> ExtractorConfig:
    try:
        config = msgspec.json.decode((folder / CONFIG_FILE).read_bytes(), type=ExtractorConfig)
    except (OSError, msgspec.DecodeError) as error:
        raise UsageError(f"{folder} is no extractor folder ({error}); `kgbuild train` makes one") from None
    if config.format_version > FORMAT_VERSION:
        raise UsageError(f"the extractor in {folder} was made by a newer kgbuild; upgrade kgbuild")
    return config
