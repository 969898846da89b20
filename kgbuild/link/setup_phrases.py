"""The noun phrase around one device: `count × memory NAME memory noun × count, with memory`.

Every pattern here reads lower-case text, and every offset counts from the start of the paper.
"""

import math
import re
from dataclasses import dataclass, field
from typing import Literal

from kgbuild.link.device_names import BRAND, DEVICE_NOUN, FORM_FACTOR
from kgbuild.link.device_sightings import DeviceSighting
from kgbuild.link.quantities import COUNT, COUNT_RANGE, MEMORY_SIZE, Count, number_value, read_count
from kgbuild.link.setup_memory import MEMORY_LIST, memory_after, read_sizes
from kgbuild.records import Span

NODE_NOUN = r"(?:node|machine|server|host|instance|workstation|system|station|pod|slice|vm|box)"
TIMES = r"(?:[x×*✕]|\$?`?\\times`?\$?)"
_TIME_UNIT = r"(?:hours?|hrs?|days?|weeks?|months?|years?|minutes?)\b"

_ADJECTIVE = (
    r"(?:dedicated|identical|standard|parallel|separate|distributed|local|shared|single(?<=one single)|additional|modern"
    r"|powerful|commercial|commodity|physical|connected|preemptible|laptop|desktop|kaggle|colab|google|cloud|tensor"
    r"|(?:consumer|server|enterprise|data ?center)(?:[ -](?:grade|level|class))?|high[ -](?:end|performance)"
    r"|(?:pieces?|cards?|units?|chips?|gpus?) of(?: type)?|\d{1,2}(?:\.\d{1,2})? ?ghz)"
)
_MODIFIER_BEFORE = re.compile(
    rf"(?:(?P<memory>{MEMORY_LIST})\)?(?: (?:of )?(?:v?ram|memory))?|(?P<cores>{COUNT})[ -]?(?:cores?|chips?)(?: of)?"
    rf"|\b(?:{_ADJECTIVE}|{BRAND}|{FORM_FACTOR}))[ _(-]{{0,2}}\Z"
)
_PRODUCT_BEFORE = re.compile(rf"(?P<count>{COUNT}(?: ?{TIMES} ?{COUNT}){{1,2}})(?: ?{TIMES})?[ -]?\Z")
_COUNT_BEFORE = [
    re.compile(rf"(?P<count>{count})(?: \(\d{{1,4}}\))?(?: ?{TIMES})?[ -]?\(?\Z")
    for count in (COUNT_RANGE, COUNT)
]
_ARTICLE_BEFORE = re.compile(r"\b(?P<article>an?|the) \Z")
# A number that belongs to what stands before it: a label, a setting, a table's other cells, or a name.
_TAKEN_NUMBER = re.compile(
    r"(?:\b(?:tables?|fig(?:ure)?s?\.?|sections?|appendix|stage|phase|version|cuda|ubuntu|windows|python|size"
    r"|epochs?|length|seed|step)(?: of| is| to)? |= ?|\d |[a-z]-|(?<!\bo)[a-wyz])\Z"
)
_TAIL_WORD = re.compile(
    rf"[ _(),/-]{{0,3}}?(?:(?<!,)(?<!, )(?:(?P<multiple>\d{{1,3}}) ?{TIMES} ?)?(?P<memory>{MEMORY_LIST})"
    r"(?! (?:of )?(?:cpu|system|host|main|ddr|disk|ssd|storage))(?: (?:of )?(?:gpu )?(?:v?ram|memory))?"
    rf"|(?<![,/])(?<!, )(?:(?P<noun>{DEVICE_NOUN}|device|unit|(?<=gpu )core)(?P<plural>s)?|(?P<cores>cores?)"
    rf"|{BRAND}|{FORM_FACTOR}|ada|lovelace|generation|blower|founders edition|architecture|colab|cloud|ai"
    r"|server edition|single|@? ?\d\.\d{1,2} ?ghz|\d{1,3}[ -]core)(?![a-z]))"
)
_COUNT_AFTER = re.compile(
    rf"\)?[ (]{{0,2}}{TIMES} ?(?P<count>{COUNT})(?![a-z]| ?gi?b| {_TIME_UNIT})|[ ]?\((?P<bracketed>{COUNT}) ?{TIMES}\)"
)
_TIME_AFTER = re.compile(rf"[ -]?{_TIME_UNIT}")
_NODE_AFTER = re.compile(
    rf"\)?[ -](?:comput(?:e|ing) |based )?(?:{NODE_NOUN}(?P<plural>e?s)?|(?P<cluster>clusters?))\b"
)
_NODES_BEFORE = re.compile(rf"(?P<count>{COUNT}) \Z")
_TPU_SHAPE_AFTER = re.compile(
    r"[ ,(]{1,3}(?:(?:with|in|using|of) )?(?:an? )?"
    rf"(?:(?P<shape>\d{{1,2}}(?: ?[x×] ?\d{{1,2}}){{1,2}})\b|(?P<count>{COUNT}) (?:(?P<cores>cores)|chips))"
)
_MOST_MODIFIERS = 8


