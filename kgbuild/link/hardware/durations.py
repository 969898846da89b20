"""How long the computing took. Most hours in a paper are something else: speech, annotation, incubation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from kgbuild.link.hardware.quantities import number_value, tidy
from kgbuild.link.hardware.time_spans import NUMBER, TimeSpan, find_time_spans, hours_in
from kgbuild.link.passages import Passage, any_of, lower_paper
from kgbuild.link.roles import role_of
from kgbuild.link.tables import in_table_row, is_row, rows_above
from kgbuild.records import Document, Role, Span

_SHORTEST_HOURS = 1 / 60  # less is a latency
_LONGEST_WALL_HOURS = 365 * 24  # more is a corpus

_HEDGE = any_of(
    r"about, around, approximately, approx\.?, roughly, nearly, almost, only, just, over, under, up to, "
    r"(?:less|fewer|more) than, at most, at least, some, somewhere, close to, on average, in total, totally, "
    r"an? (?:average|total|maximum|further|additional) of, us, from, between, another, an estimated, "
    r"a little, slightly, typically, circa, ca\."
)
_HEDGES = rf"(?:{_HEDGE},? |[~∼≈<>] ?){{0,4}}\(?\Z"
_TIME_NOUN = (
    r"(?:run-? ?time|(?:training|train|running|tuning|computation|computational|computing|compute|execution"
    r"|clock|inference|gpu)[ -](?:time|hour|duration|cost|budget))s?\b"
)
_TAKING = any_of(
    r"t(?:ook|akes?)(?: (?:our|the) (?:model|method|system|algorithm))?, taking, taken, "
    "last(?:s|ed|ing), requir(?:e[ds]?|ing), need(?:s|ed)?, costs?, costing, "
    r"consum(?:e[ds]?|ing), spen[dt]s?, (?:finish|complet|converg)\w* (?:[\w-]+ ){0,5}?(?:in|within|after)"
)
_TAKES_BEFORE = re.compile(rf"\b(?:{_TAKING}|(?:{_TIME_NOUN}|total time)[^;]{{0,90}}?) ?{_HEDGES}")
_RUNNING = any_of(
    r"train(?!(?:ing)? (?:set|data|corpus|split)), tun(?:e|ing), \br[au]n, [gt]pu, \bepochs, \bsteps, "
    r"\biterations"
)
_RUNS_FOR_BEFORE = re.compile(rf"{_RUNNING}[^;]{{0,120}}?\b(?:for|in|within|durations? of) {_HEDGES}")
# An aside gives a time after steps or hardware, but the size after a data set's name.
_ASIDE_BEFORE = re.compile(
    rf"\b(?:epochs|steps|iterations|[gt]pus?|training)(?: \(|, | over | with ){_HEDGES}"
)
_NEXT_IN_LIST = re.compile(rf"[^;]{{0,70}}?(?:,|\band|\bor|\bto|/|\bvs\.?|\bversus) ?{_HEDGES}")

_HARDWARE = r"[gt]pu|nvidia|[avh]100|[rg]tx"
_WORK = r"(?:(?:pre-?)?train(?:ing)?|fine-?tun\w+|comput(?:e|ation)|run-? ?time|wall|[gtc]pu)\b"
_DATA = any_of(
    "(?:and )?(?:dev|test), data, datasets?, sets?, speech, audio, recordings?, corpus, subset, "
    "videos?, clips?, samples"
)
_WORK_AFTER = re.compile(
    rf" (?:of |for |to |in )?(?:the |total |model )?{_WORK}(?!,? {_DATA}\b)"
    rf"|\)? (?:on|with|using) [^,;]{{0,40}}?(?:{_HARDWARE}|cpu)| (?:per|an|each) epoch"
)
_DATA_AFTER = re.compile(
    rf"\)?[ -](?:(?:worth )?of (?!time\b|(?:\w+ )?{_WORK}(?!,? {_DATA}\b))"
    rf"|(?:(?!on |for |using |with |per |to |in |and )[\w-]+ ){{0,2}}?{_DATA}\b"
    r"|ago|old|long|ahead|later|earlier|prior|before|post|(?:a|per) (?:day|week|speaker))"
)
_SIZE_BEFORE = re.compile(
    r"\b(?:(?:size|length|window|price)s?\b[^,;]{0,40}?(?:of|\(for) \Z|per \Z"
    rf"|(?:sampl|select|collect|reserv)(?:e|ed|ing)? {_HEDGES})"
)
# "The GPU time was 30 days", "We put the GPU-days at 30"
_DEVICE_TIME = re.compile(
    r"[gt]pu[ -](?:time|(?P<unit>hours|days))(?: (?!\d)[\w-]+){0,5}?(?: is| was| are| were| at| of| to|:) "
    rf"(?:{_HEDGE} |[~∼≈] ?){{0,2}}(?P<number>{NUMBER})(?P<ends>(?=[.,;)](?!\d)| in total))?"
)
_ON_HARDWARE = re.compile(_HARDWARE)
_COMPUTING = re.compile(
    rf"{_HARDWARE}|cpu|train|tun(?:e|ing)|\bruns?\b|run-?time|experiment|epoch|inference|decod|comput|converge"
    r"|simulation|\bmodels?\b|evaluat|optimi[sz]|algorithm|solver|our method"
)
_PEOPLE_OR_BENCH = re.compile(
    r"\b"
    + any_of(
        r"annotat, participant, (?:crowd)?workers?\b, raters?\b, volunteer, patient, subjects?\b, listener, "
        r"students\b, experts?\b, humans?\b, manual, paid, wage, interview, session, hits?\b, incubat, "
        r"cultured, mice, rats\b, animals?\b, stirred, centrifug, °c, forecast, horizon"
    )
)

_PART = any_of(
    "epoch, step, iteration, batch, sample, example, image, sentence, query, document, round, episode"
)
_PART_AFTER = re.compile(rf"\)?,?(?: ?/ ?| (?:\w+ ){{0,2}}?(?:per|each|an?|one|every) (?:\w+ )?){_PART}\b")
_PART_BEFORE = re.compile(rf"\b(?:each|one|per|every|single|an)[ -](?:\w+ )?{_PART}\b(?:(?!total)[^;,])*\Z")

_TIME_HEADING = re.compile(_TIME_NOUN)
_LAST_COLUMN = re.compile(r"time ?[(\[](?P<unit>h|hrs?|hours|mins?|minutes|days)\.?[)\]][ ↓|]{0,3}\n")
_LAST_CELL = re.compile(rf" (?P<number>{NUMBER})[ |]{{0,2}}\Z")


@dataclass(frozen=True, slots=True)
class StatedTime:
    span: Span
    hours: float
    unit: Literal["wall", "device"]
    role: Role
    is_range: bool
    is_whole_run: bool  # and not the time of one epoch or one sample


def find_times(document: Document) -> list[StatedTime]:
    """In the order of the text."""
    lower = lower_paper(document.text)
    found = (*_in_columns(lower), *_in_sentences(document, lower), *_after_their_unit(lower))
    times = {time.span[0]: time for time in found}
    return [_stated_time(document, lower, times[start]) for start in sorted(times)]


def _stated_time(document: Document, lower: str, time: TimeSpan) -> StatedTime:
    (start, end), sentence = time.span, Passage.around(document, lower, time.span)
    return StatedTime(
        time.span,
        time.hours,
        "device" if time.of_devices else "wall",
        role_of(document, time.span),
        time.is_range,
        is_whole_run=not (sentence.after(_PART_AFTER, end) or sentence.before(_PART_BEFORE, start, reach=90)),
    )


def _in_sentences(document: Document, lower: str) -> Iterator[TimeSpan]:
    last_end = -1
    for time in find_time_spans(lower):
        start = time.span[0]
        sentence = Passage.around(document, lower, time.span)
        is_too_long = time.hours > _LONGEST_WALL_HOURS and not time.of_devices
        if time.hours < _SHORTEST_HOURS or is_too_long or sentence.before(_SIZE_BEFORE, start):
            continue
        in_list = last_end > sentence.start and bool(_NEXT_IN_LIST.match(lower, last_end, start))
        if (
            time.of_devices
            or _is_computing_time(sentence, time.span, in_list)
            or _is_under_heading(lower, start)
        ):
            last_end = time.span[1]
            yield time


def _is_computing_time(sentence: Passage, span: Span, in_list: bool) -> bool:
    start, end = span
    if sentence.after(_DATA_AFTER, end) or (
        sentence.has(_PEOPLE_OR_BENCH) and not sentence.has(_ON_HARDWARE)
    ):
        return False
    if sentence.before(_TAKES_BEFORE, start, reach=150):
        # "We train on four GPUs. Each stage takes a day."
        return sentence.has(_COMPUTING) or bool(
            _ON_HARDWARE.search(sentence.lower, max(0, start - 150), start)
        )
    runs_for = sentence.before(_RUNS_FOR_BEFORE, start, reach=170) or sentence.before(_ASIDE_BEFORE, start)
    return in_list or bool(runs_for or sentence.after(_WORK_AFTER, end))


def _after_their_unit(lower: str) -> Iterator[TimeSpan]:
    for match in _DEVICE_TIME.finditer(lower):
        start = match.start("number")
        time = next(find_time_spans(lower[start : start + 40]), None)
        if time and time.span[0] == 0 and time.hours >= _SHORTEST_HOURS:
            yield time._replace(span=(start, start + time.span[1]), of_devices=True)
        elif match["unit"] and match["ends"] is not None:
            hours = tidy(number_value(match["number"]) * hours_in(match["unit"]))
            yield TimeSpan(match.span("number"), hours, of_devices=True)


def _is_under_heading(lower: str, offset: int) -> bool:
    """Whether the time is in a table with a heading such as "Training time"."""
    return in_table_row(lower, offset) and any(map(_TIME_HEADING.search, rows_above(lower, offset)))


def _in_columns(lower: str) -> Iterator[TimeSpan]:
    """The numbers under a heading such as "Training time (h)". Only a last column is easy to pick out."""
    for heading in _LAST_COLUMN.finditer(lower):
        if not _TIME_HEADING.search(lower, max(0, heading.start() - 15), heading.end()):
            continue
        offset = heading.end()
        for row in takewhile(is_row, lower[offset : offset + 3000].split("\n")[:-1]):
            cell = _LAST_CELL.search(row)
            if not cell:
                break
            if hours := tidy(number_value(cell["number"]) * hours_in(heading["unit"])):
                yield TimeSpan((offset + cell.start("number"), offset + cell.end("number")), hours)
            offset += len(row) + 1
