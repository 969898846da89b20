"""Undoes the breaking of paragraphs into lines: line-end hyphens and a reviewer's line numbers."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from kgbuild.read.blocks import Block, Kind

_WORD = re.compile(r"[\w-]+")
_PREFIX = re.compile(r"multi|self|cross|non|semi|zero|few|fine|well|open|low|high|large|scikit")
_TITLE_PREFIX = re.compile(r"pre|post|co|re|anti|meta|long|in|sub")
_LEADING_NUMBER = re.compile(r"(\d{1,4})(?:\s+|$)")
_SHORTEST_NUMBERING = 10


class LineJoiner:
    """Joins lines, and lets the paper's own spelling decide whether a line-end hyphen stays."""

    def __init__(self, lines: Iterable[str]) -> None:
        # "_" keeps the halves of broken words from counting as words.
        self._words = set("\n".join(lines).replace("-\n", "_").lower().split())
        self._words.update(_WORD.findall(" ".join(filterfalse(str.isalnum, self._words))))

    def block(self, kind: Kind, lines: Iterable[tuple[str, int | None]]) -> Block:
        """One block from clean lines, each with its page."""
        parts: list[str] = []
        pages: list[tuple[int, int]] = []
        length = 0
        for text, page in lines:
            if parts:
                length -= len(parts[-1])
                parts[-1] = self._line_end(parts[-1], text)
                length += len(parts[-1])
            if page is not None and (not pages or pages[-1][1] != page):
                pages.append((length, page))
            parts.append(text)
            length += len(text)
        return Block(kind, "".join(parts), tuple(pages))

    def _line_end(self, line: str, following: str) -> str:
        """`line`, ended as it would be had `following` fitted after it."""
        last = line[line.rfind(" ") + 1 :]
        if "//" in last or last.endswith(("http:", "https:")):
            return line if _goes_on_address(last, following) else line + " "
        if len(last) < 2 or last[-1] not in "-–—/":
            return line + " "
        right = _WORD.match(following)
        if last[-1] != "-" or not right:
            return line
        if right[0] in ("and", "or") and following[right.end() :].startswith(" "):  # "pre- and post-training"
            return line + " "
        left = _WORD.findall(last)[-1][:-1]
        return line if self._keeps_hyphen(left, right[0]) else line[:-1]

    def _keeps_hyphen(self, compound: str, rest: str) -> bool:
        left, right = compound.rpartition("-")[2], rest.partition("-")[0]
        if not (left[-1:].isalpha() and right[:1].isalpha()):
            return True
        if f"{compound}-{rest}".lower() in self._words or f"{left}-{right}".lower() in self._words:
            return (compound + rest).lower() not in self._words
        if (left + right).lower() in self._words:
            return False
        if _PREFIX.fullmatch(left.lower()) or (len(left) > 1 and left.isupper()) or len(left) == 1:
            return True
        if right[0].isupper():  # "Deep-Speed" is one word, "Tesla-V100" and "Pre-Training" are not
            return not (left[0].isupper() and right.isalpha()) or bool(_TITLE_PREFIX.fullmatch(left.lower()))
        return min(len(left), len(right)) > 3 and left.lower() in self._words and right in self._words


def _goes_on_address(address: str, following: str) -> bool:
    first = following.partition(" ")[0]
    return address.endswith(("-", "_", ":", "//")) or (address.endswith(("/", ".")) and "/" in first)


def unnumbered_spans(lines: Sequence[str]) -> list[tuple[int, int]]:
    """The part of each stripped line that is not a line number in the left or right margin."""
    leading = {index: match for index, match in enumerate(map(_LEADING_NUMBER.match, lines)) if match}
    endings = {index: line.rpartition(" ")[2] for index, line in enumerate(lines) if line[-1:].isdecimal()}
    trailing = {index: word for index, word in endings.items() if len(word) < 5 and word.isdecimal()}
    spans = [(0, len(line)) for line in lines]
    for index in _counting({index: int(match[1]) for index, match in leading.items()}):
        spans[index] = (leading[index].end(), spans[index][1])
    for index in _counting({index: int(word) for index, word in trailing.items()}):
        spans[index] = (spans[index][0], max(spans[index][0], len(lines[index]) - len(trailing[index]) - 1))
    return spans


def _counting(numbers: dict[int, int]) -> set[int]:
    """The lines whose numbers count up, by ones on nearly every line or by fives on every fifth."""
    counted: set[int] = set()
    for step, gaps, shortest in ((1, range(1, 12), _SHORTEST_NUMBERING), (5, range(4, 12), 5)):
        if len(numbers) < shortest:
            continue
        runs: list[list[int]] = []
        ending_in: dict[int, list[int]] = {}
        for index, number in numbers.items():
            run = ending_in.get(number - step)
            if run and index - run[-1] in gaps:
                del ending_in[number - step]
            else:
                runs.append(run := [])
            run.append(index)
            if len(run) > 1 or number not in ending_in or index - ending_in[number][-1] > gaps[-1]:
                ending_in[number] = run
        counted.update(index for run in runs if len(run) >= shortest for index in run)
    return counted
