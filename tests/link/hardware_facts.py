"""Hardware facts of a short text that marks the model's spans: {{device}}, [[count]] and <<memory>>."""

import re
from functools import cache
from importlib.resources import files

from kgbuild.link.hardware.devices import DeviceCatalogue
from kgbuild.link.hardware.setups import link_hardware
from kgbuild.read.text import read_text
from kgbuild.records import COUNT, DEVICE, MEMORY, Mention

SHIPPED = files("kgbuild.ontology") / "hardware.csv"
TYPES = {"{{": DEVICE, "[[": COUNT, "<<": MEMORY}
MARKED = re.compile(r"(\{\{|\[\[|<<)(.*?)(?:\}\}|\]\]|>>)")


@cache
def devices():
    return DeviceCatalogue.load([SHIPPED])


def link(marked, section="Experiments"):
    document = read_text(f"{section}\n\n{MARKED.sub(lambda mark: mark[2], marked)}\n")
    mentions, start = [], 0
    for bracket, words in MARKED.findall(marked):
        start = document.text.index(words, start)
        mentions.append(Mention(start, start + len(words), TYPES[bracket], {TYPES[bracket]: 0.9}))
    return link_hardware(document, mentions, devices())


def summary(setups, role="used"):
    """Each set-up as "count×device:GB", with no vendor for NVIDIA and only what the paper states."""
    return [
        (f"{setup.count}×" if setup.count else "")
        + (setup.device or setup.kind.upper()).removeprefix("NVIDIA ")
        + (f":{setup.memory_gb}" if setup.memory_source == "stated" else "")
        for setup in setups
        if setup.role == role
    ]


def used(marked, section="Experiments"):
    return "; ".join(summary(link(marked, section)[0]))
