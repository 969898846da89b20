"""Used or only mentioned: what the clause around a name, and its section, say about who used the thing."""

import re
from typing import Literal, NamedTuple

from kgbuild.records import Document, Role, Span

Stance = Literal["used", "unclear", "mentioned"]

_REACH = 300  # characters on each side of a name, which bounds the cost of a sentence that never ends


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w-])", re.IGNORECASE)


_CLAUSE_BREAK = re.compile(
    r";(?![^(\[]{0,150}[)\]])|,? (?:whereas|but|while|whilst|although|though)(?= )(?! also| not\b| \w+ing\b)"
    r"|,(?: and| so)?(?= we\b)"
)
_AUTHORS = _cue(
    r"we|our|ours|my|(?-i:us|I(?= [a-z]{3,}ed| use| ran))|(?:this|the present|the current) "
    r"(?:work|paper|study|research|project|article)|the proposed"
)
_CITED_AUTHORS = r"et al\.?,?(?: ?[(\[][^()\[\]]{1,20}[)\]])?|(?-i:[A-Z][a-z]+) \((?:19|20)\d\d[a-z]?\)"
_REPORTING_VERB = (
    r"(?:(?:also|have|has|had|who|first|originally) )?"
    r"(?:use|train|pre-?train|fine-?tune|report|run|ran|require|employ|utili[sz]e|estimate|implement|propose"
    r"|introduce|develop|present|buil[dt]|need|spen[dt]|took|take|show|evaluate|leverage|release|provide)"
    r"(?:s|d|ed)?"
)
_OTHERS = _cue(
    rf"they {_REPORTING_VERB}|(?:the|its|their|whose) (?:original )?authors|(?:{_CITED_AUTHORS}) {_REPORTING_VERB}"
    r"|(?:prior|previous|earlier|existing|recent|past|related|concurrent|other|most|many) (?:\w+ )?"
    r"(?:works?|stud(?:y|ies)|research(?:ers)?|papers?|approaches|efforts|authors|literature)"
    r"|the original (?:[\w-]+ )?(?:paper|work|study|publication|model|setup)|originally"
    r"|their (?:[\w-]+ )?(?:models?|work|paper|experiments?|method|approach|system|setup|training)"
)
_FOLLOWING = _cue(r"following|as in|as per|similar(?:ly)? to|same|consistent with|in line with|based on|like")
_CREDITED_AFTER = re.compile(
    rf"[^,;]{{0,40}}? (?:(?:used|reported|required|needed|employed) (?:in|by) (?!(?i:this|our|the|all|table|fig|sec))"
    rf"|(?<!as )(?:in|by|of) (?:[A-Z]\w+ )?(?:{_CITED_AUTHORS}))"
)
_CITATION = re.compile(r"et al\b|[(, ](?:19|20)\d\d[a-z]?[);\]]|\[\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\]")

_NEGATED = re.compile(
    r"(?:\b(?:without|instead of|rather than|unlike|in (?:place|lieu) of|as opposed to|in contrast (?:to|with)"
    r"|lack(?:s|ed|ing)?(?: of)?|neither|nor|no|avoid(?:s|ed|ing)?|but not|, not)"
    r"|(?:\bnot|n['’]t|\bnever|\bcannot|\bunable to)(?: [\w-]+){0,3}? "
    r"(?:use[ds]?|using|ha(?:ve|d)|need(?:ed)?|require[ds]?|rely|depend|afford|access|employ(?:ed)?|obtain"
    r"|test(?:ed)?|tr(?:y|ied)|support(?:ed)?|adopt(?:ed)?|run|compare))"
    r"(?: (?:an?|the|any|using|use|of|on|to|for|with|access|need|relying|requiring|even|\d+|[a-z]+-[a-z]+"
    r"|larger|newer|expensive|multiple|external|single|(?-i:[A-Z])[\w.-]*,?(?: or)?)){0,6} \Z",
    re.IGNORECASE,
)
_NEGATED_AFTER = re.compile(
    r"(?: [\w-]+){0,2}? (?:is|are|was|were) (?:not (?:used|available|needed|required|tested)|unavailable)"
)
_HYPOTHETICAL = _cue(
    r"would(?! like)|might|(?<!we )could(?! only| not)|(?-i:may)|should|in (?:the )?future"
    r"|future (?:work|research|versions?|stud(?:y|ies))|(?:plan|intend|hope|expect)s? to|hypothetical(?:ly)?"
    r"|suppose|if (?:one|you|we had|we were)|recommend(?:s|ed)?|(?:one|users?|researchers|practitioners) can"
    r"|(?:can|will) (?:also|easily|readily|even)|can be (?:\w+ly )?(?:ported|deployed|integrated|extended"
    r"|applied|adapted|replaced|combined)|equivalent (?:to|of)|compatible with"
)
_EXAMPLE = _cue(
    r"such as|e\.g\.?|for (?:example|instance)|like|typically|usually require|often|commonly|popular"
)
_DESCRIBED_AFTER = re.compile(
    r"(?: ?[(\[][^()\[\]]{1,80}[)\]])?,? (?:(?:is|are) (?:an?|one of|the most|widely|designed)|provides?|offers?"
    r"|supports?|(?:has|have) (?:been|become))\b"
)

