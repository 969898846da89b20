"""Linking one paper: its text and the model's mentions to facts."""

from collections.abc import Sequence
from dataclasses import replace

from kgbuild.link.catalogue import Catalogue
from kgbuild.link.corpus import LinkedPaper, link_corpus
from kgbuild.link.hardware.setups import link_hardware
from kgbuild.link.software.acronyms import defined_acronyms
from kgbuild.link.software.sightings import find_sightings
from kgbuild.records import DEVICE, Document, Facts, Mention


def link_paper(document: Document, mentions: Sequence[Mention], catalogue: Catalogue) -> LinkedPaper:
    hardware_mentions = [m for m in mentions if not _is_mistaken_for_a_device(document, m, catalogue)]
    setups, durations = link_hardware(document, hardware_mentions, catalogue.hardware)
    sightings = find_sightings(document, mentions, catalogue)
    acronyms = set(defined_acronyms(document.text, {sighting.key for sighting in sightings}))
    linked = LinkedPaper(Facts(setups=setups, durations=durations), sightings, tuple(sorted(acronyms)))
    return replace(linked, facts=link_corpus([linked], catalogue, corrections=()).facts((), linked))


def _is_mistaken_for_a_device(document: Document, mention: Mention, catalogue: Catalogue) -> bool:
    """The model often takes Colab or CUDA for hardware."""
    if mention.type != DEVICE:
        return False
    text = document.text[mention.char_start : mention.char_end]
    is_other_name = any(not match.needs_context for match in catalogue.names.find(text))
    return is_other_name and not catalogue.hardware.find(text)
