"""Used or only mentioned: what the clause around a name, and its section, say about who used the thing."""

import re
from typing import Literal, NamedTuple

from kgbuild.link.passages import Pattern, any_of
from kgbuild.link.tables import caption_of, in_table_row
from kgbuild.records import Document, Role, Span

Stance = Literal["used", "unclear", "mentioned"]

_REACH = 300  # characters on each side of a name, which bounds the cost of a sentence that never ends


def _cue(choices: str) -> Pattern:
    return re.compile(rf"(?<![\w-]){any_of(choices)}(?![\w-])", re.IGNORECASE)


_CLAUSE_BREAK = re.compile(
    r";(?![^(\[]{0,150}[)\]])"
    r"|,? (?:whereas|but|while|whilst|although|though)(?= )(?! also| not\b| \w+ing\b)"
    r"|,(?: and| so)?(?= (?:we|our)\b)"
    r"|\b(?:note|believe|argue|recall) that"
)

# Who is speaking of whom.
_AUTHORS = _cue(
    "we, our, ours, my, (?-i:us), (?-i:I)(?= [a-z]{3,}ed| use| ran), the proposed, "
    "(?:this|the present|the current) (?:work|paper|study|research|project|article)"
)
_CITED_AUTHORS = r"(?:et al\.?,?(?: ?[(\[][^()\[\]]{1,20}[)\]])?|(?-i:[A-Z][a-z]+) \((?:19|20)\d\d[a-z]?\))"
_CITATION = re.compile(r"et al\b|[(, ](?:19|20)\d\d[a-z]?[);\]]|\[\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\]")
_REPORTING = any_of("report, estimate, show, find, found, analy[sz]e, claim") + "(?:s|d|ed)?"
_DOING = (
    r"(?:(?:also|have|has|had|who|first|originally) )?"
    + any_of(
        "use, (?:pre-?)?train, fine-?tune, employ, utili[sz]e, implement, propose, introduce, develop, "
        "present, buil[dt], spen[dt], evaluate, leverage, release, ran"
    )
    + "(?:s|d|ed)?"
)
# Cited authors who open a clause are its subject, whatever they do: "Ames et al. (2020) relied on".
_CITED_SUBJECT = (
    rf"^ ?(?:(?-i:[A-Z])[\w-]+ (?:and |& )?)?{_CITED_AUTHORS}"
    r"(?:['’]s| (?:\w+ly )?(?:\w{3,}ed|rely|achieve|apply|adopt|perform|conduct|obtain))"
)
_OTHERS = _cue(
    rf"(?:they|others) (?:{_DOING}|{_REPORTING}), "
    rf"{_CITED_AUTHORS} (?:{_DOING}|{_REPORTING}|runs?|need(?:s|ed)?|require[ds]?), "
    rf"(?:{_CITED_AUTHORS}|\d\]),?[ ]who, {_CITED_SUBJECT}, "
    rf"\d+\],? ?(?:(?:that|which|who) {_REPORTING}|{_REPORTING} that), "
    rf"(?-i:In) (?:\[\d{{1,3}}\]|(?:\w+ )?{_CITED_AUTHORS}), (?<!we )reported that, "
    "(?:the|its|their) (?:original )?(?:authors|developers|creators), (?:its|their) (?:model card|report), "
    r"(?:prior|previous|earlier|existing|recent|past|related|concurrent|other|most|many) (?:\w+ )?"
    "(?:works?|stud(?:y|ies)|research|researchers|papers?|approaches|efforts|authors|literature), "
    r"the original (?:[\w-]+ )?(?:paper|work|study|publication|model|setup), originally, reportedly, "
    "(?:the winning|other|another|rival) (?:team|lab)s?, "
    r"(?!this |the |our )(?-i:[A-Z])[\w-]+(?: [\d.]+)? (?:paper|(?:technical )?report(?=,)), "
    r"their (?:[\w-]+ )?(?:models?|work|paper|experiments?|method|approach|system|setup|training)"
)
_FOLLOWING = _cue(
    "follow(?:s|ed|ing)?, as in, as per, similar(?:ly)? to, same, consistent with, in line with, based on, "
    "like"
)
_CREDITED_AFTER = re.compile(
    r"[^,;]{0,40}? (?:(?:used|reported|required|needed|employed) (?:in|by) "
    r"(?!(?i:this|our|the|all|tab|fig|sec))"
    rf"|(?<!as )(?:in|by|of) (?:[A-Z]\w+ )?{_CITED_AUTHORS})"
)
_COMPARISON = _cue(r"than, compared (?:to|with), versus, vs\.?, against")
# "X was trained on 64 GPUs (Ames, 2020)". After a tool's name, a citation only describes the tool.
_SOURCE_AFTER = re.compile(
    r"(?: \w+)? [GT]PUs(?: for [\w .]{1,20}?)? ?(?:\([^()]{0,60}(?:19|20)\d\d[a-z]?\)|\[[\d, ]{1,12}\])"
)
_OWN_SUBJECT = _cue("experiments?, models, all, each, the model, training (?:is|was)")

