"""Whether a bare code is a device here. A10 is also an equation, T4 a hormone, and P100 a brain wave."""

import re
from collections.abc import Collection, Sequence

from kgbuild.link.hardware.device_names import BRAND, NODE_NOUN
from kgbuild.link.hardware.devices import DeviceMatch
from kgbuild.link.hardware.quantities import COUNT, MEMORY_SIZE, TIMES
from kgbuild.link.passages import Passage, any_of
from kgbuild.link.tables import in_table_row, rows_above
from kgbuild.records import Document

_HARDWARE_WORD = any_of("[gct]pus?, nvidia, vram, cuda, colab, kaggle, hardware, accelerators?, cards")
_HARDWARE = re.compile(rf"\b{_HARDWARE_WORD}\b")
_COMPUTING_WORD = any_of(
    "(?:pre-?)?train(?:s|ed|ing)?, (?:fine-? ?)?tun(?:e[ds]?|ing), r[au]n(?:s|ning)?, runtimes?, inference, "
    r"latency, throughput, experiments?, comput(?:e|ed|ing|ations?|ational), benchmark\w*, timed, speed, "
    r"faster, batch, servers?, workstations?, laptops?, nodes, memory, \d+ ?gb?, fps, rtf, wall.clock, "
    "models?"
)
_COMPUTING = re.compile(rf"\b{_COMPUTING_WORD}\b")

_COUNTED = re.compile(rf"(?:{COUNT}(?: ?{TIMES}|-way)?[ -]|\d{TIMES})\Z")
_PLACED = re.compile(
    r"(?:\b(?:on|using|use[ds]?|with|across|utili[sz]\w+|[gct]pus?:?|hardware:?)"
    rf"(?: (?:the|either|both|only|same)){{0,2}}|\ban?|\bour|hours of|{MEMORY_SIZE}(?: \w+ of(?: the)?)?)"
    r"[ (-]{1,2}\Z"
)
_SIZED = re.compile(rf"[ (_-]{{0,2}}(?:{MEMORY_SIZE}|[x×] ?\d|(?:node|server|workstation|cluster)s?\b)")
_RUN_ON = re.compile(rf"\b(?:on|using|use[ds]?) (?:only |just )?(?:an?|(?:a )?{COUNT}) \Z")
_SINGLE = re.compile(r"\bsingle \Z")
_PHRASE_END = re.compile(r"[.,;)]| (?:for|with|and|in|using)\b")

_LABEL = any_of(
    "eqs?, eqns?, equations?, inequality, tables?, tab, figs?, figures?, appendix, sections?, stages?, "
    "lemma, theorem, assumptions?, tasks?, grade, layers?, steps?, conditions?"
)
_LABELLED = re.compile(rf"\b{_LABEL}\.? ?\(?\Z")
_MEASURE = any_of(
    "of, components?, amplitudes?, waves?, peaks?, levels?, values?, scores?, norms?, loss, penalty, "
    "distance, regulari[sz]ation, cache, speakers?, learners?, tumou?rs?, cells?, vertebra"
)
_MEASURED = re.compile(rf" (?:{_MEASURE}\b|[=<>≥≤])")
_USUAL_NEXT_WORD = any_of(
    r"\w+(?:ed|ing|ly), an?, the, and, or, but, for, with, without, in, on, at, to, from, by, as, per, "
    "each, over, under, via, across, during, after, before, until, within, instead, rather, than, that, "
    "which, where, when, while, whereas, because, since, so, if, we, it, is, are, was, were, has, have, had, "
    "can, could, would, should, may, might, will, does, did, takes?, took, r[au]ns?, achieves?, gives?, "
    f"gave, needs?, requires?, uses?, only, alone, {NODE_NOUN}s?, clusters?, devices?, units?, cores?, "
    f"hours?, days?, time, timings, throughput, memory, setup, hardware, {BRAND}"
)
# "the A40 motorway", "the M40 and M60 subsets"
_DESCRIBES_A_NOUN = re.compile(
    rf"(?:(?:,|,? and|,? or|/) ?[a-z]\d{{1,3}}){{0,4}} (?!{_USUAL_NEXT_WORD}\b)[a-z]{{3,}}\b"
)
_NEXT_CODE = re.compile(r"[ ,|]{1,3}([a-z]\d{1,2})\b")
_LIST_GAP = re.compile(r"[^.;]{0,40}?(?:,|/|\band|\bor|&)(?: an?| the| \w+ ?[x×]?)? ?")
_CLOSE_LIST_GAP = re.compile(r"(?:, |/|,? (?:and|or) )(?:an? |\w+ )?")


