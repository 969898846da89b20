"""Joins by similarity, for uncatalogued software that a paper misspells or gives its maker's name.

Embeddings alone rate PyTorch and PyTorch Lightning as near twins, so a pair must also pass hard guards.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from kgbuild.link.catalogue import Catalogue
from kgbuild.link.embeddings import embed
from kgbuild.link.spelling import WORD, spelling_key
from kgbuild.records import PaperRecord

_LEAST_SIMILARITY = 0.6
_SHORTEST_WITH_A_TYPO = 8  # shorter names a letter apart are often different things: OpenCV and OpenCL
# Words that say who made a tool, or what sort of thing it is, and never which one.
_MAKERS = {"apache", "deepmind", "facebook", "gnu", "google", "ibm", "intel", "meta", "microsoft", "nvidia"}
_SORTS = {"the", "python", "library", "toolkit", "toolbox", "package", "software", "framework", "tool"}
_EMPTY_WORDS = _MAKERS | _SORTS


def similar_joins(records: Iterable[PaperRecord], catalogue: Catalogue) -> list[tuple[str, str]]:
    """Each uncatalogued name of software, paired with the most similar name that may be the same thing."""
    written = {form for record in records for tool in record.software for form in tool.surface_forms}
    unknown = sorted(form for form in written if not catalogue.names.lookup(form))
    if not unknown:
        return []
    known = sorted(s for entry in catalogue.software for s in entry.spellings if s not in entry.needs_context)
    names = unknown + known
    vectors = embed(names)
    joins = []
    for name, vector in zip(unknown, vectors, strict=False):
        similarity = vectors @ vector
        near = sorted((similarity >= _LEAST_SIMILARITY).nonzero()[0], key=lambda index: -similarity[index])
        if twin := next((names[index] for index in near if may_be_one_thing(name, names[index])), None):
            joins.append((name, twin))
    return joins


def may_be_one_thing(left: str, right: str) -> bool:
    """The guards: the same numbers and qualifiers, with at most a plural or one typing error between them."""
    if spelling_key(left) == spelling_key(right) or re.findall(r"\d+", left) != re.findall(r"\d+", right):
        return False
    first, second = _core(left), _core(right)
    if not first or not second:
        return False
    return first == second or _is_one_typo_apart(first, second)


def _core(name: str) -> str:
    singular = re.sub(r"(?<=[a-z]{4})s$", "", name)  # the S of VITS or Codec-S is no plural
    return "".join(word for word in WORD.findall(singular.casefold()) if word not in _EMPTY_WORDS)


def _is_one_typo_apart(first: str, second: str) -> bool:
    # A letter at either end makes another tool: Whisper and WhisperX, PyTorch and GPyTorch.
    if (
        max(len(first), len(second)) < _SHORTEST_WITH_A_TYPO
        or first[0] != second[0]
        or first[-1] != second[-1]
    ):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    is_one_dropped = abs(len(first) - len(second)) == 1 and shared == min(len(first), len(second))
    is_swap = sorted(first) == sorted(second) and shared == len(first) - 1
    return is_one_dropped or is_swap
