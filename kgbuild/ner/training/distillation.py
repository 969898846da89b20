"""Teachers label the likeliest sentences of unlabelled papers, and those become the student's lessons."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

import msgspec
import torch

from kgbuild.ner.config import Recipe, Training
from kgbuild.ner.screen import Screen
from kgbuild.ner.tagger import Tagger
from kgbuild.ner.training.curriculum import Curriculum
from kgbuild.ner.training.lessons import Lesson, Target
from kgbuild.ner.training.material import Material, Progress, sentences_of
from kgbuild.ner.training.screen_fitting import fit_screen, passing_share
from kgbuild.ner.training.teacher_labels import PaperLabels, TeacherLabels, digest
from kgbuild.ner.training.trainer import Trainer

_PAPERS_PER_SHARD = 100
_LONGEST_SENTENCE = 500  # characters; longer ones are tables, which cost much and teach little
_ORDINARY_SHARE = 0.1  # of as many as pass the screen: sentences drawn from all the rest
_WEAKEST_TARGET = 0.03


def distil(
    material: Material, recipe: Recipe, labels_folder: Path, work: Path, device: str, progress: Progress
) -> list[list[Lesson]]:
    """Each paper's sentences that teachers labelled. A teacher is trained only if labels are missing."""
    choose = cache(partial(_chosen_sentences, material, recipe))
    all_labels = []
    for number, teacher in enumerate(recipe.teachers, start=1):
        name = teacher_name(teacher, material)
        labels = TeacherLabels(labels_folder / name)
        if missing := [paper for paper in material.papers if paper not in labels.by_paper]:
            trainer = Trainer(teacher, Curriculum(material), torch.device(device))
            trained = trainer.run(work / f"{name}.pt", partial(progress, f"Training teacher {number}"))
            on_paper = partial(progress, f"Labelling with teacher {number}")
            _label(trained.tagger, {paper: choose()[paper] for paper in missing}, labels, on_paper)
        all_labels.append(labels)
    return [
        list(_lessons(sentences_of(paper), [labels.by_paper[name] for labels in all_labels]))
        for name, paper in material.papers.items()
    ]


def teacher_name(teacher: Training, material: Material) -> str:
    """Labels serve again only for the same settings and the same labelled rows."""
    encoder = re.sub(r"[^\w.-]", "", Path(teacher.encoder).name)
    return f"{encoder}-{digest(msgspec.json.encode([teacher, material.dataset.documents]).decode())}"


def _chosen_sentences(material: Material, recipe: Recipe) -> dict[str, list[str]]:
    """Those that a first screen passes, which are entities and hard negatives, and a few ordinary ones."""
    plain = material.plain_sentences()
    weights = fit_screen(
        [*map(Lesson.of, material.dataset.examples), *map(Lesson, plain)], material.spellings
    )
    screen = Screen(passing_share(weights, plain, recipe.taught_share))
    random, ordinary_share = Random(recipe.seed), _ORDINARY_SHARE * recipe.taught_share
    chosen: dict[str, list[str]] = {name: [] for name in material.papers}
    seen = set()  # checklists repeat their questions in hundreds of papers
    for name, paper in material.papers.items():
        for sentence in sentences_of(paper):
            is_new = len(sentence) <= _LONGEST_SENTENCE and sentence not in seen
            if is_new and (random.random() < ordinary_share or screen.passes(sentence)):
                chosen[name].append(sentence)
                seen.add(sentence)
    return chosen


def _label(
    tagger: Tagger,
    papers: Mapping[str, list[str]],
    labels: TeacherLabels,
    on_paper: Callable[[int, int], None],
) -> None:
    names = list(papers)
    for first in range(0, len(names), _PAPERS_PER_SHARD):
        shard: dict[str, PaperLabels] = {name: {} for name in names[first : first + _PAPERS_PER_SHARD]}
        sentences = [sentence for name in shard for sentence in papers[name]]
        document_of = [number for number, name in enumerate(shard) for _ in papers[name]]
        targets = [shard[name].setdefault(digest(s), []) for name in shard for s in papers[name]]
        for number, found in tagger.candidates(tagger.read(enumerate(sentences)), document_of):
            for kind, probability in found.probabilities.items():
                if (centred := _centred(probability, tagger.threshold)) >= _WEAKEST_TARGET:
                    targets[number].append(Target(*found.span, kind, round(centred, 2)))
        labels.add(list(shard.items()))
        on_paper(first + len(shard), len(names))


def _centred(probability: float, threshold: float) -> float:
    """With its odds scaled so that the teacher's best threshold comes to one half.

    >>> _centred(0.75, threshold=0.75), _centred(1.0, threshold=0.75)
    (0.5, 1.0)
    """
    scaled = probability * (1 - threshold)
    return scaled / (scaled + (1 - probability) * threshold)


def _lessons(sentences: Sequence[str], by_teacher: Sequence[PaperLabels]) -> Iterator[Lesson]:
    """Each span gets the mean probability of the teachers that read its sentence."""
    for sentence in dict.fromkeys(sentences):
        key = digest(sentence)
        if opinions := [labels[key] for labels in by_teacher if key in labels]:
            means = defaultdict[tuple[int, int, str], float](float)
            for start, end, kind, probability in (target for targets in opinions for target in targets):
                means[start, end, kind] += probability / len(opinions)
            yield Lesson(sentence, tuple(Target(*span, mean) for span, mean in sorted(means.items())))
