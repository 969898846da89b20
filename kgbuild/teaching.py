"""Gathers what training needs from the other stages: sentences of real papers, and the catalogues' names."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from kgbuild.analysis import load_tasks, read_task
from kgbuild.link.catalogue import load_catalogue
from kgbuild.ner.config import SHIPPED_RECIPE, read_recipe
from kgbuild.ner.datasets import split_examples
from kgbuild.ner.devices import resolve_device
from kgbuild.read import find_files
from kgbuild.records import GRAPH_TYPES, Document

_MOST_PAPERS = 300
_SENTENCE_STRIDE = 4


def train_extractor(
    data: Path,
    folder: Path,
    recipe_path: Path | None,
    papers: Sequence[Path],
    device: str,
    progress: Callable[[int, int], None],
) -> None:
    recipe = read_recipe(recipe_path or SHIPPED_RECIPE)
    dataset = split_examples(data, recipe)
    plain_sentences = list(_plain_sentences(papers))
    names = _catalogue_names() if GRAPH_TYPES.intersection(dataset.types) else []

    from kgbuild.ner.building import build_extractor  # slow to import, so wrong input is refused first

    build_extractor(dataset, folder, recipe, plain_sentences, names, resolve_device(device), progress)


def _plain_sentences(papers: Sequence[Path]) -> Iterator[str]:
    documents = (read_task(task) for path in find_files(papers) for task in load_tasks(path))
    for document in islice((read for read in documents if isinstance(read, Document)), _MOST_PAPERS):
        yield from (document.text[start:end] for start, end in document.sentences[::_SENTENCE_STRIDE])


def _catalogue_names() -> list[str]:
    catalogue = load_catalogue()
    devices = [name for device in catalogue.hardware for name in (device.name, *device.aliases)]
    entries = [*catalogue.software, *catalogue.platforms]
    return devices + [
        name for entry in entries for name in entry.spellings if name not in entry.needs_context
    ]
