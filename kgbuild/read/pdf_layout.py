"""Groups a PDF's lines into passages, and says what each one is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kgbuild.read import headings
from kgbuild.read.blocks import CAPTION, Kind
from kgbuild.read.pdf_lines import Line
from kgbuild.read.sentences import ends_sentence

_RUN_IN_SECTION = re.compile(r"Abstract|Acknowledg|Funding|Appendix")
_DECIMALS = re.compile(r" \d+\.\d+ \d")
_FUNCTION_WORD = re.compile(
    r"\b(?:[Tt]he|[Ww]e|[Oo]ur|of|and|or|to|in|on|an?|is|are|was|were|for|with|by|as|at|that|from|using)\b"
)
_ITEM = re.compile(r"[•●▪◦■□✓] ?|\[\d{1,3}\] [A-Z]|\d{1,3}\. [A-Z]")
_NUMBERS = re.compile(r"[\d)%](?: [-–±(+↑↓]*[\d.,]*[\d–±-][%)]*(?![^ ])){3}")
_WORD = re.compile(r"[^\W\d]{3}")


@dataclass(slots=True)
class Passage:
    """Lines that follow each other down one column."""

    kind: Kind
    lines: list[Line]


@dataclass(frozen=True, slots=True)
class Body:
    """How the paper's running text is set."""

    size: float
    width: float
    leading: float  # from one baseline to the next, in units of `size`
    is_bold: bool  # then the font's name misleads, and weight tells nothing

    def has_size(self, line: Line) -> bool:
        return abs(line.size - self.size) < 0.06 * self.size