@dataclass(slots=True)
class Phrase:
    """What one sighting's own words say. Binding then fills it from the words further off."""

    sighting: DeviceSighting
    span: Span
    count: Count | None = None
    count_span: Span | None = None
    count_unit: Literal["device", "core"] = "device"
    # "the A100 GPU" is one card, unless it recalls a set-up that the paper has counted.
    definite: bool = False
    # The 4 of "4 A100 nodes".
    nodes: Count | None = None
    names_node: bool = False
    names_time: bool = False
    memory_gb: tuple[float, ...] = ()
    marks: list[Span] = field(default_factory=list)

    def set_count(self, count: Count | None, span: Span) -> None:
        self.count, self.count_span = count, span
        self.marks.append(span)

    def set_memory(self, sizes_gb: tuple[float, ...], span: Span) -> None:
        if sizes_gb and not self.memory_gb:
            self.memory_gb = sizes_gb
            self.marks.append(span)


@dataclass(slots=True)
class _Tail:
    has_noun: bool = False
    plural: bool = False
    counts_cores: bool = False


def read_phrase(lower: str, sighting: DeviceSighting, bounds: Span) -> Phrase:
    """`bounds` is the text that the phrase may take: its sentence, between the devices on either side."""
    phrase = Phrase(sighting, sighting.span)
    _read_modifiers(lower, phrase, bounds[0])
    tail = _read_tail(lower, phrase, bounds[1])
    phrase.names_time = bool(_TIME_AFTER.match(lower, phrase.span[1], bounds[1]))
    if phrase.names_time or (tail.counts_cores and sighting.kind != "tpu"):
        return phrase

    node = _NODE_AFTER.match(lower, phrase.span[1], bounds[1])
    phrase.names_node = bool(node) or ("dgx" in lower[slice(*sighting.span)] and not tail.has_noun)
    if phrase.count is None:
        _read_count_before(lower, phrase, tail, bounds[0])
    if phrase.names_node:
        _read_nodes(lower, phrase, tail, node, bounds[0])
    _read_count_after(lower, phrase, bounds[1])
    if sighting.kind == "tpu":
        _read_tpu_size(lower, phrase, tail, bounds[1])
    if found := memory_after(lower, node.end() if node else phrase.span[1], bounds[1], sighting):
        phrase.set_memory(*found)
    return phrase


def _read_modifiers(lower: str, phrase: Phrase, left: int) -> None:
    for _ in range(_MOST_MODIFIERS):
        start, end = phrase.span
        modifier = _MODIFIER_BEFORE.search(lower, max(left, start - 40), start)
        if not modifier:
            return
        if modifier["memory"]:
            sizes, span = read_sizes(lower, modifier.span("memory"), phrase.sighting)
            phrase.set_memory(sizes, span)
            phrase.span = span[0], end
            continue
        if modifier["cores"] and phrase.sighting.kind == "tpu":
            phrase.set_count(read_count(modifier["cores"]), modifier.span("cores"))
            phrase.count_unit = "core" if "core" in modifier[0] else "device"
        phrase.span = modifier.start(), end


def _read_tail(lower: str, phrase: Phrase, right: int) -> _Tail:
    sighting = phrase.sighting
    is_noun = sighting.device is None or sighting.kind == "tpu"
    tail = _Tail(has_noun=is_noun, plural=sighting.plural)
    for _ in range(_MOST_MODIFIERS):
        word = _TAIL_WORD.match(lower, phrase.span[1], right)
        if not word:
            break
        if word["memory"]:
            phrase.set_memory(*read_sizes(lower, word.span("memory"), sighting, word.end()))
        if word["multiple"]:
            phrase.set_count(read_count(word["multiple"]), word.span("multiple"))
        if word["noun"]:
            tail.has_noun, tail.plural = True, bool(word["plural"])
        tail.counts_cores |= bool(word["cores"])
        phrase.span = phrase.span[0], word.end()
    return tail


