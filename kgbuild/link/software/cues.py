"""What the words around a name say that it is: a program, or a place to compute."""

import re

from kgbuild.link.software.surroundings import ASIDE, MAYBE_PROGRAM, PROGRAM, QUALIFIER, REACH, Surroundings


def _noun_after(noun: str, qualifiers: int) -> re.Pattern[str]:
    """The noun, if it describes this name: not as in "the X Online Library" or "the X library Moses"."""
    qualifier = rf"(?!(?-i:[A-Z][a-z])(?<!Py)){QUALIFIER}"
    apposition = rf"(?:,| is| \(|, which is) (?:an?|the) (?:{QUALIFIER}){{0,4}}"
    return re.compile(
        rf"{ASIDE}(?: (?:{qualifier}){{0,{qualifiers}}}|{apposition}){noun}\b"
        r"(?! (?-i:[A-Z][a-zA-Z])| such as| like)",
        re.I,
    )


_PROGRAM_AFTER = _noun_after(PROGRAM, 2)
_MAYBE_PROGRAM_AFTER = _noun_after(MAYBE_PROGRAM, 1)
_TOOL_AFTER = _noun_after("(?:tool|program|solver|parser|tagger|aligner)", 0)
_PROGRAM_BEFORE = re.compile(
    r"\b(?:library|tool-?(?:kit|box)|package|software|simulator)(?:,? (?:called|named|namely))? [“\"‘'`]?$",
    re.I,
)
_PROGRAMS_AFTER = _noun_after("(?:libraries|toolkits|packages|library|package|software)", 1)
_PROGRAMS_BEFORE = re.compile(
    r"\b(?:libraries|toolkits|packages|software(?: tools)?)"
    r"(?:,? (?:such as|like|including|include|namely)|:| \(e\.g\.,?)? $",
    re.I,
)
_IMPLEMENTED_WITH = re.compile(
    r"\b(?:(?:(?:re-?)?implement(?:ed|s|ations?)?|coded?|written|wrote|programmed|codebase)"
    r"(?: [\w-]+){0,5}? (?:in|with|using|on top of|(?:based|built|builds?) (?:up)?on)"
    r"|(?:implementations?|implemented|code|functions?|scripts?)(?: [\w-]+){0,3}? (?:from|by|in)) (?:the )?$",
    re.I,
)
_USED = re.compile(
    r"\b(?:us(?:e[sd]?|ing)|utili[sz](?:e[sd]?|ing)|employ(?:s|ed|ing)?|leverag(?:e[sd]?|ing)|adopt(?:s|ed)?"
    r"|appl(?:y|ied)|r[au]n|rel(?:y|ied) on|with|via|through|(?!inspired|released|hosted)\w+ed by"
    r"|(?:performed|conducted|done|carried out|analy[sz]ed|processed) in) "
    r"(?:the (?:open-source )?)?[“\"‘']?$",
    re.I,
)
_USED_AFTER = re.compile(rf"{ASIDE} (?:is|was|are|were) (?:\w+ )?(?:used|employed|utili[sz]ed|applied)\b")
_ANY_SIGN = re.compile(
    r"librar|tool|package|software|code|language|simulator|engine|framework|implement|written|wrote|programmed"
    r"|version|\d\.\d|cloud|instance"
)
_LIST_GAP = re.compile(
    rf"(?: ?[>≥=]{{0,2}} ?v?\d+(?:\.\d+)+)?{ASIDE}(?: {PROGRAM})?(?: for [^,;()]{{1,60}}(?=,))?"
    r"(?:,? (?:and|&) |[,;] | ?[/+] ?)(?:the )?"
)
_ITEM_END = re.compile(r" ?(?:[,.;(\[]|and |v?\d|$)")

_PLATFORM_AFTER = re.compile(
    rf"{ASIDE} (?:{QUALIFIER}){{0,2}}(?:cloud|instances?|virtual machines?|VMs?|GPUs?|servers?)\b", re.I
)
_CLOUD_SERVICE = re.compile(
    r"\bcloud(?: (?:computing|compute|GPU))? (?:platform|provider|server|instance)", re.I
)
_API_AFTER = re.compile(
    rf"{ASIDE} (?:{QUALIFIER}){{0,3}}(?:APIs?|TTS|STT|ASR|OCR|OpenAI|Translat\w+|[Ss]peech\S*)\b"
)


def names_a_program(words: Surroundings) -> bool:
    """As in "the X library", "the R package X", "X, an open-source toolkit" and "using the X parser"."""
    is_named = _PROGRAM_AFTER.match(words.after) or _PROGRAM_BEFORE.search(words.before[-40:])
    return bool(is_named or (_TOOL_AFTER.match(words.after) and is_object_of_use(words)))


def hints_at_a_program(words: Surroundings) -> bool:
    return _MAYBE_PROGRAM_AFTER.match(words.after) is not None


def may_describe_a_program(words: Surroundings) -> bool:
    """A quick test that passes over most uses of a common word."""
    return has_a_sign_of_a_program(f"{words.before[-60:]} {words.after[:80]}")


def has_a_sign_of_a_program(text: str) -> bool:
    return _ANY_SIGN.search(text.lower()) is not None


def is_implemented_with(words: Surroundings) -> bool:
    return _IMPLEMENTED_WITH.search(words.before) is not None


def is_object_of_use(words: Surroundings) -> bool:
    return bool(_USED.search(words.before[-36:]) or _USED_AFTER.match(words.after))


def joins_a_list(gap: str) -> bool:
    """Whether the text between two names makes them neighbours in a list."""
    return len(gap) <= REACH and _LIST_GAP.fullmatch(gap) is not None


def lists_programs(first: Surroundings, last: Surroundings) -> bool:
    """Of a list's first and last name: "the X and Y libraries", "packages such as X and Y"."""
    return bool(_PROGRAMS_AFTER.match(last.after) or _PROGRAMS_BEFORE.search(first.before[-40:]))


def ends_an_item(words: Surroundings) -> bool:
    """Unlike the "evaluate" of "we use PyTorch and evaluate on two tasks"."""
    return _ITEM_END.match(words.after) is not None


def names_a_platform(words: Surroundings) -> bool:
    """As in "on X instances", "the X cloud" and "rented from the cloud provider X"."""
    return bool(_PLATFORM_AFTER.match(words.after) or _CLOUD_SERVICE.search(words.around))


def is_a_hosted_api(words: Surroundings) -> bool:
    """Of a platform's name: "Azure's speech API" is a service that is called, not a place to run."""
    return _API_AFTER.match(words.after) is not None


def has_clue(words: Surroundings, clues: tuple[str, ...]) -> bool:
    # An acronym or a surname keeps its capitals: "NER" is not in "nervous".
    return any(
        re.search(rf"\b{re.escape(clue)}", words.around, re.I if clue.islower() else 0) for clue in clues
    )