_WORK_DONE = _cue(
    r"(?:is|are|was|were|been|being)(?: \w+ly| all| then| also| both| each)? (?:used|trained|pre-?trained"
    r"|fine-?tuned|run|ran|conducted|performed|done|carried|executed|implemented|measured|computed|calculated"
    r"|evaluated|tested|employed|utili[sz]ed|built|analy[sz]ed|processed|obtained|generated|written|made"
    r"|distributed|benchmarked|timed|created|extracted|tokeni[sz]ed|hosted|deployed|optimi[sz]ed)"
    r"|(?:all|the|each) (?:\w+ )?experiments?"
)
_USE_VERB = _cue(
    r"us(?:e[ds]?|ing)|utili[sz]\w+|employ\w*|(?:pre-?|re-?)?train(?:s|ed|ing)?|fine-?tun\w+|r[au]n(?:s|ning)?"
    r"|implement\w*|conduct\w*|perform(?:ed)?|adopt\w*|appl(?:y|ied)|leverag\w+|buil[dt]|rel(?:y|ied)|t(?:ook|akes?)"
    r"|evaluated?|measured?|computed?|based on|equipped|experiments?|via"
)

_SURVEY_SECTION = re.compile(
    r"(?:related|prior|previous|existing) (?:works?|research|stud|literature)|literature|state.of.the.art",
    re.I,
)
_OPENING_SECTION = re.compile(r"introduction|background|motivation", re.I)


class Clause(NamedTuple):
    before: str
    after: str


def role_of(document: Document, span: Span) -> Role:
    """`used`, unless something in the paper makes the name at `span` only mentioned."""
    return "mentioned" if stance_of(document, span) == "mentioned" else "used"


def stance_of(document: Document, span: Span) -> Stance:
    """Like `role_of`, but `used` only where the clause says so. A name in a table is `unclear`."""
    clause = clause_around(document, span)
    if _is_denied(clause) or _is_credited_to_others(clause):
        return "mentioned"
    words = " ".join(clause)
    by_authors, work_done = bool(_AUTHORS.search(words)), bool(_WORK_DONE.search(words))
    if not by_authors and _is_background(clause, document.section_at(span[0]) or "", work_done):
        return "mentioned"
    return "used" if work_done or (by_authors and _USE_VERB.search(words)) else "unclear"


def clause_around(document: Document, span: Span) -> Clause:
    start, end = document.sentences[document.sentence_index(span[0])]
    before = document.text[max(start, span[0] - _REACH) : span[0]]
    after = document.text[span[1] : min(end, span[1] + _REACH)]
    return Clause(_CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0])


def _is_denied(clause: Clause) -> bool:
    """Whether the use is negated, or only possible or planned."""
    if _NEGATED.search(clause.before[-100:]) or _NEGATED_AFTER.match(clause.after):
        return True
    # In "so that it would fit, training was run on…", a later statement of fact outranks the modal.
    return _last_end(_HYPOTHETICAL, clause.before) > _last_end(_WORK_DONE, clause.before)


def _is_credited_to_others(clause: Clause) -> bool:
    """Whether the last people named before the name are not the authors."""
    others, authors = _last_end(_OTHERS, clause.before), _last_end(_AUTHORS, clause.before)
    if others > authors:
        return not _FOLLOWING.search(clause.before[:others]) and not _AUTHORS.search(clause.after)
    return not authors and not _WORK_DONE.search(clause.before) and bool(_CREDITED_AFTER.match(clause.after))


def _is_background(clause: Clause, section: str, work_done: bool) -> bool:
    """Whether a clause that leaves the authors out describes the field rather than their work."""
    words = " ".join(clause)
    if _SURVEY_SECTION.search(section):
        return not (work_done and "experiments" in words and not _CITATION.search(words))
    if _OPENING_SECTION.search(section) and (_CITATION.search(words) or _EXAMPLE.search(words)):
        return True
    if work_done:
        return False
    is_subject = len(clause.before.split()) <= 2
    return bool(_EXAMPLE.search(clause.before[-60:]) or (is_subject and _DESCRIBED_AFTER.match(clause.after)))


def _last_end(cue: re.Pattern[str], text: str) -> int:
    return max((match.end() for match in cue.finditer(text)), default=0)
