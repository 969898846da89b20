"""Corpus memory: ScdNER's consistency across the papers of a graph, and not only within one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kgbuild.records import CLOUD, DEVICE, SOFTWARE, Mention

NameType = Literal["software", "platform", "device", "none"]

WHOLE = 1000  # votes are integers, so that their sum is the same in any order
_LEAST_FOR_A_TYPE = 0.3  # near the extractor's own threshold
_CONFIDENT = 0.95  # a reading this sure stands, whatever other papers say
_HALF_WEIGHT_AT = 2  # this many other papers weigh as much as the paper's own reading


class Vote(NamedTuple):
    """One paper's probabilities for a name's type, in thousandths."""

    software: int
    platform: int
    device: int
    none: int

    @property
    def type(self) -> NameType:
        types: tuple[NameType, ...] = ("software", "platform", "device")
        share = max(self.software, self.platform, self.device)
        return types[self.index(share)] if share >= _LEAST_FOR_A_TYPE * WHOLE else "none"


_NO_VOTES = Vote(0, 0, 0, 0)


def paper_vote(mentions: Sequence[Mention]) -> Vote:
    """The mentions' mean probabilities, each weighted by its chance of being an entity (equation 2)."""
    weights = [sum(mention.probabilities.values()) for mention in mentions]
    software, platform, device = (
        round(
            WHOLE
            * sum(
                weight * mention.probabilities.get(type_, 0)
                for weight, mention in zip(weights, mentions, strict=True)
            )
            / (sum(weights) or 1)
        )
        for type_ in (SOFTWARE, CLOUD, DEVICE)
    )
    return Vote(software, platform, device, max(0, WHOLE - software - platform - device))


@dataclass(slots=True)
class Memory:
    """The sum of the papers' votes on one name."""

    papers: int = 0
    total: Vote = _NO_VOTES

    def add(self, vote: Vote) -> None:
        self.papers += 1
        self.total = Vote(*(total + share for total, share in zip(self.total, vote, strict=True)))

    def settle(self, own: Vote) -> Vote:
        """A paper's vote, which is among those added, with the others heard."""
        if max(own.software, own.platform, own.device) >= _CONFIDENT * WHOLE:
            return own
        return Vote(*(mixed(share, total, self.papers) for total, share in zip(self.total, own, strict=True)))


def mixed(own: int, total: int, papers: int) -> int:
    """A paper's share, mixed with the other papers' mean at weight n / (n + k). `total` includes it."""
    return (_HALF_WEIGHT_AT * own + total - own) // (max(0, papers - 1) + _HALF_WEIGHT_AT)
