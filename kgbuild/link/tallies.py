"""The sums over a corpus for one spelling key, and what they decide about a paper's sighting."""

from collections import Counter
from dataclasses import dataclass, field

from kgbuild.link.memory import Memory, NameType, mixed
from kgbuild.link.software.readings import Support
from kgbuild.link.software.sightings import Sighting

# The judgements, in thousandths, that make an uncatalogued name a program.
_PROGRAM = 800  # below it, most are methods or glued words
_VOUCHED_PROGRAM = 500  # where other papers judge so too, or it has a version such as 2.4
_SHOWN_PROGRAM = 300  # where the wording shows one too; set on held-out names
_SURE_PROGRAM = 900  # whatever other papers say


@dataclass(slots=True)
class Tally:
    spellings: Counter[str] = field(default_factory=Counter)  # papers by spelling
    memory: Memory = field(default_factory=Memory)
    papers: int = 0
    program: int = 0  # the sum of the papers' judgements

    def add(self, sighting: Sighting) -> None:
        self.spellings.update(sighting.spellings)
        self.papers += 1
        self.program += sighting.program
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
        return "software" if settled in ("software", "none") and self._is_program(sighting) else "none"

    def _is_program(self, sighting: Sighting) -> bool:
        own, needed = sighting.program, _PROGRAM
        is_vouched = self.program - own >= _VOUCHED_PROGRAM * max(1, self.papers - 1)
        if sighting.support >= Support.SHOWN:
            needed = _SHOWN_PROGRAM
        elif is_vouched or "." in (sighting.version or ""):
            needed = _VOUCHED_PROGRAM
        return own >= _SURE_PROGRAM or mixed(own, self.program, self.papers) >= needed
