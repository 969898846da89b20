"""How long the computing took, as wall hours or device-hours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kgbuild.link.device_names import lower_case
from kgbuild.link.quantities import NUMBER_WORD, number_value, tidy
from kgbuild.link.roles import role_of
from kgbuild.records import Document, Role, Span

_REACH = 200
_HOURS_IN = {"s": 1 / 3600, "mi": 1 / 60, "h": 1, "d": 24, "w": 7 * 24, "mo": 30 * 24, "y": 365 * 24}
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}

_UNIT = re.compile(r"(?:hours?|hrs?|days?|weeks?|months?|years?|min(?:ute)?s?|seconds|h(?<=[\d ]h))\b")
_NUMBER = rf"(?:(?<![\w.,])(?:\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,7}})(?:\.\d{{1,4}})?|{NUMBER_WORD})"
_DEVICE = (
    r"(?:(?:nvidia |tesla |rtx ?)?[a-z]{0,2}\d{2,4}x?|[gtcn]pu(?:[ -]?v\d\w?)?|core|chip|device|accelerator)"
)
_AMOUNT_BEFORE = re.compile(
    rf"(?:(?:(?P<least>{_NUMBER})(?: ?[-–~∼] ?| to | or )|between (?P<from>{_NUMBER}) and )?"
    rf"(?P<number>{_NUMBER})(?P<and_half> and a half)?(?: ?(?P<scale>k|m|thousand|million)(?=[ -]))?\+?"
    r"|\b(?P<half>half )?an?(?= ))"
    rf"(?: (?:more|extra|additional|full|wall[ -]clock))?(?P<device>(?:[ -]{_DEVICE}|[gtc]pu){{1,3}})?(?P<gap>[ ·×*-]?)\Z"
)
_SMALLER_PART = re.compile(
    r",? ?(?:and )?(?P<number>\d{1,2}) ?(?P<unit>hours?|hrs?|h|min(?:ute)?s?|m|seconds?|s)\b"
)

_HEDGE = (
    r"(?:(?:about|around|approximately|approx\.?|roughly|nearly|almost|only|just|over|under|less than|more than|up to"
    r"|at most|at least|some(?:where)?|close to|an? (?:average|total|maximum|further|additional) of|on average|in total"
    r"|us|from|between|another|an estimated|a little|slightly|typically|circa|ca\.),? |[~∼≈<>] ?){0,4}\(?\Z"
)
_TAKES_BEFORE = re.compile(
    r"\b(?:t(?:ook|akes?|aking|aken)|last(?:s|ed|ing)|requir(?:e[ds]?|ing)|need(?:s|ed)?|costs?|consum(?:e[ds]?|ing)"
    r"|spen[dt]s?|(?:finish|complet|converg)\w* (?:[\w-]+ ){0,5}?(?:in|within|after)"
    r"|(?:run-? ?times?|(?:training|running|tuning|computation(?:al)?|compute|execution|clock|inference|total|gpu) "
    rf"(?:time|duration|cost|budget)s?)\b[^;]{{0,90}}?) ?{_HEDGE}"
)
_RUNS_FOR_BEFORE = re.compile(
    r"(?:train|tun(?:e|ing)|\br[au]n|[gt]pu|\bepochs|\bsteps|\biterations)[^;]{0,120}?"
    rf"(?:\b(?:for|in|within) |\(){_HEDGE}"
)
_COMPUTING_AFTER = re.compile(
    r" (?:of |for |to |in )?(?:(?:the|total|model) )?(?:(?:pre-?)?train(?:ing)?\b(?! (?:data|set|audio|speech|corpus|sampl))"
    r"|fine-?tun|comput(?:e|ation)|run-? ?time|wall)|\)? (?:on|with|using) [^,;]{0,40}?(?:[gtc]pu|nvidia|rtx|[avh]100)"
)
_COMPUTING = re.compile(
    r"train|tun(?:e|ing)|\bruns?\b|run-? ?time|running|experiment|epoch|inference|decod|comput|[gtc]pu|nvidia|[avh]100"
    r"|[rg]tx|converge|simulation|\bmodels?\b|evaluat|optimi[sz]"
)
_DATA_AFTER = re.compile(
    r"\)?[ -](?:(?:of|worth of) (?!(?:\w+ )?(?:(?:pre-?)?training(?! (?:data|set|audio|speech))|train time|fine-?tuning(?! data)|comput|[gtc]pu|run|wall))"
    r"|(?:[\w-]+ ){0,2}?(?:data|datasets?|speech|audio|recordings?|corpus|subset|videos?|clips?|segments?)\b"
    r"|ago|old|long|ahead|later|earlier|prior|before|post|a (?:day|week)|per (?:day|week|speaker|language))"
)
_NOT_COMPUTING = re.compile(
    r"\b(?:annotat|participant|(?:crowd)?workers?\b|raters?\b|volunteer|patient|subjects?\b|listener|student(?:s\b)|experts?\b"
    r"|humans?\b|manual|paid|wage|interview|session|incubat|cultured|mice|rats\b|animals?\b|stirred|centrifug|°c|hits?\b"
    r"|forecast|horizon)"
)
_HARDWARE = re.compile(r"[gt]pu|nvidia|[avh]100|[rg]tx")
_PART = r"(?:epoch|step|iteration|batch|sample|example|instance|image|sentence|query|document|round|episode)"
_PART_AFTER = re.compile(rf"\)?(?: ?/ ?| (?:\w+ ){{0,2}}?(?:per|each|an?|one|every) (?:\w+ )?){_PART}\b")
_PART_BEFORE = re.compile(
    rf"\b(?:each|one|per|every|single|an)[ -](?:\w+ )?{_PART}\b(?:(?!total)[^;,]){{0,70}}\Z"
)
_IN_LIST = re.compile(r"[^;]{0,70}?(?:,|\band|\bor|\bto|/|\bvs\.?|\bversus) ?" + _HEDGE)


@dataclass(frozen=True, slots=True)
class StatedTime:
    """A range gives its upper end. A time for one epoch or one sample is not `is_whole_run`."""

    span: Span
    hours: float
    unit: Literal["wall", "device"]
    role: Role
    is_range: bool
    is_whole_run: bool


def find_times(document: Document) -> Iterator[StatedTime]:
    """Times of computing, in the order of the text: not hours of speech, of annotation or of incubation."""
    lower = lower_case(document.text)
    last_end = None
    for unit in _UNIT.finditer(lower):
        if last_end and unit.start() < last_end:
            continue
        amount = _AMOUNT_BEFORE.search(lower, max(0, unit.start() - 50), unit.start())
        if not amount or not _is_amount(amount, unit[0]):
            continue
        hours, end = _hours(lower, amount, unit)
        span = amount.start(), end
        left, right = document.sentences[document.sentence_index(span[0])]
        window = max(left, span[0] - _REACH), min(right, end + _REACH)
        in_list = last_end is not None and last_end > left and bool(_IN_LIST.match(lower, last_end, span[0]))
        is_whole_run = not (_PART_AFTER.match(lower, end) or _PART_BEFORE.search(lower, window[0], span[0]))
        if unit[0] == "seconds" and not (is_whole_run and "train" in lower[window[0] : span[0]]):
            continue
        if hours and (amount["device"] or _is_computing_time(lower, span, window, in_list, unit[0])):
            last_end = end
            yield StatedTime(
                span,
                tidy(hours),
                "device" if amount["device"] else "wall",
                role_of(document, span),
                is_range=bool(amount["least"] or amount["from"]),
                is_whole_run=is_whole_run,
            )


def _is_amount(amount: re.Match[str], unit: str) -> bool:
    if amount["device"]:
        return bool(amount["number"]) and bool(re.search("[a-z]", amount["device"]))
    if amount["gap"] not in ("", " ") or unit.startswith("year"):
        return False
    return bool(amount["number"]) or unit in ("hour", "day", "week", "month", "minute")


def _hours(lower: str, amount: re.Match[str], unit: re.Match[str]) -> tuple[float, int]:
    """The hours, and the end of their words: "2 days and 6 hours" is one time."""
    value = number_value(amount["number"]) if amount["number"] else 0.5 if amount["half"] else 1
    value = (value + 0.5 * bool(amount["and_half"])) * _SCALES.get(amount["scale"], 1)
    size = _hours_in(unit[0])
    hours, end = value * size, unit.end()
    while (part := _SMALLER_PART.match(lower, end)) and size / 61 < _hours_in(part["unit"]) < size:
        size = _hours_in(part["unit"])
        hours, end = hours + int(part["number"]) * size, part.end()
    return hours, end


def _hours_in(unit: str) -> float:
    return _HOURS_IN["mo" if unit.startswith("mo") else "mi" if unit.startswith("m") else unit[0]]


def _is_computing_time(lower: str, span: Span, window: Span, in_list: bool, unit: str) -> bool:
    (start, end), (left, right) = span, window
    on_hardware = _HARDWARE.search(lower, left, right)
    if _DATA_AFTER.match(lower, end, right) or (
        _NOT_COMPUTING.search(lower, left, right) and not on_hardware
    ):
        return False
    takes = _TAKES_BEFORE.search(lower, left, start) and _COMPUTING.search(lower, left, right)
    if takes or unit == "seconds":
        return bool(takes)
    if in_list or _COMPUTING_AFTER.match(lower, end, right):
        return True
    runs_for = _RUNS_FOR_BEFORE.search(lower, left, start)
    # A bracket after a data set's name gives its size, so brackets count only beside hardware or steps.
    return bool(
        runs_for
        and (
            "(" not in lower[start - 18 : start]
            or on_hardware
            or "epochs" in runs_for[0]
            or "steps" in runs_for[0]
        )
    )
