"""Whether the authors ran on a device. Beyond the rules for any name, its count and its noun tell."""

import re

from kgbuild.link.hardware.setup_phrases import Phrase
from kgbuild.link.passages import any_of
from kgbuild.link.roles import Clause, Stance, clause_around, names_the_authors, stance_of
from kgbuild.records import Document

_LARGE_CLUSTER = 32  # devices
_OPENING = 5000  # characters, in which a paper names its own system

# "An H100 would halve the time", "With 64 H100s, training would…", "The A100 costs…"
_OPENS_CLAUSE = re.compile(r" ?(?:(?:with|on|using|given|even|only) )?(?:an? |the )?", re.IGNORECASE)
_SUPPOSED_OR_DESCRIBED = re.compile(
    r"(?:, (?:\w+ ){1,3}| )(?:would|might|should|may (?:be|suffice)|could (?:also|further|have))\b| "
    + any_of(
        r"costs?, sells?, offers?, delivers?, ha(?:s|ve) a (?:peak|theoretical|list|price), "
        r"(?:was|were) (?:released|launched|introduced)"
    )
    + r"\b"
)
_OUT_OF_REACH = re.compile(
    r"(?:,? which)? (?:is|are|was|were) (?:\w+ )?"
    + any_of("expensive, costly, unaffordable, prohibitive, infeasible, beyond, out of reach")
    + r"|,? which we (?:do|did|can|could) ?not|[^,;]{0,30} (?:to|for|as) future (?:work|research)"
)
_IN_THEORY = re.compile(
    any_of(
        r"estimated? that [^,;]{0,60}\b(?:needs?|requires?), (?:small|light|fast) enough (?:to|for), "
        r"(?:users?|anyone|researchers|practitioners) (?:with|who), it is (?:common|typical|usual) to, "
        "(?:is|are) estimated to (?:need|require), "
        "(?:is|are) (?:typically|usually|commonly|often) (?:pre-?)?trained"
    )
    + r"\b[^,;]{0,40}\Z",
    re.IGNORECASE,
)
_OWN_SUBJECT = re.compile(r" ?(?:our|all)\b", re.IGNORECASE)
_EXAMPLE = re.compile(r"\b(?:such as|(?<=s )like|(?<=, )like) (?:an? |the )?\Z")
_BY_OTHERS = re.compile(
    r"(?: (?!with|using|and)[\w-]+(?<!ed)){0,4} by (?:[A-Z]\w+ et al|(?:its|their|the) (?:original )?authors)"
)

# To follow a paper is to take its tools, but never its machines.
_IN_THEIR_CLAUSE = re.compile(r"(?:et al\.?|[)\]]),? who [^,;]*\Z")

_ESTABLISHED = any_of("released, public, published, official, competing, existing, earlier, previous, prior")
# Words that have a capital without being a system's name.
_NO_NAME = any_of(
    "The, This, These, All, Each, Every, Both, One, It, Pre, Post, Fine, Final, Model, Experiment, Run, "
    "Stage, Phase, Step, Search, SFT, DPO, RL, RLHF, [A-Z][a-z]+(?:s|ing|tion|nce)"
)
_RAN = any_of(
    "(?:was |were )?(?:pre-?)?trained, were obtained, relied, use[ds], require[ds], need(?:s|ed), took"
)
# "RoBERTa was trained on", "While PaLM used", "The competing method needs"
_NAMED_SUBJECT = re.compile(
    r" ?(?:(?P<concedes>While|Whereas|Although) |For \w+, |(?:Pre-?t|T)raining )?"
    rf"(?:(?i:(?:the )?{_ESTABLISHED}) \w+|(?!{_NO_NAME}\b)(?P<name>[A-Z][A-Za-z]+)[\w.-]*)"
    rf"(?: [A-Z\d][\w.-]*){{0,2}}(?: ?[(\[][^()\[\]]{{1,40}}[)\]])?,? (?:for \w+, )?{_RAN}\b"
)
_VERY_MANY = re.compile(r"\b(?:hundreds|thousands) of \Z")
_CONTRAST = re.compile(
    r"[^.;]{0,80}?[,.;] (?:(?:(?:in|by) contrast|in comparison|instead|whereas),? (?:we|ours?)"
    r"|(?:while |but )?(?:ours|we (?:\w+ )?(?:on )?(?:only|just)))\b",
    re.IGNORECASE,
)

