"""Whether the authors used a tool or a platform. Such names also stand in titles, tables and thanks."""

import re

from kgbuild.link.roles import stance_of
from kgbuild.link.software.readings import Reading, Support
from kgbuild.link.software.surroundings import Surroundings
from kgbuild.records import Document

_SET_ASIDE = re.compile(
    r"\b(?:inspired by|(?:other|existing|standard|popular) (?:[\w-]+ ){0,3}"
    r"(?:packages|libraries|tool(?:kit)?s|frameworks)"
    r",? (?:such as|like))[^;]{0,70}$",
    re.I,
)
_MACHINES = re.compile(
    r"\b(?:[CGT]PUs?|instances?|machines?(?! [Ll]earning| [Tt]ransl)|VMs?|servers?|nodes?|clusters?"
    r"|notebooks?|r[au]n|trained|training|experiments?|hours|[AHLPTV]\d+G?s?"
    r"|comput\w+ (?:resources|infrastructure))\b"
)
_THANKS = re.compile(r"\b(?:thanks?|grateful|acknowledge|sponsored|fund(?:ed)?|gifts?|grants?)\b", re.I)
_CITED_BEFORE = re.compile(r"“[^”]{25,}$|\b[A-Z]\.[ ~][A-Z]\w+,? (?:and |\(\d{4}\) |“)|^\W{0,4}\[\d+\W")
_CITED_AFTER = re.compile(r"\S{0,12}: (?:an?|the|\w+[ -]\w+[ -]\w+[ -]\w+) |.*[.,]” (?:in|In|arXiv)\b", re.I)
_WORK = re.compile(
    r"\b(?:(?:we|our|us(?:e[sd]?|ing)|via|r[au]ns?|\w+ed (?:with|by|from|in|on))\b"
    r"|utili[sz]|employ|implement|default)",
    re.I,
)
_SET_UP_SECTION = re.compile(
    r"implement|set-?up|setting|detail|software|artifact|licen[sc]e|environment|infrastruct|method", re.I
)
_COMPARED = re.compile(
    r"\b(?:compared? (?:to|with|against)|than|outperforms?|similar to|unlike) (?:the )?$", re.I
)
_IMITATED = re.compile(r"[- ](?:style|like|inspired|compatible)\b")


def is_used(document: Document, reading: Reading) -> bool:
    occurrence, words = reading.occurrence, reading.words
    stance = stance_of(document, occurrence.span)
    if stance == "mentioned" or _is_set_aside(words):
        return False
    if occurrence.match and occurrence.match.entry.category == "platform":
        return not _is_a_citation(words) and (stance == "used" or bool(_MACHINES.search(words.around)))
    if stance == "used":
        return True
    if _COMPARED.search(words.before[-30:]):
        return False
    if _THANKS.search(words.around) or _CITED_BEFORE.search(words.before) or _CITED_AFTER.match(words.after):
        return False
    if reading.support >= Support.USED or reading.version or occurrence.is_accepted:
        return True
    section = document.section_at(occurrence.span[0]) or ""
    return bool(_WORK.search(words.around) or _SET_UP_SECTION.search(section))


def _is_set_aside(words: Surroundings) -> bool:
    if _IMITATED.match(words.after):
        return True
    aside = _SET_ASIDE.search(words.before)
    return aside is not None and not re.search(
        r"\b(?:we|us(?:e|ed|ing))\b", words.before[max(0, aside.start() - 12) :], re.I
    )


def _is_a_citation(words: Surroundings) -> bool:
    """As in "(Google Cloud, 2019)"."""
    return words.before.endswith(("(", "; ")) and re.match(r", \d{4}", words.after) is not None