def _read_count_before(lower: str, phrase: Phrase, tail: _Tail, left: int) -> None:
    start, end = phrase.span
    near = max(left, start - 50)
    for pattern in (_PRODUCT_BEFORE, *_COUNT_BEFORE):
        match = pattern.search(lower, near, start)
        if match and _is_free_number(lower, match, near):
            count = _product(match["count"]) if pattern is _PRODUCT_BEFORE else read_count(match["count"])
            phrase.set_count(count, match.span("count"))
            phrase.span = match.start(), end
            return
    article = _ARTICLE_BEFORE.search(lower, near, start)
    if article and not tail.plural and not phrase.names_node and not _modifies_a_noun(lower, end, tail):
        if article["article"] != "the":
            phrase.count = Count(1, 1)
        phrase.definite = article["article"] == "the" and tail.has_noun


def _is_free_number(lower: str, match: re.Match[str], left: int) -> bool:
    if not match["count"][0].isdigit():
        return True
    is_year = re.fullmatch(r"20[0-3]\d", match["count"]) and match["count"] != "2000"
    return not is_year and not _TAKEN_NUMBER.search(lower, max(left, match.start() - 16), match.start())


def _modifies_a_noun(lower: str, end: int, tail: _Tail) -> bool:
    """Whether the article belongs to a later noun, as in "a V100 GPU environment" or "a GPU-friendly design"."""
    nouns = (
        r" (?:environment|platform|setup|memory|budget|allocation|infrastructure|pool|runtime|implementation)"
    )
    return bool(re.compile(rf"-[a-z]|{nouns}").match(lower, end))


def _read_nodes(lower: str, phrase: Phrase, tail: _Tail, node: re.Match[str] | None, left: int) -> None:
    """Tell "4 A100 nodes" from "a 4×A100 node" and "two 8-GPU nodes"."""
    if phrase.count is None or phrase.count_span is None or phrase.sighting.slice_cores:
        return
    start, end = phrase.count_span
    outer = _NODES_BEFORE.search(lower, max(left, start - 20), start)
    one_node = node is not None and not node["plural"]
    glued = re.compile(rf"-| ?{TIMES}").match(lower, end) and "dgx" not in lower[slice(*phrase.sighting.span)]
    if outer:
        phrase.nodes = read_count(outer["count"])
        phrase.marks.append(outer.span("count"))
    elif not glued and not (one_node and phrase.count.most > 1):
        is_single_gpu = one_node and tail.has_noun and re.search(r"\ba \Z", lower[max(0, start - 3) : start])
        if not is_single_gpu:
            phrase.nodes, phrase.count = phrase.count, None


def _read_count_after(lower: str, phrase: Phrase, right: int) -> None:
    after = _COUNT_AFTER.match(lower, phrase.span[1], right)
    if after and phrase.count_span is None:
        group = "count" if after["count"] else "bracketed"
        phrase.set_count(read_count(after[group]), after.span(group))
        phrase.span = phrase.span[0], after.end()


def _read_tpu_size(lower: str, phrase: Phrase, tail: _Tail, right: int) -> None:
    if cores := phrase.sighting.slice_cores:
        is_count_of_slices = phrase.count and phrase.count_unit == "device" and phrase.count.most != cores
        slices = (
            phrase.count if phrase.count and is_count_of_slices and not tail.counts_cores else Count(1, 1)
        )
        phrase.count, phrase.count_unit = slices.times(Count(cores, cores)), "core"
        return
    node = _NODE_AFTER.match(lower, phrase.span[1], right)
    after = _TPU_SHAPE_AFTER.match(lower, node.end() if node else phrase.span[1], right)
    if after and (phrase.count is None or phrase.count.most == 1):
        group = "shape" if after["shape"] else "count"
        phrase.set_count(_product(after[group]), after.span(group))
    if phrase.count and (
        tail.counts_cores or (after and after["cores"] and phrase.count_span == after.span("count"))
    ):
        phrase.count_unit = "core"


def _product(factors: str) -> Count:
    total = int(
        math.prod(
            number_value(factor) for factor in re.findall(COUNT, re.sub(TIMES + r"(?=\s*\d)", " ", factors))
        )
    )
    return Count(total, total)