def confirmed_devices(
    document: Document, lower: str, matches: Sequence[DeviceMatch], found_by_model: Collection[DeviceMatch]
) -> list[DeviceMatch]:
    """The matches that are devices. A bare code needs words to bear it out, whatever the model says."""
    certain_devices = {match.device for match in matches if match.certain}
    starts = {match.span[0] for match in matches}
    has_gpus = "gpu" in lower
    candidates, verdicts = [], []
    for match in matches:
        sentence = Passage.around(document, lower, match.span)
        name = document.text[slice(*match.span)]
        is_known = match.device in certain_devices
        if match.certain or not (
            _is_something_else(sentence, match, name)
            or _is_in_series(sentence, match, starts)
            or (not is_known and _describes_a_noun(sentence, match))
        ):
            by_model = match in found_by_model
            vouchers = is_known + (by_model and has_gpus)
            candidates.append(match)
            verdicts.append(match.certain or _reads_as_device(sentence, match, vouchers, by_model))
    _spread_through_lists(lower, candidates, verdicts)
    return [match for match, is_device in zip(candidates, verdicts, strict=True) if is_device]


def _is_something_else(sentence: Passage, match: DeviceMatch, name: str) -> bool:
    start, end = match.span
    is_labelled = sentence.before(_LABELLED, start, reach=15) or sentence.after(_MEASURED, end)
    return bool(is_labelled) or (name.isalpha() and name.islower())


def _describes_a_noun(sentence: Passage, match: DeviceMatch) -> bool:
    has_noun = not match.plural and sentence.after(_DESCRIBES_A_NOUN, match.span[1])
    return bool(has_noun) and not _speaks_of_hardware(sentence, match)


def _is_in_series(sentence: Passage, match: DeviceMatch, device_starts: set[int]) -> bool:
    """Whether the next word is a like code that is no device, as in "A09, A10, A11"."""
    like_code = sentence.after(_NEXT_CODE, match.span[1])
    if not like_code or like_code.start(1) in device_starts:
        return False
    name = sentence[match.span]
    return like_code[1][0] == name[0] and len(like_code[1]) == len(name)


def _reads_as_device(sentence: Passage, match: DeviceMatch, vouchers: int, by_model: bool) -> bool:
    """It takes a phrase such as "four T4s" or "on one A40", or else one strong sign and one more of any kind.

    The `vouchers` are strong: a certain naming elsewhere, and the model's span in a paper that has GPUs.
    """
    (start, end), name = match.span, sentence[match.span]
    counted = bool(sentence.before(_COUNTED, start, reach=25))
    placed = counted or bool(sentence.before(_PLACED, start, reach=40) or sentence.after(_SIZED, end))
    hardware = _speaks_of_hardware(sentence, match)
    computing = hardware or sentence.has(_COMPUTING)
    stands_alone = bool(sentence.before(_RUN_ON, start) and sentence.after(_PHRASE_END, end))
    if name.rstrip("s").isdigit():  # "on a 4090."
        return computing and bool(stands_alone or (counted and (vouchers or hardware or match.plural)))
    # As T4 and Titan are.
    is_common = len(name.replace("-", "")) <= 2 or (name.isalpha() and not name.startswith("tpu"))
    could_be_patients = is_common and not by_model and not sentence.before(_SINGLE, start)  # "on 12 T4 and…"
    if counted and (match.plural or (stands_alone and not could_be_patients)):
        return True
    if is_common:
        return computing and placed + hardware + vouchers + (by_model and not vouchers) >= 2
    strong = (placed or match.plural) + hardware + vouchers
    return strong >= 1 and strong + computing + by_model + (counted and len(name) > 3) >= 2


def _speaks_of_hardware(sentence: Passage, match: DeviceMatch) -> bool:
    """Whether the rest of the sentence does, or the heading of the name's table."""
    lower, (start, end) = sentence.lower, match.span
    if _HARDWARE.search(lower, sentence.start, start) or _HARDWARE.search(lower, end, sentence.end):
        return True
    return in_table_row(lower, start) and any(map(_HARDWARE.search, rows_above(lower, start)))


def _spread_through_lists(lower: str, matches: list[DeviceMatch], verdicts: list[bool]) -> None:
    """In "V100 and A100 GPUs" and "an RTX 3090 for one task and a T4", one device vouches for the other."""
    gaps = [(index, matches[index - 1].span[1], matches[index].span[0]) for index in range(1, len(matches))]
    for index, start, end in gaps:
        verdicts[index] |= verdicts[index - 1] and bool(_LIST_GAP.fullmatch(lower, start, end))
    for index, start, end in reversed(gaps):
        verdicts[index - 1] |= verdicts[index] and bool(_CLOSE_LIST_GAP.fullmatch(lower, start, end))