_WORK = re.compile(
    r"train|tun(?:e|ing)|\br[au]n|experiment|comput|conduct|implement|perform(?:ed)?\b|inference|evaluat"
    r"|t(?:ook|akes?)\b|\bus(?:ed?|ing)\b",
    re.IGNORECASE,
)
_BY_MEANS_OF = any_of(
    r"on, using, use[ds]?, use of, with, across, over, utili[sz]\w+, employ\w*, via, has, had, have, by, "
    "into, requires?"
)
_DETERMINER = any_of(
    "an?, the, only, just, same, our, one, multiple, several, both, up to, a total of, cpus? and, cluster of"
)
_RAN_ON = re.compile(rf"\b{_BY_MEANS_OF}(?: {_DETERMINER}){{0,3}} \(?\Z", re.IGNORECASE)
_WAS_USED = re.compile(r" (?:was|were) (?:used|employed|utili[sz]ed)\b")
_GRANTED = re.compile(r"supported (?:with|by)|provid(?:ed|ing)|access to|donat", re.IGNORECASE)
_PER_DEVICE = re.compile(r"batch[^.;]{0,50}\b(?:per|each)[ -]\Z", re.IGNORECASE)
_NOT_THE_DEVICE = re.compile(
    r"-[a-z]| (?:memor|ram|util|usage|time|kernel|implementation|architecture|research)", re.IGNORECASE
)


def stance_on(document: Document, phrase: Phrase) -> Stance:
    sighting = phrase.sighting
    stance = stance_of(document, (phrase.span[0], sighting.span[1]))
    clause = clause_around(document, phrase.span)
    if stance == "mentioned" or _is_only_talk(clause, stance) or _is_anothers(document, phrase, clause):
        return "mentioned"
    # Papers speak of "GPUs" and "TPUs" in general, so these need more than the absence of doubt.
    is_vague = sighting.device is None or sighting.device.id == "google-tpu"
    return "mentioned" if is_vague and not _says_it_ran(phrase, clause, stance == "used") else stance


def _is_only_talk(clause: Clause, stance: Stance) -> bool:
    """Whether the device is supposed, described, wished for or given as an example."""
    before, after = clause
    return bool(
        (_OPENS_CLAUSE.fullmatch(before) and _SUPPOSED_OR_DESCRIBED.match(after))
        or _OUT_OF_REACH.match(after)
        or (_IN_THEORY.search(before) and not _OWN_SUBJECT.match(before))
        or (stance != "used" and _EXAMPLE.search(before))
    )


def _is_anothers(document: Document, phrase: Phrase, clause: Clause) -> bool:
    """With no citation, a named system is another's if it ran on a large cluster or is set against "us"."""
    if _IN_THEIR_CLAUSE.search(clause.before):
        return True
    if names_the_authors(clause):
        return False
    if _BY_OTHERS.match(clause.after):
        return True
    subject = _NAMED_SUBJECT.match(clause.before)
    if not subject or (subject["name"] and _is_own_system(document, subject["name"])):
        return False
    is_large = (phrase.count and phrase.count.most >= _LARGE_CLUSTER) or _VERY_MANY.search(clause.before)
    return bool(is_large or subject["concedes"] or _CONTRAST.match(document.text, phrase.span[1]))


def _is_own_system(document: Document, name: str) -> bool:
    claim = (
        rf"\b(?i:our|propos\w+|present|introduce|release|describe|call\w*|named|dubbed)\b[^.]{{0,60}}{name}"
    )
    return name in (document.metadata.title or "") or bool(re.search(claim, document.text[:_OPENING]))


def _says_it_ran(phrase: Phrase, clause: Clause, by_authors: bool) -> bool:
    before, after = clause
    lead = before[-70:]
    if phrase.names_time:
        return bool(re.search(r"\d[kK]? ?\Z", lead))
    if _NOT_THE_DEVICE.match(after):
        return False
    if _PER_DEVICE.search(lead) or (phrase.sighting.device and _GRANTED.search(lead)):
        return True
    ran_on = bool(_RAN_ON.search(lead) or _WAS_USED.match(after))
    if phrase.count_span or phrase.sighting.device:
        return by_authors or (ran_on and bool(phrase.count_span and _WORK.search(before + after)))
    return by_authors and ran_on
