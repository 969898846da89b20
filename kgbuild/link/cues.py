"""What the words around a name say about it: that it is a program or a platform, and which version."""

import re
from typing import NamedTuple, Self

from kgbuild.records import Document, Span

_REACH = 140  # characters each side; it also bounds every pattern's work


class Surroundings(NamedTuple):
    """A name and the nearby part of its sentence."""

    before: str
    name: str
    after: str

    @classmethod
    def of(cls, document: Document, span: Span) -> Self:
        start, end = span
        left, right = document.sentences[document.sentence_index(start)]
        text = document.text
        return cls(
            text[max(left, start - _REACH) : start], text[start:end], text[end : min(right, end + _REACH)]
        )


# A citation, a footnote's number or a possessive between a name and the word that describes it.
_ASIDE = r"(?:['’]s?|®|™| ?\d{1,2}(?![\d.]\d)| ?\([^()]{1,80}\)| ?\[[^\[\]]{1,40}\]){0,3}"
_PROGRAM = (
    r"(?:librar(?:y|ies)|tool-?(?:kit|box)s?|packages?|software|code-?base|programming language"
    r"|simulator|(?:physics|game|search|inference|serving) engine)"
)
_MAYBE_PROGRAM = (
    r"(?:frameworks?|tools?|implementations?|programs?|modules?|solver|engine|platform|suite|back-?end|compiler"
    r"|parser|tagger|aligner|segmenter|scripts?)"
)
_QUALIFIER = r"(?!(?:and|or|in|with|from|of|to|for|as|is|are|the|an?|by|on|using|via|that|which)\b)[\w+-]+ "


def _noun_after(noun: str, qualifiers: int) -> re.Pattern[str]:
    apposition = rf"(?:,| is| \(|, which is) (?:an?|the) (?:{_QUALIFIER}){{0,4}}"
    return re.compile(rf"{_ASIDE}(?: (?:{_QUALIFIER}){{0,{qualifiers}}}|{apposition}){noun}\b", re.I)


_PROGRAM_AFTER = _noun_after(_PROGRAM, 2)
_MAYBE_PROGRAM_AFTER = _noun_after(_MAYBE_PROGRAM, 1)
_PROGRAM_BEFORE = re.compile(
    r"\b(?:library|tool-?(?:kit|box)|package|software)(?:,? (?:called|named|namely))? [“\"‘']?$"
    r"|\b(?:libraries|toolkits|packages)(?:,? (?:such as|like|including)|:) $",
    re.I,
)
_IMPLEMENTED_WITH = re.compile(
    r"\b(?:(?:re-?)?implement(?:ed|s|ation|ations)?|coded|written|programmed|code(?:base)?)"
    r"(?: [\w-]+){0,5}? (?:in|with|using|on top of|(?:based|built|builds?) (?:up)?on) (?:the )?$",
    re.I,
)
_USED = re.compile(
    r"\b(?:us(?:e[sd]?|ing)|utili[sz](?:e[sd]?|ing)|employ(?:s|ed|ing)?|leverag(?:e[sd]?|ing)|adopt(?:s|ed)?"
    r"|appl(?:y|ied)|r[au]n|rel(?:y|ied) on|with|via|through) (?:the )?[“\"‘']?$",
    re.I,
)
_USED_AFTER = re.compile(rf"{_ASIDE} (?:is|was|are|were) (?:\w+ )?(?:used|employed|utili[sz]ed|applied)\b")
_LIST_GAP = re.compile(rf"(?: v?\d+(?:\.\d+)+)?{_ASIDE}(?: {_PROGRAM})?(?:,? (?:and|&|with) |, )(?:the )?")

_PLATFORM_AFTER = re.compile(
    rf"{_ASIDE} (?:{_QUALIFIER}){{0,2}}(?:cloud|instances?|virtual machines?|VMs?|GPUs?|servers?)\b", re.I
)
_CLOUD_SERVICE = re.compile(
    r"\bcloud(?: (?:computing|compute|GPU))? (?:platform|provider|service|server|instance)", re.I
)


def names_a_program(words: Surroundings) -> bool:
    """ "the X library", "the R package X", "X, an open-source toolkit"."""
    return bool(_PROGRAM_AFTER.match(words.after) or _PROGRAM_BEFORE.search(words.before[-40:]))


def hints_at_a_program(words: Surroundings) -> bool:
    """ "the X framework", "the X parser": said of programs, but of methods too."""
    return _MAYBE_PROGRAM_AFTER.match(words.after) is not None


def is_implemented_with(words: Surroundings) -> bool:
    return _IMPLEMENTED_WITH.search(words.before) is not None


def is_object_of_use(words: Surroundings) -> bool:
    return bool(_USED.search(words.before[-24:]) or _USED_AFTER.match(words.after))


def joins_a_list(gap: str) -> bool:
    """Whether the text between two names makes them neighbours in a list."""
    return len(gap) <= _REACH and _LIST_GAP.fullmatch(gap) is not None


def names_a_platform(words: Surroundings) -> bool:
    """ "on X instances", "the X cloud", "rented from the cloud provider X"."""
    return bool(_PLATFORM_AFTER.match(words.after) or _CLOUD_SERVICE.search(" ".join(words)))


def has_clue(words: Surroundings, clues: tuple[str, ...]) -> bool:
    around = f"{words.before} {words.after}"
    # An acronym or a surname keeps its capitals: "NER" is not in "nervous".
    return any(re.search(rf"\b{re.escape(clue)}", around, re.I if clue.islower() else 0) for clue in clues)


_DOTTED = r"\d{1,4}(?:\.\d{1,3}){1,3}(?:(?:a|b|rc|\.post|\.dev)\d+)?"
_VERSION_AFTER = re.compile(
    rf"(?:{_ASIDE}(?: (?:Python |R )?(?:{_PROGRAM}|{_MAYBE_PROGRAM}))?{_ASIDE}"
    rf"[ ,(\[-]{{0,3}}(?:(?:with|in|of|at) )?(?:version|ver\.?|release|v\.?|[=>≥]=?)"
    rf" ?[:=>≥]{{0,2}} ?v?(?P<marked>{_DOTTED}|\d{{1,4}}|R20\d\d[ab])"
    rf"|(?: {_PROGRAM})?(?: ?\(|[ -])?(?P<bare>{_DOTTED}|R20\d\d[ab])(?! ?[%±×]| \d+\.\d))"
    r"(?![^\W_]|\.\d)",
    re.I,
)
_VERSION_BEFORE = re.compile(rf"\b(?:version |v)({_DOTTED}|\d{{1,2}}) of (?:the )?$", re.I)


def version_of(words: Surroundings) -> str | None:
    """The version stated beside a name. A lone number needs "v" or "version": it may be a footnote's."""
    if found := _VERSION_AFTER.match(words.after):
        return found["marked"] or found["bare"]
    found = _VERSION_BEFORE.search(words.before[-40:])
    return found[1] if found else None
