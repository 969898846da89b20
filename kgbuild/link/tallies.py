"""The sums over a corpus for one spelling key, and what they decide about a paper's sighting."""

import math
from collections import Counter
from dataclasses import dataclass, field

from kgbuild.link.memory import Memory, NameType
from kgbuild.link.readings import Support
from kgbuild.link.sightings import Sighting

# The model's probability of software, in thousandths, that an uncatalogued name needs with each support.
_LEAST_SHARE = {
    Support.STATED: 20,
    Support.SHOWN: 150,
    Support.HINTED: 500,
    Support.USED: math.inf,
    Support.NONE: math.inf,
}


@dataclass(slots=True)
class Tally:
    spellings: Counter[str] = field(default_factory=Counter)  # papers by spelling
    memory: Memory = field(default_factory=Memory)
    shown: int = 0  # papers whose text shows that it is a program

    def add(self, sighting: Sighting) -> None:
        self.spellings.update(sighting.spellings)
        self.shown += sighting.support >= Support.SHOWN
        if sighting.vote:
            self.memory.add(sighting.vote)

    @property
    def usual_spelling(self) -> str:
        return min(self.spellings, key=lambda spelling: (-self.spellings[spelling], spelling))

    def settled_type(self, sighting: Sighting) -> NameType:
        """The model's type for an uncatalogued name, with the other papers heard."""
        return self.memory.settle(sighting.vote).type if sighting.vote else "none"

    def fact_type(self, sighting: Sighting) -> NameType:
        """The kind of fact that a sighting gives. The model's "software" is wider than the graph's."""
        if sighting.entry:
            return "platform" if sighting.entry.category == "platform" else "software"
        if sighting.vote is None:
            return "none"
        vote = self.memory.settle(sighting.vote)
        if vote.type == "platform" and sighting.is_platform_in_context:
            return "platform"
        support = self._support(sighting)
        # The others' doubt drops a name only if no paper's text shows that it is a program.
        share = max(vote.software, sighting.vote.software) if self.shown else vote.software
        is_software = share >= _LEAST_SHARE[support] and vote.software >= max(vote.platform, vote.device)
        return "software" if is_software else "none"

    def _support(self, sighting: Sighting) -> Support:
        """A name that is used here is as good as shown, if enough papers show that it is a program."""
        is_known = self.shown >= 2 and 3 * self.shown >= self.memory.papers
        if is_known and sighting.support >= Support.USED:
            return max(sighting.support, Support.SHOWN)
        return sighting.support
