"""Fits the program judge by logistic regression, and measures it on names that it has not seen."""

import math
import random
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve

from kgbuild.ner.program_candidates import Candidate, find_candidates, name_key
from kgbuild.ner.program_features import Features, PaperView, Vocabulary, spelling_features
from kgbuild.ner.programs import JudgeWeights
from kgbuild.records import Document, Mention
from kgbuild.sheets import read_sheet

Paper = tuple[Document, Sequence[Mention]]

_N_FOLDS = 5
_STEM = 4  # names that begin with as many letters are held out together
_MOST_PAPERS_OF_A_NAME = 12
_FEWEST_NAMES = 10  # of programs, and of others
_COMMON_SHARE = 0.007  # of the papers
_FEWEST_SEEN = 3  # papers of a common word or a famous name, and rows of a feature
_SPELLING_ROW_WEIGHT = 0.4
_NAMES_IN_A_FRAME = 6
_FRAME_ROW_WEIGHT = 0.4
_INVERSE_PENALTY = 0.5
_SMALLEST_WEIGHT = 0.005
_LEAST_PRECISION = 0.75  # on held-out names; it sets the threshold


@dataclass(frozen=True, slots=True)
class JudgeMeasurements:
    """Of the labelled names in the papers, each judged by a fit that saw no name with its first letters."""

    n_papers: int
    n_names: int
    n_programs: int
    precision: float  # these three in percent, counting a name once in each paper
    recall: float
    average_precision: float


class _Row(NamedTuple):
    key: str
    features: Features
    is_program: bool
    weight: float
    is_measured: bool


def shipped_labels() -> dict[str, bool]:
    """The model-labelled names of `ontology/`, and whether each is a program."""
    return _read_labels("labelled_names.tsv", "name")


def _read_labels(file_name: str, column: str) -> dict[str, bool]:
    rows = read_sheet(Path(str(files("kgbuild.ontology"))) / file_name, [column])
    return {row.cells[column]: row.cells["label"] == "program" for row in rows}


def fit_judge(
    papers: Sequence[Paper],
    labelled: Mapping[str, bool],
    catalogued: Mapping[str, bool],
    path: Path,
    seed: int = 1,
) -> JudgeMeasurements | None:
    """Both mappings say whether a name is a program; the catalogue's names teach, but are not measured.

    Nothing is saved, and None returned, if the papers hold too few of the labelled names to learn from.
    """
    labels = {name_key(name): label for name, label in {**labelled, **catalogued}.items()}
    vocabulary = _vocabulary(papers, labels)
    rows = list(_paper_rows(papers, vocabulary, labels, set(map(name_key, catalogued))))
    n_names = Counter(labels[key] for key in {row.key for row in rows if row.is_measured})
    if min(n_names[True], n_names[False]) < _FEWEST_NAMES:
        return None
    names = sorted({*labelled, *catalogued})
    rows += _spelling_rows(names, vocabulary, labels)
    rows += _made_up_rows(names, vocabulary, random.Random(seed))

    table = _Table(rows)
    wanted, chances = table.held_out(seed)
    threshold, precision, recall = _best_threshold(wanted, chances)
    model = table.fit(np.ones(len(rows), bool))
    features = zip(table.feature_names, model.coef_[0].tolist(), strict=True)
    weights = JudgeWeights(
        bias=round(float(model.intercept_[0]) - math.log(threshold / (1 - threshold)), 3),
        features={name: round(weight, 3) for name, weight in features if abs(weight) >= _SMALLEST_WEIGHT},
        vocabulary=vocabulary,
        labels=labels,
    )
    path.write_bytes(msgspec.json.encode(weights, order="deterministic"))
    average = float(average_precision_score(wanted, chances))
    return JudgeMeasurements(
        len(papers), n_names.total(), n_names[True], 100 * precision, 100 * recall, 100 * average
    )


def _vocabulary(papers: Sequence[Paper], labels: Mapping[str, bool]) -> Vocabulary:
    words: Counter[str] = Counter()
    names: Counter[str] = Counter()
    for document, mentions in papers:
        words.update(word for word in set(document.text.split()) if word.isalpha() and word.islower())
        names.update({name_key(document.text[slice(*mention.span)]) for mention in mentions})
    fewest = max(_FEWEST_SEEN, _COMMON_SHARE * len(papers))
    return Vocabulary(
        common_words=frozenset(word for word, n in words.items() if n >= fewest),
        famous_names={key: labels[key] for key, n in names.items() if n >= _FEWEST_SEEN and key in labels},
    )


