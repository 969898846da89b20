"""The version that stands beside a tool's name."""

import re

from kgbuild.link.software.surroundings import ASIDE, MAYBE_PROGRAM, PROGRAM, Surroundings

_DOTTED = r"(?:\d{1,4}(?:\.(?:\d{1,3}|x)){1,3}(?:(?:a|b|rc|\.post|\.dev)\d+|(?-i:[a-e]))?|R20\d\d[ab])"
_MARK = r"(?:version|ver\.?|release|v\.?|==|>=) ?[:=>≥]{0,2} ?v?"
_END = r"(?![^\W_]|\.\d)"
_MARKED = re.compile(
    rf"{ASIDE}(?: (?:Python |R )?(?:{PROGRAM}|{MAYBE_PROGRAM}))?{ASIDE}(?: \([^()]{{1,60}}[,;])?"
    rf"[ ,(\[-]{{0,3}}(?:(?:with|in|of|at) )?{_MARK}({_DOTTED}|\d\d?|20\d\d){_END}",
    re.I,
)
_MARKED_BEFORE = re.compile(rf"\b(?:version |v)({_DOTTED}|\d\d?) of (?:the )?$", re.I)
_BARE = re.compile(
    rf"(?: {PROGRAM}| \([^()]{{1,40}}\d{{4}}\)| ?\[\d{{1,3}}\])?(?: ?\(|[ -]| ?[≥>=:] ?(?=\d+\.\d+\.\d))?"
    rf"({_DOTTED}){_END}(?! ?[%±×]| \d+\.\d)",
    re.I,
)
_SCORE = re.compile(r"(?:1[6-9]|[2-9]\d)\.(?!0|10)\d+")  # 27.4 is a result, though 22.04 is a version
_WHOLE = re.compile(rf" (\d\d?){_END}(?=[,.;)]| [a-z]|$)")
# These go by whole numbers (CUDA 12, Stata 17). After other software, such a number is mostly a footnote's.
_KINDS_WITH_WHOLE_VERSIONS = ("systems", "programming language", "operating system", "statistics")


def version_of(words: Surroundings, kind: str | None) -> str | None:
    """As written, without "v" or ">". `kind` is the catalogue's, if it has the tool."""
    if found := _MARKED.match(words.after) or _MARKED_BEFORE.search(words.before[-40:]):
        return found[1]
    if found := _BARE.match(words.after):
        return None if _SCORE.fullmatch(found[1]) else found[1]
    found = _WHOLE.match(words.after) if kind in _KINDS_WITH_WHOLE_VERSIONS else None
    return found[1] if found else None
