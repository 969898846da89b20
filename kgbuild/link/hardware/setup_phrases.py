"""The noun phrase around one device: `count × memory NAME memory noun × count, with memory`."""

import math
import re
from dataclasses import dataclass, field
from typing import Literal

from kgbuild.link.hardware.device_names import BRAND, DEVICE_NOUN, FORM_FACTOR, NODE_NOUN
from kgbuild.link.hardware.device_sightings import DeviceSighting
from kgbuild.link.hardware.quantities import COUNT, COUNT_RANGE, TIMES, Count, number_value, read_count
from kgbuild.link.hardware.setup_memory import MEMORY_LIST, Memory, is_real_size, memory_after, memory_beside
from kgbuild.link.passages import Match, Passage, any_of
from kgbuild.records import Span

_MOST_WORDS = 8  # on each side of a name
_TIME_UNIT = any_of("hour, hr, day, week, month, year, minute") + r"s?\b"
_CLOCK_RATE = r"\d{1,2}(?:\.\d{1,2})? ?ghz"

_ADJECTIVE = any_of(
    "such, dedicated, identical, standard, parallel, separate, distributed, local, shared, additional, "
    "powerful, commercial, commodity, physical, connected, preemptible, laptop, desktop, "
    "older, newer, rented, available, high end, high performance, "
    "[a-z]+-(?:[a-z]+ed|end|performance|memory|generation), "
    "(?:consumer|server|enterprise|data ?center)(?:[ -]grade|[ -]level|[ -]class)?, kaggle, colab, google, "
    "cloud, aws, asus, gigabyte, msi, evga, (?:piece|card|unit|chip|gpu|instance)s? of(?: type)?"
)
_WORD_BEFORE = re.compile(
    rf"(?:(?P<memory>{MEMORY_LIST})\)?(?: (?:of )?(?:v?ram|memory))?"
    r"(?: (?:version|variant|edition)s? of(?: the)?)?"
    rf"|(?P<cores>{COUNT})[ -]?(?:core|chip)s?(?: of)?"
    r"|nvidia \([^()]{1,45}\)"  # journals ask for the maker's address
    rf"|\b(?:{_ADJECTIVE}|{BRAND}|{FORM_FACTOR}|{_CLOCK_RATE}))[ _(-]{{0,2}}\Z"
)
_EDITION = any_of(
    "ada, lovelace, generation, architecture, blower, turbo, oc, gaming, laptop, "
    "(?:founders|server) edition, colab, cloud, ai, single"
)
_WORD_AFTER = re.compile(
    rf"[ _()-]{{0,3}}(?:(?:(?P<multiple>\d{{1,3}}) ?{TIMES} ?)?(?P<memory>{MEMORY_LIST})"
    r"(?: (?:of )?(?:gpu )?(?:v?ram|memory))?"
    rf"|(?:(?P<noun>{DEVICE_NOUN}|device|unit)(?P<plural>s)?|(?P<cores>cores?)"
    rf"|{BRAND}|{FORM_FACTOR}|{_EDITION}|(?:@ ?)?{_CLOCK_RATE}|\d{{1,3}}[ -]core)(?![a-z]))"
)

_PRODUCT_BEFORE = re.compile(rf"(?P<count>{COUNT}(?: ?{TIMES} ?{COUNT}){{1,2}})(?: ?{TIMES})?[ -]?\Z")
_COUNTS_BEFORE = (
    # 2 of the 8
    re.compile(
        rf"(?P<count>{COUNT}) (?:out )?of (?:(?:the|these|its|our)(?: \w+['’]s)? (?:{COUNT} )?|{COUNT} )\Z"
    ),
    _PRODUCT_BEFORE,
    re.compile(rf"(?P<count>{COUNT_RANGE})(?: ?{TIMES})?[ -]?\(?\Z"),
    re.compile(rf"(?P<count>{COUNT})(?: \({COUNT}\))?(?: ?{TIMES}|-way)?[ -]?\(?\Z"),  # eight (8)
)
_COUNT_AFTER = re.compile(
    rf"\)?[ (]{{0,2}}{TIMES} ?(?P<count>{COUNT})(?![a-z]| ?gi?b| {_TIME_UNIT})"
    rf"| ?\((?:n ?= ?(?P<sample>{COUNT})|(?P<bracketed>{COUNT}) ?{TIMES})\)"
    rf"|(?:,| ?\() ?(?P<listed>{COUNT}) "
    r"(?:cards|units|of them|in total|in all|per (?:job|run|model|experiment))\b"
    rf"|\)?(?:,| ?\() ?(?P<each>{COUNT})(?= per {NODE_NOUN})"
)
_NUMBER_OF_BEFORE = re.compile(r"(?:\bnumber of|\bno\. of|# ?(?:of)?) ?\Z")
_NUMBER_OF_AFTER = re.compile(rf"(?: used)?(?: is| was| ?[:=|])?(?: set to)? (?P<count>{COUNT})(?! \|? ?\d)")
_LABEL = any_of(
    r"tables?, fig(?:ure)?s?\.?, sections?, appendix, stage, phase, version, cuda, ubuntu, windows, python, "
    "size, length, seed"
)
# A number that belongs to what stands before it: a label, a setting or a name.
_TAKES_A_NUMBER = re.compile(rf"(?:\b{_LABEL}(?: of| is| to)? |= ?|[a-z]\d?-|\b[a-z]\.|(?<!\bo)[a-wyz]|tx)\Z")
_CELL_BEFORE = re.compile(r"\d \Z")
_YEAR = re.compile(r"20(?:0[1-9]|[1-3]\d)")
_ARTICLE_BEFORE = re.compile(
    r"\b(?:(?P<generic>of|than|as|like|for|to|each is|each was) )?(?P<article>an?|the) \Z"
)
# A later noun that owns the article or the count: "a V100 environment", "three GPU types".
_HEAD_NOUN_AFTER = re.compile(
    r"-[a-z]{2}| "
    + any_of(
        "environment, platform, setup, memory, budget, allocation, infrastructure, pool, runtime, "
        r"implementation, types?\b, kinds\b, models\b, vendors, generations, configurations"
    )
)
_TIME_AFTER = re.compile(rf"[ -]?{_TIME_UNIT}")

