"""Linking across papers. It keeps sums by name, so the order of the papers never matters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kgbuild.link.amend import apply_to_paper, on_device, with_setups
from kgbuild.link.catalogue import Catalogue
from kgbuild.link.corrections import Correction, Corrections
from kgbuild.link.hardware.devices import Device
from kgbuild.link.nodes import Join, Node, Nodes, NoEffectError, acronym_joins
from kgbuild.link.software.acronyms import Acronym
from kgbuild.link.software.sightings import MOST_EVIDENCE, Sighting
from kgbuild.link.spelling import spelling_key
from kgbuild.link.tallies import Tally
from kgbuild.records import Facts, Platform, Setup, Software


@dataclass(frozen=True, slots=True)
class LinkedPaper:
    """A paper's facts on its own, and all that `link_corpus` needs to settle them among other papers."""

    facts: Facts
    sightings: tuple[Sighting, ...] = ()
    acronyms: tuple[Acronym, ...] = ()


class Corpus:
    def __init__(self, tallies: Mapping[str, Tally], nodes: Nodes, corrections: Corrections) -> None:
        self.tallies, self.nodes = tallies, nodes
        self._corrections = corrections
        self._by_paper: dict[str, list[Correction]] = defaultdict(list)
        for correction in corrections:
            if correction.paper:
                self._by_paper[_plain_id(correction.paper)].append(correction)

    def facts(self, paper_ids: Sequence[str], linked: LinkedPaper) -> Facts:
        """The facts of one of the corpus's papers, which has these ids."""
        return self._corrected(paper_ids, linked, idle={})

    def idle_corrections(self, papers: Iterable[tuple[Sequence[str], LinkedPaper]]) -> list[str]:
        """A line for each correction that changes nothing, with the cause. Pass every paper."""
        idle = dict(self.nodes.idle)
        unseen = set(self._by_paper)
        for paper_ids, linked in papers if unseen else ():
            if named := self._by_paper.keys() & set(map(_plain_id, paper_ids)):
                unseen -= named
                self._corrected(paper_ids, linked, idle)
        idle |= {c.place: f"no paper has the id '{c.paper}'" for id_ in unseen for c in self._by_paper[id_]}
        return [f"{c.place} changes nothing: {idle[c.place]}" for c in self._corrections if c.place in idle]

    def _corrected(self, paper_ids: Sequence[str], linked: LinkedPaper, idle: dict[str, str]) -> Facts:
        facts = self._settled(linked)
        own = [c for id_ in set(map(_plain_id, paper_ids)) for c in self._by_paper.get(id_, ())]
        for correction in sorted(own, key=self._corrections.index):
            try:
                facts = apply_to_paper(correction, facts, self.nodes)
            except NoEffectError as error:
                idle[correction.place] = str(error)
        return facts

    def _settled(self, linked: LinkedPaper) -> Facts:
        groups: dict[tuple[str, Node], list[Sighting]] = defaultdict(list)
        for sighting in linked.sightings:
            fact_type = self.tallies[sighting.key].fact_type(sighting)
            if fact_type != "none" and (node := self.nodes.of_key(sighting.key)):
                groups[node.category or fact_type, node].append(sighting)
        software, cloud = [], []
        for (category, node), group in sorted(groups.items(), key=lambda item: item[0][1].id):
            if category == "software":
                software.append(Software(version=_version(group), **_shared_fields(node, group)))
            else:
                cloud.append(Platform(**_shared_fields(node, group)))
        overruled = {sighting.key for sighting in linked.sightings if self._is_stray_device(sighting)}
        facts = with_setups(linked.facts, [self._settled_setup(s, overruled) for s in linked.facts.setups])
        return replace(facts, software=tuple(software), cloud=tuple(cloud))

    def _is_stray_device(self, sighting: Sighting) -> bool:
        if sighting.vote is None or sighting.vote.type != "device":
            return False
        return self.tallies[sighting.key].settled_type(sighting) in ("software", "platform")

    def _settled_setup(self, setup: Setup, overruled: set[str]) -> Setup | None:
        if setup.device is None:
            return setup
        if not setup.catalogued and overruled.intersection(map(spelling_key, setup.surface_forms)):
            return None
        node = self.nodes.of_device(setup.device)
        return on_device(setup, node) if node else None


def link_corpus(
    papers: Iterable[LinkedPaper],
    catalogue: Catalogue,
    corrections: Corrections,
    joins: Iterable[tuple[str, str]] = (),
) -> Corpus:
    """Walks the papers once. `joins` are the pairs of names that `similar_joins` found."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    devices: dict[str, Device] = {}
    acronyms: set[Acronym] = set()
    for paper in papers:
        for sighting in paper.sightings:
            tallies[sighting.key].add(sighting)
        for device in filter(None, map(_device_of, paper.facts.setups)):
            devices[device.id] = min(device, devices.get(device.id, device), key=repr)
        acronyms.update(paper.acronyms)
    devices |= {device.id: device for device in catalogue.hardware if device.id in devices}
    similar = [Join(spelling_key(left), spelling_key(right), "similar name") for left, right in joins]
    tallies = dict(tallies)
    nodes = Nodes(tallies, devices, acronym_joins(acronyms) + similar, catalogue, corrections)
    return Corpus(tallies, nodes, corrections)


def _device_of(setup: Setup) -> Device | None:
    if setup.device is None:
        return None
    return Device(
        name=setup.device,
        kind=setup.kind,
        vendor=setup.vendor,
        year=setup.device_year,
        catalogued=setup.catalogued,
    )


def _plain_id(paper_id: str) -> str:
    """A paper's id as people type it too: in any case, without its scheme or an arXiv version."""
    return re.sub(r"^(?:arxiv|acl|doi|text): ?|(?<=\.\d{5})v\d+$|(?<=\.\d{4})v\d+$", "", paper_id.casefold())


def _telling(group: list[Sighting]) -> list[Sighting]:
    """The sightings that give a fact its role, those with a version first."""
    used = [sighting for sighting in group if sighting.role == "used"]
    return sorted(used or group, key=lambda sighting: (sighting.version is None, -sighting.support))


def _version(group: list[Sighting]) -> str | None:
    return _telling(group)[0].version


def _shared_fields(node: Node, group: list[Sighting]) -> dict[str, Any]:
    telling = _telling(group)
    evidence = {item.text: item for sighting in telling for item in sighting.evidence}
    return {
        "name": node.name,
        "id": node.id,
        "kind": node.kind,
        "catalogued": node.category is not None,
        "surface_forms": tuple(sorted(spelling for sighting in group for spelling in sighting.spellings)),
        "role": telling[0].role,
        "found_by": "model" if any(sighting.found_by == "model" for sighting in group) else "catalogue",
        "evidence": tuple(evidence.values())[:MOST_EVIDENCE],
    }
