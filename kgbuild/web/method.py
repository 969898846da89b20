"""What read a graph's papers, and how often it is known to be wrong."""

from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files

import msgspec

from kgbuild.ner.config import SHIPPED_EXTRACTOR, read_config
from kgbuild.query.overview import Overview


@dataclass(frozen=True, slots=True)
class Measurement:
    title: str
    method: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class Method:
    version: str
    shipped_extractor: str
    other_extractors: dict[str, int]  # the papers that each read; the measurements do not hold for those
    measurements: tuple[Measurement, ...]


def method_of(overview: Overview) -> Method:
    shipped = read_config(SHIPPED_EXTRACTOR).fingerprint
    others = {name: n_papers for name, n_papers in overview.extractors.items() if name != shipped}
    return Method(version("kgbuild"), shipped, others, measurements())


def measurements() -> tuple[Measurement, ...]:
    content = (files("kgbuild.web") / "accuracy.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, tuple[Measurement, ...]])["measurement"]