_NODE_AFTER = re.compile(
    rf"\)?[ -](?:comput(?:e|ing) |based |pod )?(?:{NODE_NOUN}|cluster)(?P<plural>e?s)?\b"
)
_NODES_BEFORE = re.compile(rf"(?P<count>{COUNT}) \Z")
_GLUE = re.compile(rf"-| ?{TIMES}")
_TPU_SIZE_AFTER = re.compile(
    r"[ ,(]{1,3}(?:(?:with|in|using|of) )?(?:an? )?"
    rf"(?P<size>\d{{1,2}}(?: ?[x×] ?\d{{1,2}}){{1,2}}\b|{COUNT}(?= (?:(?P<cores>cores)|chips)))"
)


@dataclass(slots=True)
class Phrase:
    """What one sighting's own words say. Binding then fills it from the words further off."""

    sighting: DeviceSighting
    span: Span
    count: Count | None = None
    count_span: Span | None = None  # None for the "a" of "a V100"
    count_unit: Literal["device", "core"] = "device"
    nodes: Count | None = None  # the 4 of "4 A100 nodes"
    memory_gb: tuple[float, ...] = ()
    has_noun: bool = False
    is_plural: bool = False
    is_singular: bool = False  # "the A100 GPU" is one card, unless it recalls a counted set-up
    names_cores: bool = False
    names_node: bool = False
    names_time: bool = False  # "A100 GPU hours"
    marks: list[Span] = field(default_factory=list)

    def set_count(self, match: Match, group: str = "count") -> None:
        self.count, self.count_span = read_count(match[group]), match.span(group)
        self.marks.append(self.count_span)

    def set_memory(self, memory: Memory | None) -> None:
        if memory and not self.memory_gb:
            self.memory_gb = memory.sizes_gb
            self.marks.append(memory.span)

    def absorb(self, plain: "Phrase") -> None:
        """Take what a plain "8 GPUs" says of this device."""
        if plain.count and (plain.count_span or not self.count):
            self.count, self.count_span = plain.count, plain.count_span
        self.nodes = self.nodes or plain.nodes
        self.memory_gb = self.memory_gb or plain.memory_gb
        self.marks.extend(plain.marks)
        # A "per node" or an "in total" after the noun now follows this phrase.
        self.span = self.span[0], max(self.span[1], plain.span[1])


def read_phrase(passage: Passage, sighting: DeviceSighting) -> Phrase:
    """The passage is the text that the phrase may take: its sentence, between the devices on either side."""
    is_noun = sighting.device is None or sighting.kind == "tpu"
    phrase = Phrase(sighting, sighting.span, has_noun=is_noun, is_plural=sighting.plural)
    _read_words_before(passage, phrase)
    _read_words_after(passage, phrase)
    phrase.names_time = bool(passage.after(_TIME_AFTER, phrase.span[1]))
    if phrase.names_time or (phrase.names_cores and sighting.kind != "tpu"):
        return phrase

    node = passage.after(_NODE_AFTER, phrase.span[1])
    phrase.names_node = bool(node) or (_is_dgx(passage, phrase) and not phrase.has_noun)
    if phrase.count is None and not passage.after(_HEAD_NOUN_AFTER, phrase.span[1]):
        _read_count_before(passage, phrase)
    if phrase.names_node and not sighting.slice_cores:
        _read_nodes(passage, phrase, is_one_node=node is not None and not node["plural"])
    if phrase.count_span is None:
        _read_count_after(passage, phrase)
    end = node.end() if node else phrase.span[1]
    if sighting.kind == "tpu":
        _read_tpu_size(passage, phrase, end)
    phrase.set_memory(memory_after(passage, end, sighting, phrase.count.most if phrase.count else 1))
    return phrase


def _is_dgx(passage: Passage, phrase: Phrase) -> bool:
    """Whether a count before the name is one of DGX systems, unlike that of "an 8-GPU DGX A100"."""
    name = passage[phrase.sighting.span]
    return "dgx" in name and not name.startswith("gpu")