def measure_body(lines: Sequence[Line]) -> Body:
    prose = [line for line in lines if " the " in line.text or " and " in line.text] or lines
    characters: Counter[float] = Counter()
    for line in prose:
        characters[line.size] += len(line.text)
    size = characters.most_common(1)[0][0]
    prose = [line for line in prose if line.size == size]
    width = Counter(line.width // 10 for line in prose).most_common(1)[0][0] * 10
    steps = Counter(
        round((upper.y - lower.y) / size, 1)
        for upper, lower in pairwise(lines)
        if upper.size == lower.size == size and size < upper.y - lower.y < 3 * size and _wraps(upper, lower)
    )
    leading = steps.most_common(1)[0][0] if steps else 1.3
    return Body(size, width, leading, 2 * sum(line.is_bold for line in prose) > len(prose))


def _wraps(upper: Line, lower: Line) -> bool:
    return lower.text[0].islower() and not upper.text.endswith(".")


def find_passages(lines: Sequence[Line], body: Body) -> list[Passage]:
    if body.is_bold:
        lines = [replace(line, bold=0) for line in lines]
    groups = [part for group in _stacks(lines, body) for part in _paragraphs(group, body)]
    passages: list[Passage] = []
    following = None
    for group in reversed(groups):  # what follows a line helps to tell whether it is a heading
        following = Passage(_kind(group, following, body), group)
        passages.append(following)
    return [part for passage in reversed(passages) for part in _split_off_run_in_heading(passage)]


def _stacks(lines: Sequence[Line], body: Body) -> Iterator[list[Line]]:
    stack = [lines[0]]
    for upper, lower in pairwise(lines):
        if not _is_next_line(upper, lower, body):
            yield stack
            stack = []
        stack.append(lower)
    yield stack


def _is_next_line(upper: Line, lower: Line, body: Body) -> bool:
    size = upper.size if upper.size > lower.size else lower.size
    step = (upper.y - lower.y) / size
    if upper.page != lower.page or lower.left > upper.right or lower.right < upper.left:
        return False
    if not 0.5 < step < max(body.leading, 1.2) + 0.3:
        return False
    if upper.size == lower.size:
        return True
    # A line that is all web address or code is often set a little smaller than its paragraph.
    runs_on = upper.width > 0.7 * body.width and not (
        ends_sentence(upper.text) or upper.is_bold or lower.marked
    )
    return abs(upper.size - lower.size) <= (0.2 if runs_on and step < body.leading + 0.1 else 0.06) * size


def _paragraphs(stack: list[Line], body: Body) -> Iterator[list[Line]]:
    if len(stack) == 1:  # as are most labels of a figure
        yield stack
        return
    right = max(line.right for line in stack)
    is_table = _is_table(stack, body)
    group = [stack[0]]
    for upper, lower in pairwise(stack):
        is_short = upper.right < right - 4 * upper.size
        if not upper.text.endswith("-") and (is_table or _starts_anew(group, lower, body, is_short=is_short)):
            yield group
            group = []
        group.append(lower)
    yield group


def _is_table(stack: list[Line], body: Body) -> bool:
    first = stack[0]
    if CAPTION.match(first.text) or (len(stack) < 4 and (first.is_bold or first.size > body.size)):
        return False
    sample = stack[:: len(stack) // 6 + 1]
    return 3 * sum(_is_prose(line, body) for line in sample) <= len(sample) and not ends_sentence(
        stack[-1].text
    )


def _is_prose(line: Line, body: Body) -> bool:
    is_full = 0.85 * body.width < line.width < 0.56 * line.size * len(line.text)
    reads_so = is_full or line.text.endswith((".", ",", "-")) or _FUNCTION_WORD.search(line.text) is not None
    return reads_so and not _is_row(line)


def _is_row(line: Line) -> bool:
    """Whether the line has gaps as wide as those between a table's columns, or little else than numbers."""
    if line.width > 0.75 * line.size * len(line.text) and not line.text.isupper():
        return not line.text.endswith(("-", ",")) and line.text.count(" ") > 0
    return not _FUNCTION_WORD.search(line.text) and _NUMBERS.search(line.text) is not None


def _starts_anew(group: list[Line], lower: Line, body: Body, *, is_short: bool) -> bool:
    upper = group[-1]
    if len(group) == 1 and headings.is_standard(upper.text):
        return True
    if group[0].is_bold and upper.is_bold and not CAPTION.match(group[0].text):
        if lower.is_bold:
            return headings.is_numbered(lower.text) and headings.is_numbered(group[0].text)
        if not lower.text[0].islower():
            return is_short or not lower.bold or headings.is_numbered(group[0].text)
    if lower.text[0].islower():
        return _is_row(upper) and _is_row(lower)
    if ends_sentence(upper.text):
        is_indented = lower.left > upper.left + 0.7 * lower.size and len(group) > 1
        opens = lower.bold or lower.marked or _ITEM.match(lower.text) or headings.is_standard(lower.text)
        return bool(is_short or is_indented or opens or CAPTION.match(lower.text))
    if lower.text[0] in "•●▪◦" or (lower.marked and group[0].marked):
        return True
    if upper.text.endswith(","):
        return False
    if not is_short:
        return _is_row(upper) and _is_row(lower)
    if len(group) == 1 and _is_styled_heading(upper, body):
        return True
    if upper.text.endswith(":"):
        return _ITEM.match(lower.text) is not None
    # Had the paragraph gone on, the next word would have fitted on this line.
    return _is_row(upper) or not _FUNCTION_WORD.search(upper.text)


def _kind(lines: list[Line], following: Passage | None, body: Body) -> Kind:
    first = lines[0]
    if CAPTION.match(first.text) or (first.marked and first.size < 0.97 * body.size):
        return "aside"
    if _is_heading(lines, following, body):
        return "heading"
    is_wide = first.width > 0.7 * body.width
    if any(map(body.has_size, lines[:3])):
        is_set_as_text = is_wide or len(lines) > 2 or ends_sentence(lines[-1].text)
    else:  # journals set their methods smaller than the rest
        is_set_as_text = is_wide and len(lines) > 1 and first.size > 0.75 * body.size
    is_text = is_set_as_text and 2 * sum(_is_prose(line, body) for line in lines[-4:]) >= len(lines[-4:])
    return "paragraph" if is_text else "aside"


def _is_heading(lines: list[Line], following: Passage | None, body: Body) -> bool:
    first = lines[0]
    if len(lines) > 3 or first.size < 0.75 * body.size or first.text[0].islower():
        return False
    text = " ".join(line.text for line in lines)
    if len(text) > 160 or not _WORD.search(text):
        return False
    stands_out = all(line.is_bold for line in lines) or first.size > 1.08 * body.size
    stands_out = stands_out or (text.isupper() and first.width < body.width + 10)
    leads_on = (
        following is not None
        and following.kind != "aside"
        and (following.kind == "heading" or not following.lines[0].text[0].islower())
    )
    if headings.is_standard(text):
        return stands_out or leads_on or headings.is_references(text)
    if first.size < 0.88 * body.size or _DECIMALS.search(text) or (_is_row(first) and len(text) > 25):
        return False
    if headings.is_numbered(text):
        is_plain = leads_on and (first.italic or headings.reads_as_heading(text))
        return is_plain or (stands_out and (leads_on or first.size > 0.97 * body.size))
    if not (stands_out and leads_on and following) or text.endswith((".", ":", ",")) or "=" in text:
        return False
    below = following.lines[0]
    return below.page == first.page and 0 < first.y - below.y < 3.5 * len(lines) * first.size


def _is_styled_heading(line: Line, body: Body) -> bool:
    is_styled = line.italic or line.text.isupper() or line.size > 1.08 * body.size
    return headings.reads_as_heading(line.text) or (is_styled and headings.is_numbered(line.text))


def _split_off_run_in_heading(passage: Passage) -> Iterator[Passage]:
    """Bold words that open a paragraph, as in "Training details We ran…", are not in its first sentence."""
    first, *others = passage.lines
    opening, rest = first.text[: first.bold], first.text[first.bold + 1 :]
    is_run_in = opening[:1].isalnum() and rest[:1].isupper() and not opening.endswith((":", ","))
    if passage.kind != "paragraph" or not is_run_in:
        yield passage
        return
    is_section = bool(_RUN_IN_SECTION.match(opening)) or (
        opening[0].isdigit() and headings.is_numbered(opening)
    )
    yield Passage("heading" if is_section else "paragraph", [replace(first, text=opening, right=first.left)])
    yield Passage("paragraph", [replace(first, text=rest, bold=0), *others])
