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
_ASIDE = r"(?:['’]s?|[®™)”\"`]| ?\d{1,2}(?![\d.]\d)| ?\([^()]{1,80}\)| ?\[[^\[\]]{1,40}\]){0,3}"
_PROGRAM = (
    r"(?:library|tool-?(?:kit|box)|package|software|code-?base|programming language"
    r"|simulator|(?:physics|game|search|inference|serving) engine)"
)
_MAYBE_PROGRAM = (
    r"(?:framework|tool|implementation|program|module|libraries|packages|toolkits|solver|engine|platform|suite|back-?end|compiler"
    r"|parser|tagger|aligner|segmenter|scripts?)"
)
_QUALIFIER = r"(?!(?:and|or|in|with|from|of|to|for|as|is|are|the|an?|by|on|using|via|that|which)\b)[\w+-]+ "


def _noun_after(noun: str, qualifiers: int) -> re.Pattern[str]:
    """The noun, unless it describes a name that follows: "the X library Moses"."""
    apposition = rf"(?:,| is| \(|, which is) (?:an?|the) (?:{_QUALIFIER}){{0,4}}"
    return re.compile(
        rf"{_ASIDE}(?: (?:{_QUALIFIER}){{0,{qualifiers}}}|{apposition}){noun}\b(?! (?-i:[A-Z][a-zA-Z])| such as| like)",
        re.I,
    )


_PROGRAM_AFTER = _noun_after(_PROGRAM, 2)
_MAYBE_PROGRAM_AFTER = _noun_after(_MAYBE_PROGRAM, 1)
_PROGRAM_BEFORE = re.compile(
    r"\b(?:library|tool-?(?:kit|box)|package|software|simulator)(?:,? (?:called|named|namely))? [“\"‘'`]?$",
    re.I,
)
_PROGRAMS_AFTER = _noun_after("(?:libraries|toolkits|packages|library|package|software)", 1)
_PROGRAMS_BEFORE = re.compile(
    r"\b(?:libraries|toolkits|packages|software)(?:,? (?:such as|like|including|include|namely)|:| \(e\.g\.,?)? $",
    re.I,
)
_IMPLEMENTED_WITH = re.compile(
    r"\b(?:(?:re-?)?implement(?:ed|s|ation|ations)?|coded|written|programmed|code(?:base)?)"
    r"(?: [\w-]+){0,5}? (?:in|with|using|on top of|(?:based|built|builds?) (?:up)?on) (?:the )?$"
    r"|\b(?:implementations?|implemented|code|functions?|scripts?)(?: [\w-]+){0,3}? (?:from|by|in) (?:the )?$",
    re.I,
)
_USED = re.compile(
    r"\b(?:us(?:e[sd]?|ing)|utili[sz](?:e[sd]?|ing)|employ(?:s|ed|ing)?|leverag(?:e[sd]?|ing)|adopt(?:s|ed)?"
    r"|appl(?:y|ied)|r[au]n|rel(?:y|ied) on|with|via|through) (?:the )?[“\"‘']?$",
    re.I,
)
_USED_AFTER = re.compile(rf"{_ASIDE} (?:is|was|are|were) (?:\w+ )?(?:used|employed|utili[sz]ed|applied)\b")
_LIST_GAP = re.compile(
    rf"(?: v?\d+(?:\.\d+)+)?{_ASIDE}(?: {_PROGRAM})?(?:,? (?:and|&) |[,;] | ?[/+] ?)(?:the )?"
)
_ITEM_END = re.compile(r" ?(?:[,.;(\[]|and |v?\d|$)")

