"""Lengths of time as papers write them: "3-4 days", "2h 30m", "half an hour", "1.2k A100 GPU-hours"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kgbuild.link.hardware.quantities import NUMBER_WORD, number_value, tidy
from kgbuild.link.passages import Match, any_of
from kgbuild.records import Span

NUMBER = rf"(?:(?<![\w.,])(?:\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,7}})(?:\.\d{{1,4}})?|{NUMBER_WORD})"

_HOURS_BY_INITIAL = {"s": 1 / 3600, "m": 1 / 60, "h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}
_HOURS_IN_MONTH = 30 * 24
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}

_UNIT = re.compile(
    r"(?:hours?|hrs?|days?|weeks?|months?|years?|min(?:ute)?s?|seconds|h(?<=[\d ]h))\b"
    r"|h(?<=\dh)(?=[0-5]\d(?:m|\b(?! gpu)))"
)
_DEVICE = any_of(
    r"(?:nvidia |tesla )?(?:rtx ?|[a-z]|mi|gh)\d{2,4}x?, [gtcn]pu(?:[ -]?v\d\w?)?, core, chip, device, "
    "accelerator"
)
_AMOUNT_BEFORE = re.compile(
    rf"(?:(?P<range>{NUMBER}(?: ?[-–~∼] ?| to | or )|between {NUMBER} and )?"
    rf"(?P<number>{NUMBER})(?::(?P<sixtieths>[0-5]\d))?(?P<and_half> and a half)?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})(?=[ -]))?\+?"
    r"|\b(?P<half>half )?an?(?= ))"
    r"(?: (?:more|extra|additional|full|calendar|wall[ -]clock))?"
    rf"(?:(?P<device>(?:[ -]{_DEVICE}|[gtc]pu){{1,3}})[ ·×*-]?| ?)\Z"
)
_DEVICE_AFTER = re.compile(rf" of {_DEVICE}(?: gpu)?[ -](?:time|comput)")
_FRACTION_AFTER = re.compile(r" and a half\b(?![ -](?:hour|day|week|month))|(?<=\dh)(?P<minutes>\d\d)\b")
_SMALLER_PART = re.compile(
    r",? ?(?:and )?(?P<number>\d{1,2}) ?(?P<unit>hours?|hrs?|min(?:ute)?s?|seconds?|[hms])\b"
)


class TimeSpan(NamedTuple):
    """A range gives its upper end."""

    span: Span
    hours: float
    of_devices: bool = False
    is_range: bool = False


def find_time_spans(lower: str) -> Iterator[TimeSpan]:
    end = 0
    for unit in _UNIT.finditer(lower):
        amount = _AMOUNT_BEFORE.search(lower, max(end, unit.start() - 50), unit.start())
        if amount and _is_amount(amount, unit[0]):
            hours, end = _with_smaller_parts(lower, _value(amount), unit)
            of_devices = bool(amount["device"] or _DEVICE_AFTER.match(lower, end))
            yield TimeSpan((amount.start(), end), tidy(hours), of_devices, bool(amount["range"]))


def hours_in(unit: str) -> float:
    return _HOURS_IN_MONTH if unit.startswith("mo") else _HOURS_BY_INITIAL[unit[0]]


def _is_amount(amount: Match, unit: str) -> bool:
    """Nothing runs for years but the sum of many devices, and "a GPU hour" is a price's unit."""
    if amount["device"]:
        return bool(amount["number"])
    return not unit.startswith("year") and (
        bool(amount["number"]) or unit in ("hour", "day", "week", "month")
    )


def _value(amount: Match) -> float:
    value = number_value(amount["number"]) if amount["number"] else 0.5 if amount["half"] else 1
    fraction = 0.5 if amount["and_half"] else int(amount["sixtieths"] or 0) / 60
    return (value + fraction) * _SCALES.get(amount["scale"], 1)


def _with_smaller_parts(lower: str, value: float, unit: Match) -> tuple[float, int]:
    """The hours and the end of their words, as "2 days and 6 hours" is one time."""
    size = hours_in(unit[0])
    hours, end = value * size, unit.end()
    if rest := _FRACTION_AFTER.match(lower, end):  # "an hour and a half", "1h30"
        return hours + (int(rest["minutes"]) / 60 if rest["minutes"] else size / 2), rest.end()
    while (part := _SMALLER_PART.match(lower, end)) and size / 61 < hours_in(part["unit"]) < size:
        size = hours_in(part["unit"])
        hours, end = hours + int(part["number"]) * size, part.end()
    return hours, end