# Use that is denied, or only possible.
_WITHOUT = any_of(
    "without, instead of, rather than, unlike, in (?:place|lieu) of, as opposed to, in contrast (?:to|with), "
    "lack(?:s|ed|ing)?, neither, nor, no, avoid(?:s|ed|ing)?, but not"
)
_HAVING = any_of(
    "use[ds]?, using, have, had, need(?:ed)?, require[ds]?, rely, depend, afford, access, employ(?:ed)?, "
    "obtain, test(?:ed)?, try, tried, support(?:ed)?, adopt(?:ed)?, run, train(?:ed)?, fit, compare"
)
_FILLER = any_of(
    r"an?, the, our, any, using, use, of, on, in, into, to, for, with, access, need, relying, requiring, "
    r"even, \d+, [a-z]+-[a-z]+, it, them, models?, larger, newer, expensive, multiple, external, single, "
    r"(?-i:[A-Z])[\w.-]*(?:,(?! (?:on|in|with|using|for)\b))?(?: or)?"
)
_NEGATED = re.compile(
    rf"(?:\b{_WITHOUT}|, not|(?:\bnot|n['’]t|\bnever|\bcannot|\bunable to)"
    rf"(?: (?!and )[\w-]+){{0,3}}? {_HAVING})"
    rf"(?: {_FILLER}){{0,6}} \Z",
    re.IGNORECASE,
)
_NEGATED_AFTER = re.compile(
    r"(?: [\w-]+){0,2}? (?:is|are|was|were) (?:not (?:used|available|needed|required|tested)|unavailable)"
)
_LEFT_BEHIND = re.compile(
    r"\b(?:(?:ported|migrated|translated|rewr[io]te|rewritten|switched)(?: [\w-]+){0,4} from"
    r"|we (?:\w+ )?(?:replaced?|re-?implement(?:ed)? the original)) \Z",
    re.IGNORECASE,
)
_POSTPONED = re.compile(r"\b(?:leave|left|defer)\b[^,;]{0,70} (?:to|for|as) future (?:work|research)")
_INSPIRED = re.compile(r"\binspired by (?:[\w-]+ ){0,4}[\w-]*\Z", re.IGNORECASE)
_HYPOTHETICAL = _cue(
    "would(?! like| also like), might, (?<!we )could(?! only| not| take| be up), (?-i:may), should, "
    "in (?:the )?future, future (?:work|research|versions?|stud(?:y|ies)), "
    "(?:plan(?:ning)?|intend|hope|expect)s? to, hypothetical(?:ly)?, suppose, if (?:one|you|we had|we were), "
    "had we, we (?:expect|anticipate), will (?:repeat|explore|investigate|extend|scale|try|move|port), "
    "recommend(?:s|ed)?, (?:one|users?|researchers|practitioners) can, "
    "(?:can|will) (?:also|easily|readily|even|fit), equivalent (?:to|of), compatible with, comparable to, "
    r"can be (?:\w+ly )?(?:ported|deployed|integrated|extended|applied|adapted|replaced|combined)"
)
_DESIGN_GOAL = _cue("so that, such that, to ensure, to make sure, in order, (?:largest|maximum) batch")
_NEW_SUBJECT = _cue("we, all (?:the |our )?experiments")

# Talk of the field in general.
_EXAMPLE = _cue(r"such as, e\.g\.?, like(?! to), (?:popular|common|other|examples)[\w -]{0,45} includes?")
_GENERALISATION = _cue(
    r"such as, e\.g\.?, like, for example, for instance, typically, often, commonly, popular"
)
_COST = _cue("requir(?:es?|ed|ing)(?! only), demands?")  # the complaint that motivates a paper
_DESCRIBED_AFTER = re.compile(
    r"(?: ?[(\[][^()\[\]]{1,80}[)\]])?,? "
    + any_of(
        "(?:is|are) (?:an?|one of|the most|widely|designed), provides?, offers?, supports?, ha(?:s|ve) become"
    )
    + r"\b"
)
# A title in a reference that the reader of the file left in the text.
_TITLE_BEFORE = re.compile(r"(?:\b[A-Z]\. [A-Z][\w-]+|et al\._?)(?:, [“\"]| \(\d{4}\) (?=[A-Z]))[^”\"]*\Z")
_SURVEY_SECTION = _cue(
    "(?:related|prior|previous|existing) (?:works?|research|studies), literature, state.of.the.art"
)
_OPENING_SECTION = _cue("introduction, background, motivation")