_PLATFORM_AFTER = re.compile(
    rf"{_ASIDE} (?:{_QUALIFIER}){{0,2}}(?:cloud|instances?|virtual machines?|VMs?|GPUs?|servers?)\b", re.I
)
_CLOUD_SERVICE = re.compile(
    r"\bcloud(?: (?:computing|compute|GPU))? (?:platform|provider|service|server|instance)", re.I
)
_MACHINES = re.compile(
    r"\b(?:[CGT]PUs?|instances?|machines?(?! [Ll]earning| [Tt]ransl)|VMs?|servers?|nodes?|clusters?|notebooks?|r[au]n"
    r"|trained|training|experiments?|hours|[AHLPTV]\d+0?G?s?|comput(?:e|ing|ational) (?:resources|infrastructure))\b"
)
_API_AFTER = re.compile(
    rf"{_ASIDE} (?:{_QUALIFIER}){{0,3}}(?:APIs?|TTS|ASR|OCR|OpenAI|Translat\w+|[Ss]peech\S*)\b"
)
_AUTHORS = re.compile(r"\b(?:[Ww]e|[Oo]ur)\b")
_THANKS = re.compile(r"\b(?:thanks?|grateful|acknowledge)\b", re.I)
_SUBTITLE = re.compile(r": (?:an?|the) |: \w+[ -]\w+[ -]\w+[ -]\w+", re.I)
_IN_QUOTES = re.compile(r"“[^”]{25,}$")
_IMPRINT = re.compile(r"[.,]” (?:in|In|arXiv)\b")
_ANY_SIGN = re.compile(
    r"librar|tool|package|software|code|language|simulator|engine|framework|implement|written|programmed|version"
    r"|\d\.\d|cloud|instance"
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


def lists_programs(first: Surroundings, last: Surroundings) -> bool:
    """Of a list's first and last name: "the X and Y libraries", "packages such as X and Y"."""
    return bool(_PROGRAMS_AFTER.match(last.after) or _PROGRAMS_BEFORE.search(first.before[-40:]))


def ends_an_item(words: Surroundings) -> bool:
    """Unlike the "evaluate" of "we use PyTorch and evaluate on two tasks"."""
    return _ITEM_END.match(words.after) is not None


def names_a_platform(words: Surroundings) -> bool:
    """ "on X instances", "the X cloud", "rented from the cloud provider X"."""
    return bool(_PLATFORM_AFTER.match(words.after) or _CLOUD_SERVICE.search(" ".join(words)))


def speaks_of_machines(words: Surroundings) -> bool:
    return _MACHINES.search(f"{words.before} {words.after}") is not None


def is_a_hosted_api(words: Surroundings) -> bool:
    """Of a platform's name: "Azure's speech API" is a service that is called, not a place to run."""
    return _API_AFTER.match(words.after) is not None


def has_the_authors(words: Surroundings) -> bool:
    return _AUTHORS.search(f"{words.before} {words.after}") is not None


def gives_thanks(words: Surroundings) -> bool:
    return _THANKS.search(words.before) is not None


def is_in_a_title(words: Surroundings) -> bool:
    """As in a reference that the text has kept: “X: a toolkit for parsing”."""
    return bool(
        _SUBTITLE.match(words.after) or _IN_QUOTES.search(words.before) or _IMPRINT.search(words.after)
    )


def may_describe_a_program(words: Surroundings) -> bool:
    """A quick test that passes over most uses of a common word."""
    return _ANY_SIGN.search(f"{words.before[-60:]} {words.after[:80]}".lower()) is not None


def has_clue(words: Surroundings, clues: tuple[str, ...]) -> bool:
    around = f"{words.before} {words.after}"
    # An acronym or a surname keeps its capitals: "NER" is not in "nervous".
    return any(re.search(rf"\b{re.escape(clue)}", around, re.I if clue.islower() else 0) for clue in clues)


_DOTTED = r"(?:\d{1,4}(?:\.\d{1,3}){1,3}(?:(?:a|b|rc|\.post|\.dev)\d+|[a-z])?|R20\d\d[ab])"
_MARK = r"(?:version|ver\.?|release|v\.?|==|>=) ?[:=>≥]{0,2} ?v?"
_END = r"(?![^\W_]|\.\d)"
_MARKED_VERSION = re.compile(
    rf"{_ASIDE}(?: (?:Python |R )?(?:{_PROGRAM}|{_MAYBE_PROGRAM}))?{_ASIDE}(?: \([^()]{{1,60}}[,;])?"
    rf"[ ,(\[-]{{0,3}}(?:(?:with|in|of|at) )?{_MARK}({_DOTTED}|\d\d?|20\d\d){_END}",
    re.I,
)
_BARE_VERSION = re.compile(
    rf"(?: {_PROGRAM})?(?: ?\(|[ -]| ?[≥=] ?(?=\d+\.\d+\.))?({_DOTTED}){_END}(?! ?[%±×]| \d+\.\d)", re.I
)
_SCORE = re.compile(r"(?:1[6-9]|[2-9]\d)\.(?!0|10)\d+")  # 27.4 is a result, though 22.04 is a version
_WHOLE_VERSION = re.compile(rf" (\d\d?){_END}(?=[,.;)]| [a-z]|$)")
_VERSION_BEFORE = re.compile(rf"\b(?:version |v)({_DOTTED}|\d{{1,2}}) of (?:the )?$", re.I)
# These go by whole numbers (CUDA 12, Stata 17). After other software, such a number is mostly a footnote's.
_KINDS_WITH_WHOLE_VERSIONS = ("systems", "programming language", "operating system", "statistics")


def version_of(words: Surroundings, kind: str | None) -> str | None:
    """The version stated beside the name of a tool of this kind."""
    if found := _MARKED_VERSION.match(words.after) or _VERSION_BEFORE.search(words.before[-40:]):
        return found[1]
    if found := _BARE_VERSION.match(words.after):
        return None if _SCORE.fullmatch(found[1]) else found[1]
    found = _WHOLE_VERSION.match(words.after) if kind in _KINDS_WITH_WHOLE_VERSIONS else None
    return found[1] if found else None
