"""The whole recipe: teachers and their labels, then the student with its screen and its judge."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import msgspec
import torch
import transformers

from kgbuild.errors import UsageError
from kgbuild.ner import config
from kgbuild.ner.config import Recipe
from kgbuild.ner.extractor import Extractor, load_tagger
from kgbuild.ner.programs import PROGRAMS_FILE
from kgbuild.ner.screen import Screen, ScreenWeights
from kgbuild.ner.training.card import Measurements, model_card
from kgbuild.ner.training.curriculum import Curriculum
from kgbuild.ner.training.distillation import distil
from kgbuild.ner.training.folder import save_tagger, stamp
from kgbuild.ner.training.judge_fitting import Paper, fit_judge
from kgbuild.ner.training.lessons import Lesson
from kgbuild.ner.training.material import Material, Progress
from kgbuild.ner.training.scoring import HeldOutScores, n_unreachable
from kgbuild.ner.training.screen_fitting import fit_screen, passing_share, with_cues
from kgbuild.ner.training.trainer import Trainer


def build_extractor(
    material: Material, recipe: Recipe, folder: Path, labels: Path | None, device: str, progress: Progress
) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    dataset, work = material.dataset, _claim_folder(folder, material, recipe)

    by_paper = distil(material, recipe, labels or work / "labels", work, device, progress)
    rows = recipe.document_rows
    documents = [
        lessons[start : start + rows] for lessons in by_paper for start in range(0, len(lessons), rows)
    ]
    curriculum = Curriculum(material, documents, recipe.taught_per_epoch)
    trainer = Trainer(recipe, curriculum, torch.device(device))
    trained = trainer.run(work / "student.pt", partial(progress, "Training"))
    trained.network.mixed_precision = False
    save_tagger(folder, trained)

    taught = [lesson for lessons in by_paper for lesson in lessons]
    screen = _screen(material, taught, recipe)
    (folder / config.SCREEN_FILE).write_bytes(msgspec.json.encode(screen, order="deterministic"))
    tagger = load_tagger(folder, "cpu", torch.get_num_threads())
    judge = None
    if material.labelled_programs and material.papers:
        papers = list(_read_papers(Extractor(tagger, Screen(screen), judge=None), material, progress))
        programs = material.labelled_programs, material.catalogued_programs
        judge = fit_judge(papers, *programs, folder / PROGRAMS_FILE, recipe.seed)
    stamp(folder, config.read_config(folder))

    measurements = Measurements(
        dataset=dataset,
        n_unreachable=n_unreachable(dataset.examples, recipe.model.max_span_words),
        n_papers=len(material.papers),
        n_taught=len(taught),
        epoch=trained.best.epoch,
        full_precision_f1=HeldOutScores(trained.tagger, dataset.held_out).exact_f1(tagger.threshold),
        int8_f1=HeldOutScores(tagger, dataset.held_out).exact_f1(tagger.threshold),
        judge=judge,
    )
    (folder / config.RECIPE_FILE).write_bytes(msgspec.toml.encode(recipe))
    card = model_card(recipe, config.read_config(folder), measurements)
    (folder / config.CARD_FILE).write_text(card, "utf-8")
    shutil.rmtree(work)


def _screen(material: Material, taught: Sequence[Lesson], recipe: Recipe) -> ScreenWeights:
    """A sentence of the papers that no teacher read counts as one with no entity, as nearly all are."""
    plain, read = material.plain_sentences(), {lesson.text for lesson in taught}
    unread = [Lesson(sentence) for sentence in plain if sentence not in read]
    screen = fit_screen([*map(Lesson.of, material.dataset.examples), *taught, *unread], material.spellings)
    return with_cues(passing_share(screen, plain, recipe.screen_share) if plain else screen, material.cues)


def _read_papers(extractor: Extractor, material: Material, progress: Progress) -> Iterator[Paper]:
    for done, paper in enumerate(material.papers.values(), start=1):
        yield paper, extractor.find_mentions(paper)
        progress("Finding names for the judge", done, len(material.papers))


def _claim_folder(folder: Path, material: Material, recipe: Recipe) -> Path:
    """Make the folder, and in it one for checkpoints, from which only the same data and recipe go on."""
    run = hashlib.sha256(msgspec.json.encode([material.dataset, list(material.papers), recipe])).hexdigest()
    work = folder / f"unfinished-{run[:12]}"
    if not work.exists() and folder.exists() and any(folder.iterdir()):
        raise UsageError(
            f"{folder} is not empty, and holds no unfinished run of this recipe; name a new folder"
        )
    work.mkdir(parents=True, exist_ok=True)
    return work