# Use that is stated.
_DONE = any_of(
    "used, (?:pre-?)?trained, fine-?tuned, run, ran, conducted, performed, done, carried, executed, "
    "implemented, measured, computed, calculated, evaluated, tested, employed, utili[sz]ed, built, "
    "analy[sz]ed, processed, obtained, generated, written, made, distributed, benchmarked, timed, created, "
    "extracted, tokeni[sz]ed, hosted, deployed, optimi[sz]ed, completed"
)
_WORK_DONE = _cue(
    rf"(?:is|are|was|were|been)(?: \w+ly| all| then| also| both| each)? {_DONE}, "
    r"(?:all|the|each) (?:\w+ )?experiments?, (?:training|tuning|experiments?) (?:ran|took|used|lasted)"
)
_USE_VERB = _cue(
    r"us(?:e[ds]?|ing), utili[sz]\w+, employ\w*, (?:pre-?|re-?)?train(?:s|ed|ing)?, fine-?tun\w+, "
    r"r[au]n(?:s|ning)?, implement\w*, conduct\w*, perform(?:ed)?, adopt\w*, appl(?:y|ied), leverag\w+, "
    "buil[dt], rel(?:y|ied), took, takes?, evaluated?, measured?, computed?, based on, equipped, "
    "experiments?, via"
)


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
    by_authors, work_done = names_the_authors(clause), bool(_WORK_DONE.search(words))
    if not by_authors and _is_background(clause, document.section_at(span[0]) or "", work_done):
        return "mentioned"
    if work_done or (by_authors and _USE_VERB.search(words)):
        return "used"
    return "mentioned" if not by_authors and _is_in_table_of_others(document.text, span) else "unclear"


def clause_around(document: Document, span: Span) -> Clause:
    start, end = document.sentences[document.sentence_index(span[0])]
    before = document.text[max(start, span[0] - _REACH) : span[0]]
    after = document.text[span[1] : min(end, span[1] + _REACH)]
    return Clause(_CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0])


def names_the_authors(clause: Clause) -> bool:
    return bool(_AUTHORS.search(" ".join(clause)))


def _is_denied(clause: Clause) -> bool:
    """Whether the use is negated, given up, or only possible, planned or imitated."""
    before = clause.before
    if _NEGATED.search(before[-100:]) or _INSPIRED.search(before[-60:]) or _NEGATED_AFTER.match(clause.after):
        return True
    if _LEFT_BEHIND.search(before[-60:]) or _is_postponed(clause):
        return True
    # "We halved the batch so that it would fit on our V100" tells of a real V100.
    if before.endswith("our ") or _DESIGN_GOAL.search(before):
        return False
    modal = _last_end(_HYPOTHETICAL, before)
    return modal > 0 and not (_WORK_DONE.search(before, modal) or _NEW_SUBJECT.search(before, modal))


def _is_postponed(clause: Clause) -> bool:
    """Whether the name stands inside "we leave … to future work"."""
    matches = _POSTPONED.finditer("".join(clause))
    return any(match.start() < len(clause.before) < match.end() for match in matches)


def _is_credited_to_others(clause: Clause) -> bool:
    """Whether the last people named before the name are not the authors."""
    others, authors = _last_end(_OTHERS, clause.before), _last_end(_AUTHORS, clause.before)
    if others > authors and not _NEW_SUBJECT.search(clause.before, others):
        return not _FOLLOWING.search(clause.before[:others]) and not _AUTHORS.search(clause.after)
    if _CREDITED_AFTER.match(clause.after):
        is_own = authors or _WORK_DONE.search(clause.before)
        return not is_own or bool(_COMPARISON.search(clause.before[-40:]))
    return not authors and bool(_SOURCE_AFTER.match(clause.after)) and not _OWN_SUBJECT.search(clause.before)


def _is_background(clause: Clause, section: str, work_done: bool) -> bool:
    """Whether a clause that leaves the authors out describes the field rather than their work."""
    words = " ".join(clause)
    if _TITLE_BEFORE.search(clause.before):
        return True
    if _SURVEY_SECTION.search(section):
        # A footnote or a missed heading can put "All experiments were run on…" here.
        return not (work_done and "experiments" in words and not _CITATION.search(words))
    if _OPENING_SECTION.search(section) and any(
        cue.search(words) for cue in (_CITATION, _GENERALISATION, _COST)
    ):
        return True
    if work_done:
        return False
    is_subject = len(clause.before.split()) <= 2
    return bool(_EXAMPLE.search(clause.before[-60:]) or (is_subject and _DESCRIBED_AFTER.match(clause.after)))


def _is_in_table_of_others(text: str, span: Span) -> bool:
    """Whether the name is in a table whose caption cites several works, as comparisons do."""
    if not in_table_row(text, span[0]):
        return False
    caption = caption_of(text, span[0])
    return len(_CITATION.findall(caption.replace("et al", ""))) >= 2


def _last_end(cue: Pattern, text: str) -> int:
    return max((match.end() for match in cue.finditer(text)), default=0)