def _paper_rows(
    papers: Sequence[Paper], vocabulary: Vocabulary, labels: Mapping[str, bool], catalogued: set[str]
) -> Iterator[_Row]:
    seen: dict[str, list[Features]] = {}
    for document, mentions in papers:
        paper = PaperView(document, vocabulary)
        for key, candidate in find_candidates(document.text, mentions, vocabulary.common_words).items():
            if key in labels and len(seen.setdefault(key, [])) < _MOST_PAPERS_OF_A_NAME:
                seen[key].append(paper.features(candidate))
    for key, in_papers in seen.items():
        # Nearly all of the catalogue's names are programs. A feature of their own keeps that out of the bias.
        origin = {"origin catalogue": 3.0} if key in catalogued else {}
        for features in in_papers:
            yield _Row(key, features | origin, labels[key], len(in_papers) ** -0.5, key not in catalogued)


def _spelling_rows(names: Sequence[str], vocabulary: Vocabulary, labels: Mapping[str, bool]) -> list[_Row]:
    """A name that is in no paper still shows how programs are spelled."""
    origin = {"origin list": 3.0}
    return [
        _Row(key, spelling_features(name, vocabulary) | origin, labels[key], _SPELLING_ROW_WEIGHT, False)
        for key, name in {name_key(name): name for name in names}.items()
    ]


def _made_up_rows(names: Sequence[str], vocabulary: Vocabulary, chance: random.Random) -> Iterator[_Row]:
    """Made-up sentences show how other sciences write of programs, kits and databases."""
    rare = [name for name in names if name.isalnum() and name.lower() not in vocabulary.common_words]
    for frame, is_program in _read_labels("labelled_frames.tsv", "sentence").items():
        start = frame.index("{}")
        # Any name may fill a frame, so that its words, and not the spelling, must explain the label.
        for name in chance.choices(rare, k=_NAMES_IN_A_FRAME):
            text = frame.format(name)
            paper = PaperView(Document(text, ((0, len(text)),)), vocabulary)
            features = paper.features(Candidate([(start, start + len(name))]))
            del features["in the opening"]
            features["origin frame"] = 3.0
            yield _Row(name_key(name), features, is_program, _FRAME_ROW_WEIGHT, False)


class _Table:
    def __init__(self, rows: Sequence[_Row]) -> None:
        self._rows = rows
        counts = Counter(name for row in rows for name in row.features)
        vectorizer = DictVectorizer().fit([{name: 1 for name, n in counts.items() if n >= _FEWEST_SEEN}])
        self.feature_names: list[str] = vectorizer.feature_names_
        self._features = vectorizer.transform([row.features for row in rows])
        self._wanted = np.array([row.is_program for row in rows])
        self._weights = np.array([row.weight for row in rows])

    def fit(self, chosen: NDArray[np.bool_]) -> Any:
        model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
        return model.fit(self._features[chosen], self._wanted[chosen], self._weights[chosen])

    def held_out(self, seed: int) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """The measured rows' labels, and their chances by cross-validation."""
        folds = np.array([zlib.crc32(f"{row.key[:_STEM]} {seed}".encode()) % _N_FOLDS for row in self._rows])
        chances = np.zeros(len(folds))
        for fold in np.unique(folds):
            held = folds == fold
            chances[held] = self.fit(~held).predict_proba(self._features[held])[:, 1]
        measured = np.array([row.is_measured for row in self._rows])
        return self._wanted[measured], chances[measured]


def _best_threshold(wanted: NDArray[np.bool_], chances: NDArray[np.float64]) -> tuple[float, float, float]:
    """The lowest threshold that is precise enough, or else the most precise; its precision and recall."""
    precision, recall, thresholds = precision_recall_curve(wanted, chances)
    best = np.argmax(np.minimum(precision[:-1], _LEAST_PRECISION))
    return float(thresholds[best]), float(precision[best]), float(recall[best])
