"""Names in a text, as both the extractor and the linker must read them."""

import re

from kgbuild.records import Span

_BEFORE_A_NAME = re.compile(r"(?:(?:the|an?|Python|R|Google['’]s|Microsoft['’]s|NVIDIA['’]s) |[\W_])*", re.I)
_AFTER_A_NAME = re.compile(
    r"(?:['’]s\b| ?[(\[]|,| v?\d+\.\d| v\d|-based\b"
    r"| (?:Python |R )?(?:librar|toolkit|package|software|framework|tool\b"
    r"|platform|implementation|codebase|version)).*|[^\w+]+$",
    re.I,
)
_REPOSITORY = re.compile(r"(?:git(?:hub|lab)\. ?com/ ?[\w.-]+/|pypi\. ?org/ ?project/|package=) ?([\w.-]+)")
_MODEL_SIZE = re.compile(r"[ -]\d+(?:\.\d+)?[BM]\b")
_LONGEST_NAME = 50


def name_within(text: str, span: Span) -> Span | None:
    """A model's span without the article, version or "library" that it may have taken in."""
    start, end = span
    if end - start > 2 * _LONGEST_NAME:
        return None
    if lead := _BEFORE_A_NAME.match(text, start, end):
        start = lead.end()
    name = _AFTER_A_NAME.sub("", text[start:end])
    end = start + len(name)
    cuts_a_word = re.search(r"[^\W\d]", text[max(0, start - 1) : start] + text[end : end + 1])
    if (
        cuts_a_word
        or _MODEL_SIZE.match(text, end)
        or len(name) > _LONGEST_NAME
        or sum(map(str.isalpha, name)) < 2
    ):
        return None
    return start, end


def linked_packages(text: str) -> list[str]:
    """The names of the code repositories and packages that a text links to."""
    return [name.removesuffix(".git") for name in _REPOSITORY.findall(text)]