def _read_words_before(passage: Passage, phrase: Phrase) -> None:
    for _ in range(_MOST_WORDS):
        word = passage.before(_WORD_BEFORE, phrase.span[0])
        if not word:
            return
        start = word.start()
        if word["memory"] and (memory := memory_beside(passage, word.span("memory"), phrase.sighting)):
            phrase.set_memory(memory)
            start = memory.span[0]
        if word["cores"] and phrase.sighting.kind == "tpu":
            phrase.set_count(word, "cores")
            phrase.count_unit = "core" if "core" in word[0] else "device"
        phrase.span = start, phrase.span[1]


def _read_words_after(passage: Passage, phrase: Phrase) -> None:
    for _ in range(_MOST_WORDS):
        word = passage.after(_WORD_AFTER, phrase.span[1])
        if not word:
            return
        if word["memory"]:
            phrase.set_memory(memory_beside(passage, word.span("memory"), phrase.sighting))
        if word["multiple"] and phrase.memory_gb and is_real_size(phrase.memory_gb[0], phrase.sighting):
            phrase.set_count(word, "multiple")
        if word["noun"]:
            phrase.has_noun, phrase.is_plural = True, bool(word["plural"])
        phrase.names_cores |= bool(word["cores"])
        phrase.span = phrase.span[0], word.end()


def _read_count_before(passage: Passage, phrase: Phrase) -> None:
    for pattern in _COUNTS_BEFORE:
        match = passage.before(pattern, phrase.span[0])
        if match and _is_free_number(passage, match, phrase):
            phrase.set_count(match)
            phrase.count = _product(match["count"]) if pattern is _PRODUCT_BEFORE else phrase.count
            phrase.span = match.start(), phrase.span[1]
            return
    article = passage.before(_ARTICLE_BEFORE, phrase.span[0], reach=15)
    if not article or phrase.is_plural or phrase.names_node:
        return
    if article["article"] == "the":
        phrase.is_singular = phrase.has_noun
    elif article["generic"]:  # "the power draw of an H100"
        phrase.is_singular = True
    else:
        phrase.count = Count(1, 1)


def _read_count_after(passage: Passage, phrase: Phrase) -> None:
    """Read "T4 x2" and "the number of GPUs is 8"."""
    start, end = phrase.span
    match = passage.after(_NUMBER_OF_AFTER if passage.before(_NUMBER_OF_BEFORE, start) else _COUNT_AFTER, end)
    if match:
        phrase.set_count(match, match.lastgroup or "count")
        phrase.span = start, match.end()


def _is_free_number(passage: Passage, match: Match, phrase: Phrase) -> bool:
    if not match["count"][0].isdigit():
        return True
    is_cell = passage.before(_CELL_BEFORE, match.start()) and not passage.after(_GLUE, match.end("count"))
    has_aside = match[0].endswith("(") and not phrase.has_noun  # "in Study 3 (RTX 4060)"
    is_taken = _YEAR.fullmatch(match["count"]) or passage.before(_TAKES_A_NUMBER, match.start(), reach=16)
    return not (is_cell or has_aside or is_taken)


def _read_nodes(passage: Passage, phrase: Phrase, is_one_node: bool) -> None:
    """Tell "4 A100 nodes" from "a 4 A100 node", "a single GPU node" and "two 8×A100 nodes"."""
    if phrase.count is None or phrase.count_span is None:
        return
    if outer := passage.before(_NODES_BEFORE, phrase.count_span[0], reach=20):
        phrase.nodes = read_count(outer["count"])
        phrase.marks.append(outer.span("count"))
        return
    is_glued = passage.after(_GLUE, phrase.count_span[1])
    counts_devices = is_glued or (is_one_node and (phrase.count.most > 1 or phrase.has_noun))
    if not counts_devices or _is_dgx(passage, phrase):
        phrase.nodes, phrase.count, phrase.count_span = phrase.count, None, None


def _read_tpu_size(passage: Passage, phrase: Phrase, end: int) -> None:
    """A slice such as v3-8, a topology such as 4x4, or "with 8 cores"."""
    if cores := phrase.sighting.slice_cores:
        counts_slices = phrase.count_unit == "device" and not phrase.names_cores
        slices = (
            phrase.count if phrase.count and counts_slices and phrase.count.most != cores else Count(1, 1)
        )
        phrase.count, phrase.count_unit = slices.times(Count(cores, cores)), "core"
        phrase.count_span = phrase.count_span or phrase.sighting.span
        return
    size = passage.after(_TPU_SIZE_AFTER, end)
    if size and (phrase.count is None or phrase.count.most == 1):
        phrase.set_count(size, "size")
        phrase.count, phrase.names_cores = _product(size["size"]), bool(size["cores"])
    if phrase.count and phrase.names_cores:
        phrase.count_unit = "core"


def _product(factors: str) -> Count:
    total = int(math.prod(number_value(factor) for factor in re.findall(COUNT, factors)))
    return Count(total, total)
