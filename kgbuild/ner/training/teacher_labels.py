"""A teacher's labels on disk. They outlast its weights, and hold none of the papers' text."""

import hashlib
import lzma
from collections.abc import Sequence
from pathlib import Path

import msgspec

from kgbuild.errors import UsageError
from kgbuild.ner.training.lessons import Target

PaperLabels = dict[str, list[Target]]  # by the sentence's digest
_SUFFIX = ".json.xz"


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=5).hexdigest()


class TeacherLabels:
    """A folder of shards, each with the labels of some papers. A shard is written whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.by_paper: dict[str, PaperLabels] = {}
        for shard in sorted(folder.glob(f"*{_SUFFIX}")):
            try:
                text = lzma.decompress(shard.read_bytes())
                self.by_paper |= msgspec.json.decode(text, type=dict[str, PaperLabels])
            except (lzma.LZMAError, msgspec.DecodeError) as error:
                raise UsageError(f"the labels in {shard} are damaged ({error}); delete that file") from None

    def add(self, papers: Sequence[tuple[str, PaperLabels]]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        shard = self._folder / (digest(" ".join(name for name, _ in papers)) + _SUFFIX)
        (unfinished := shard.with_suffix(".part")).write_bytes(
            lzma.compress(msgspec.json.encode(dict(papers)))
        )
        unfinished.replace(shard)
        self.by_paper.update(papers)
