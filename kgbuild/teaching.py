"""Gathers what training needs from the other stages: real papers, and the catalogues' names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kgbuild.analysis import load_tasks, read_task
from kgbuild.errors import UsageError
from kgbuild.link.catalogue import load_catalogue
from kgbuild.link.distant_labels import distant_labels
from kgbuild.ner.config import Recipe, read_recipe
from kgbuild.ner.devices import resolve_device
from kgbuild.ner.training.datasets import split_examples
from kgbuild.ner.training.material import Material, Progress
from kgbuild.read import find_files
from kgbuild.records import GRAPH_TYPES, SOFTWARE, Document

_DEVICE_CUES = ("gpu", "gpus", "tpu", "tpus", "npu", "npus", "accelerator", "accelerators")
_SOFTWARE_CUES = ("library", "package", "toolkit")


def train_extractor(
    data: Path,
    folder: Path,
    *,
    recipe_path: Path | None,
    development: Path | None,
    papers: Sequence[Path],
    labels: Path | None,
    device: str,
    progress: Progress,
) -> None:
    recipe = read_recipe(recipe_path) if recipe_path else Recipe()
    dataset, device = split_examples(data, recipe, development), resolve_device(device)
    material = Material(dataset, _read_papers(papers, recipe.most_papers, progress))
    if not material.papers and (papers or recipe.teachers):
        cause = (
            "--papers holds no readable paper" if papers else "the recipe's teachers have nothing to label"
        )
        raise UsageError(f"{cause}; give --papers a folder of unlabelled papers")
    if GRAPH_TYPES.intersection(dataset.types):
        material = _with_catalogues(material)

    from kgbuild.ner.training.building import (
        build_extractor,  # slow to import, so wrong input is refused first
    )

    build_extractor(material, recipe, folder, labels, device, progress)


def _read_papers(paths: Sequence[Path], most: int, progress: Progress) -> dict[str, Document]:
    """By a name with no folder in it, so that saved labels find their papers after a move."""
    papers: dict[str, Document] = {}
    for task in (task for path in find_files(paths) for task in load_tasks(path)):
        if isinstance(document := read_task(task), Document):
            name = task[0].member or task[0].path.name
            papers[f"{name} {len(papers)}" if name in papers else name] = document
            progress("Reading papers", len(papers), most)
            if len(papers) == most:
                break
    return papers


def _with_catalogues(material: Material) -> Material:
    from kgbuild.ner.training.judge_fitting import shipped_labels

    catalogue = load_catalogue()
    devices = [name for device in catalogue.hardware for name in (device.name, *device.aliases)]
    entries = [*catalogue.software, *catalogue.platforms]
    tools = [name for entry in entries for name in entry.spellings if name not in entry.needs_context]
    return replace(
        material,
        spellings=devices + tools,
        cues=_DEVICE_CUES + _SOFTWARE_CUES,
        listed_names=sorted(set(tools)),
        known_names={SOFTWARE: sorted(e.name for e in catalogue.software if e.name not in e.needs_context)},
        labelled_programs=shipped_labels(),
        catalogued_programs=distant_labels(catalogue),
    )
