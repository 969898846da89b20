"""The sums over a corpus for one spelling key, and what they decide about a paper's sighting."""

from collections import Counter
from dataclasses import dataclass, field

from kgbuild.link.lexicon import Entry
from kgbuild.link.memory import Memory, NameType
from kgbuild.link.sightings import Sighting, Support


@dataclass(slots=True)
class Tally:
    entry: Entry | None = None
    spellings: Counter[str] = field(default_factory=Counter)  # papers by spelling
    memory: Memory = field(default_factory=Memory)
    stated: int = 0  # papers that call it a program

    def add(self, sighting: Sighting) -> None:
        self.entry = sighting.entry
        self.spellings.update(sighting.spellings)
        self.stated += sighting.support == Support.STATED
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
        settled = self.settled_type(sighting)
        if settled == "platform" and sighting.is_platform_in_context:
            return "platform"
        if settled == "software" and (sighting.support == Support.STATED or self._is_known_program(sighting)):
            return "software"
        return "none"

    def _is_known_program(self, sighting: Sighting) -> bool:
        return sighting.support >= Support.USED and self.stated >= 2 and 4 * self.stated >= self.memory.papers
