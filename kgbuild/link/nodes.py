"""One node for each thing: which names are the same, by catalogue, acronym, similarity and correction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from kgbuild.link.catalogue import Catalogue
from kgbuild.link.corrections import Correction, Corrections
from kgbuild.link.hardware.devices import Device
from kgbuild.link.software.acronyms import Acronym
from kgbuild.link.software.lexicon import Entry
from kgbuild.link.spelling import spelling_key, uncatalogued_id
from kgbuild.link.tallies import Tally


@dataclass(frozen=True, slots=True)
class Node:
    # None if uncatalogued: then each paper's reading says whether it is software or a platform.
    category: Literal["hardware", "software", "platform"] | None
    id: str
    name: str
    kind: str | None = None
    device: Device | None = None

    @classmethod
    def of_entry(cls, entry: Entry) -> "Node":
        return cls(
            "platform" if entry.category == "platform" else "software", entry.id, entry.name, entry.kind
        )

    @classmethod
    def of_device(cls, device: Device) -> "Node":
        return cls("hardware", device.id, device.name, device.kind, device)


class Join(NamedTuple):
    left: str  # both are spelling keys
    right: str
    reason: str


class NoEffectError(Exception):
    """A well-formed correction finds nothing to correct. It is kept, as a later paper may need it."""


class Nodes:
    """The node of each spelling key and of each device in a corpus."""

    def __init__(
        self,
        tallies: Mapping[str, Tally],
        devices: Mapping[str, Device],
        joins: Iterable[Join],
        catalogue: Catalogue,
        corrections: Corrections,
    ) -> None:
        self._tallies, self._catalogue = tallies, catalogue
        self._devices = {spelling_key(devices[id_].name): devices[id_] for id_ in sorted(devices)}
        self._split = {spelling_key(c.name) for c in corrections if c.action == "split"}
        self._joined: dict[str, str] = {}  # the key whose node a joined key takes
        self._reasons: dict[str, str] = {}
        self._corrected: dict[Node, Node | None] = {}
        self._new_names: dict[str, Node] = {}
        self.idle: dict[str, str] = {}  # why a correction has no effect, by its place
        known = [join for join in joins if self._is_known(join.left) and self._is_known(join.right)]
        self._joinable = {key for join in known for key in (join.left, join.right)}
        self._join([join for join in known if self._split.isdisjoint((join.left, join.right))])
        for correction in corrections:
            try:
                self._correct(correction)
            except NoEffectError as error:
                self.idle[correction.place] = str(error)

    def of_key(self, key: str) -> Node | None:
        """None if a correction drops it."""
        return self._after_corrections(self._own_node(self._joined.get(key, key)))

    def of_device(self, device_name: str) -> Node | None:
        return self._after_corrections(Node.of_device(self._devices[spelling_key(device_name)]))

    def named(self, name: str) -> Node | None:
        """The node that a person means by a name, in any spelling. None if there is none."""
        node = self._before_corrections(name)
        return self._after_corrections(node) if node else None

    def reason(self, spelling: str) -> str:
        """Why this spelling belongs to its node."""
        key = spelling_key(spelling)
        first, last = self._before_corrections(spelling), self.named(spelling)
        if first and last and first.id != last.id:
            return "merged by a correction"
        if key in self._split:
            return "split off by a correction"
        if key in self._reasons:
            return self._reasons[key]
        if first is None or first.device:
            return "model number"
        if spelling == first.name:
            return "catalogue name" if first.category else "commonest spelling"
        return "same letters and digits" if key == spelling_key(first.name) else "catalogue alias"

    def _entry(self, key: str) -> Entry | None:
        entry = self._catalogue.software.lookup(key) or self._catalogue.platforms.lookup(key)
        return None if entry and key in self._split and key != spelling_key(entry.name) else entry

    def _own_node(self, key: str) -> Node:
        if entry := self._entry(key):
            return Node.of_entry(entry)
        return Node(None, uncatalogued_id(key), self._tallies[key].usual_spelling)

    def _is_known(self, key: str) -> bool:
        return key in self._tallies or self._entry(key) is not None

    def _join(self, joins: list[Join]) -> None:
        if not joins:
            return
        import networkx  # slow to import, and most papers join nothing

        graph = networkx.Graph((left, right, {"reason": reason}) for left, right, reason in sorted(joins))
        for group in networkx.connected_components(graph):
            catalogued = sorted(filter(self._entry, group))
            if len({self._entry(key) for key in catalogued}) > 1:
                continue  # the catalogue says that these differ
            head = catalogued[0] if catalogued else min(group, key=lambda k: (-self._tallies[k].papers, k))
            for key in group - {head, *catalogued}:
                self._joined[key] = head
                self._reasons[key] = min(reason for _, _, reason in graph.edges(key, data="reason"))

    def _before_corrections(self, name: str) -> Node | None:
        key = spelling_key(name)
        if key in self._new_names:
            return self._new_names[key]
        if key in self._devices:
            return Node.of_device(self._devices[key])
        if not self._entry(key) and (device := self._device_named(name)):
            return Node.of_device(self._devices.get(spelling_key(device.name), device))
        return self._own_node(self._joined.get(key, key)) if self._is_known(key) else None

    def _device_named(self, name: str) -> Device | None:
        matches = self._catalogue.hardware.find(name)
        if len(matches) != 1:
            return None
        start, end = matches[0].span
        return matches[0].device if spelling_key(name[:start] + name[end:]) in ("", "gpu", "cpu") else None

    def _after_corrections(self, node: Node) -> Node | None:
        while node in self._corrected:
            if (corrected := self._corrected[node]) is None:
                return None
            node = corrected
        return node

    def _existing(self, name: str) -> Node:
        if node := self.named(name):
            return node
        raise NoEffectError(f"nothing is named '{name}'")

    def _correct(self, correction: Correction) -> None:
        if correction.paper:
            return
        node = self._existing(correction.name)
        if correction.action == "drop":
            self._corrected[node] = None
        elif correction.action == "merge":
            self._merge(node, self._existing(correction.to))
        elif correction.action == "rename":
            self._rename(node, correction.to)
        elif not self._was_split_off(spelling_key(correction.name), node):
            raise NoEffectError(f"'{correction.name}' is no spelling that can be split from {node.name}")

    def _was_split_off(self, key: str, node: Node) -> bool:
        return node.category is None and (
            key in self._joinable or self._catalogue.names.lookup(key) is not None
        )

    def _merge(self, node: Node, target: Node) -> None:
        if node == target:
            raise NoEffectError(f"both names already mean {node.name}")
        if bool(node.device) != bool(target.device):
            raise NoEffectError("hardware merges with hardware only")
        self._corrected[node] = target

    def _rename(self, node: Node, name: str) -> None:
        if self.named(name) not in (None, node):
            raise NoEffectError(f"'{name}' names another node; merge them instead")
        renamed = replace(node, name=name)
        if renamed != node:
            self._corrected.pop(renamed, None)  # a name that it had before
            self._corrected[node] = self._new_names[spelling_key(name)] = renamed


def acronym_joins(acronyms: Iterable[Acronym]) -> list[Join]:
    """An acronym joins its long form, unless papers give it several."""
    long_forms = defaultdict(set)
    for short, long in acronyms:
        long_forms[short].add(long)
    return [
        Join(short, min(longs), "acronym defined in a paper")
        for short, longs in long_forms.items()
        if len(longs) == 1
    ]
