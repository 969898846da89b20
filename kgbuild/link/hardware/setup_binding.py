"""What a device's phrase takes from words further off: other phrases, lists, totals and the next sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby, pairwise

from kgbuild import records
from kgbuild.link.hardware.device_sightings import DeviceSighting
from kgbuild.link.hardware.quantities import COUNT, COUNT_RANGE, TIMES, read_count
from kgbuild.link.hardware.setup_memory import Memory, is_real_size, memory_nearby
from kgbuild.link.hardware.setup_nodes import is_per_node, is_total, multiply_by_nodes
from kgbuild.link.hardware.setup_phrases import Phrase, read_phrase
from kgbuild.link.passages import Passage, lower_paper
from kgbuild.records import Document, Mention, Span

_REACH = 250
_MOST_IN_A_SENTENCE = 30  # a longer run of devices is a table, and is read in pieces

_ALTERNATIVE = re.compile(r" ?/ ?|,? \(?or ")
_LIST_GAP = re.compile(r" ?/ ?|(?:,? \(?(?:and|or)|,) (?:an? )?")
_TWO_SIZES = re.compile(r"\)?,? (?:with|of|having) (\d{1,3}) ?(?:gi?b?)? and (\d{1,3}) ?gi?b?\b")
_OF_BOTH = re.compile(r"\)?,? \(?(?:both|all) (?:equipped )?(?:with|having) | in (?:both|either|all) cases?")
_APPOSITION = re.compile(r"[ :(,]{0,3}(?:of |(?:of )?(?:type|model) |i\.e\.,? |namely |all |each |either )?")
_RESPECTIVELY = re.compile(r"(?:(?!gpu|tpu)[^;]){0,90}?respectively")
_SECOND_COUNT = re.compile(
    rf" for(?: (?!{COUNT} )[\w.-]+){{1,5}},? and (?:on )?(?P<count>{COUNT}) for "
    rf"|,? and the(?: [\w.-]+){{1,3}} on (?P<last>{COUNT})(?=\.?\Z)"
)
_USED = r"(?:\w+ ){1,3}us(?:e|ed|es) (?:only |just )?(?:a )?"
# "…, of which we used one". After another plural, "which" and "them" may mean that.
_SHARE_USED = re.compile(
    r"(?:(?![a-z]{3}s\b)[^.;]){0,40}?[,.;] "
    rf"(?:of which {_USED}(?P<count>{COUNT})|{_USED}(?P<object>{COUNT}) of them\b"
    rf"|(?:only )?(?P<subject>{COUNT}) of (?:which|them) (?:is|are|was|were) used)"
    rf"|(?:, of which | \()(?:only )?(?P<passive>{COUNT}) (?:is|are|was|were) used"
)
_COUNT_AND_BEFORE = re.compile(rf"(?<![\w.=-])(?<!size )(?<!of )(?P<count>{COUNT}) and \Z")
_ON_BEFORE = re.compile(r"\bon \Z")
_COUNT_AND_ADJECTIVES = re.compile(
    rf"(?P<count>{COUNT_RANGE})(?: ?{TIMES})?"
    r"(?: (?!(?:on|in|of|with|and|or|for|using|per|to|at|an?|the|node|machine|server|core) )"
    r"[a-z][\w-]*(?<!s)){1,2} \Z"
)


def read_phrases(
    document: Document, sightings: Sequence[DeviceSighting], mentions: Sequence[Mention]
) -> list[Phrase]:
    """One phrase for each device that a sentence gives, with all that the text binds to it."""
    lower = lower_paper(document.text)
    model_counts = {span[0] for span in _model_spans(mentions, records.COUNT)}
    phrases: list[Phrase] = []
    for _, group in groupby(sightings, key=lambda sighting: document.sentence_index(sighting.span[0])):
        in_sentence = list(group)
        for first in range(0, len(in_sentence), _MOST_IN_A_SENTENCE):
            piece = in_sentence[first : first + _MOST_IN_A_SENTENCE]
            phrases.extend(_read_sentence(document, lower, piece, model_counts))
    model_sizes = _model_spans(mentions, records.MEMORY)
    for phrase, following in pairwise([*phrases, None]):
        if phrase and (phrase.sighting.device or phrase.count_span):
            _bind_what_follows(document, lower, phrase, following, model_sizes)
    return phrases


def _model_spans(mentions: Sequence[Mention], entity_type: str) -> list[Span]:
    return [mention.span for mention in mentions if mention.accepted and mention.type == entity_type]


def _read_sentence(
    document: Document, lower: str, sightings: list[DeviceSighting], model_counts: set[int]
) -> list[Phrase]:
    sentence = Passage.around(document, lower, (sightings[0].span[0], sightings[-1].span[1]))
    phrases = list(_own_words(sentence, _without_chassis(sightings)))
    for phrase in phrases:
        _bind_model_count(sentence, phrase, model_counts)
    phrases = [each for phrase in phrases for each in _split_respectively(sentence, phrase)]
    phrases = _join_plain_nouns(sentence, phrases)
    phrases = [each for phrase in phrases for each in _with_second_count(sentence, phrase)]
    for first, second in pairwise(phrases):
        _share_in_list(sentence, first, second)
    for phrase in phrases:
        near = Passage.around(document, lower, phrase.span)
        multiply_by_nodes(phrase, near, _with_neighbours(document, near))
    return _apply_totals(sentence, phrases)


def _with_neighbours(document: Document, passage: Passage) -> Passage:
    index = document.sentence_index(passage.start)
    sentences = document.sentences[max(0, index - 1) : index + 2]
    start, end = max(sentences[0][0], passage.start - _REACH), min(sentences[-1][1], passage.end + _REACH)
    return Passage(passage.lower, start, end)


def _without_chassis(sightings: list[DeviceSighting]) -> list[DeviceSighting]:
    """A DGX system stands for its GPU where the sentence names that."""
    if not any(sighting.device and sighting.kind == "gpu" for sighting in sightings):
        return sightings
    return [sighting for sighting in sightings if not (sighting.device and "dgx" in sighting.device.id)]


def _own_words(sentence: Passage, sightings: list[DeviceSighting]) -> Iterator[Phrase]:
    """A plain "GPUs" inside a named device's phrase is no device of its own."""
    named = [sighting.span for sighting in sightings if sighting.device]
    left = sentence.start
    for sighting in sightings:
        start, end = sighting.span
        is_inside_name = not sighting.device and any(first <= start < last for first, last in named)
        if start >= left and not is_inside_name:
            right = min([sentence.end, *(first for first, _ in named if first >= end)])
            phrase = read_phrase(Passage(sentence.lower, left, right), sighting)
            left = phrase.span[1]
            yield phrase


def _bind_model_count(sentence: Passage, phrase: Phrase, model_counts: set[int]) -> None:
    """Take the model's count across adjectives that the grammar does not know: "4 liquid-cooled H100s"."""
    if not (phrase.count or phrase.names_node or phrase.names_time or phrase.names_cores):
        match = sentence.before(_COUNT_AND_ADJECTIVES, phrase.span[0])
        if match and match.start() in model_counts:
            phrase.set_count(match)
            phrase.span = match.start(), phrase.span[1]


def _join_plain_nouns(sentence: Passage, phrases: list[Phrase]) -> list[Phrase]:
    """Read "8 GPUs (V100)" and "a DGX A100 server with 8 GPUs" as one phrase each."""
    named = [phrase for phrase in phrases if phrase.sighting.device and phrase.sighting.kind != "cpu"]
    plain = [phrase for phrase in phrases if not phrase.sighting.device]
    # "a V100 and an A100, with 2 and 4 GPUs respectively"
    is_one_list = len(plain) == len(named) > 1 and len({phrase.span for phrase in plain}) == 1
    # "a single GPU for each run: a V100 or an A100"
    is_one_of_them = len(plain) == 1 < len(named) and plain[0].count_span and plain[0].count == (1, 1)
    if (is_one_list or is_one_of_them) and not any(phrase.count_span for phrase in named):
        for owner, phrase in zip(named, cycle(plain)):
            owner.absorb(phrase)
        return [phrase for phrase in phrases if phrase.sighting.device]

    kept = []
    for phrase in phrases:
        if not phrase.sighting.device and (found := _owner_of_noun(sentence, phrase, named)):
            found.absorb(phrase)
        elif phrase.sighting.device or not _is_summary(sentence, phrase, named):
            kept.append(phrase)
    return kept


def _is_summary(sentence: Passage, plain: Phrase, named: list[Phrase]) -> bool:
    """As in "3 GPUs: two V100s and one A100", "one V100 of an 8-GPU server" or "16 A100s, 4 GPUs a node"."""
    counts = [phrase.count.most for phrase in named if phrase.count]
    is_sum = len(counts) > 1 and plain.count is not None and plain.count.most == sum(counts)
    return is_sum or (bool(counts) and (plain.names_node or is_per_node(sentence, plain)))


def _owner_of_noun(sentence: Passage, plain: Phrase, named: list[Phrase]) -> Phrase | None:
    alike = [phrase for phrase in named if plain.sighting.kind in (phrase.sighting.kind, "other")]
    for phrase in alike:
        gap = sentence[min(plain.span[1], phrase.span[1]), max(plain.span[0], phrase.span[0])]
        if _APPOSITION.fullmatch(gap) and not (phrase.count_span and plain.count_span):
            return phrase
    if len(alike) != 1 or not plain.count_span or alike[0].count_span or alike[0].names_time:
        return None
    return alike[0]


def _share_in_list(sentence: Passage, first: Phrase, second: Phrase) -> None:
    """Read "8 V100 or A100 GPUs", "V100 and A100 GPUs with 32 GB and 80 GB", and "…, both with 80 GB"."""
    gap = sentence[first.span[1], second.span[0]]
    if not (first.sighting.device and second.sighting.device and _LIST_GAP.fullmatch(gap)):
        return
    if first.count and not second.count and _ALTERNATIVE.fullmatch(gap):
        second.count, second.count_span = first.count, first.count_span
        second.marks.extend(filter(None, [first.count_span]))
    if _ALTERNATIVE.fullmatch(gap) and first.memory_gb and is_real_size(first.memory_gb[0], second.sighting):
        leading = [
            mark for mark in first.marks if mark[1] <= first.sighting.span[0] and mark != first.count_span
        ]
        second.set_memory(Memory(first.memory_gb, leading[0]) if leading else None)
    if second.memory_gb and sentence.after(_OF_BOTH, second.span[1]):
        first.set_memory(Memory(second.memory_gb, max(second.marks)))
    sizes = None if first.memory_gb else sentence.after(_TWO_SIZES, second.span[1])
    if sizes and is_real_size(int(sizes[1]), first.sighting) and is_real_size(int(sizes[2]), second.sighting):
        second.memory_gb = ()
        first.set_memory(Memory((int(sizes[1]),), sizes.span(1)))
        second.set_memory(Memory((int(sizes[2]),), sizes.span(2)))


def _apply_totals(sentence: Passage, phrases: list[Phrase]) -> list[Phrase]:
    """A total replaces the count before it: "4 Cloud TPUs (16 TPU chips in all)"."""
    kept: list[Phrase] = []
    for phrase in phrases:
        if kept and is_total(sentence, phrase) and _recalls(phrase.sighting, kept[-1].sighting):
            kept[-1].count, kept[-1].count_unit = phrase.count, phrase.count_unit
            kept[-1].count_span = phrase.count_span
            kept[-1].marks.extend(phrase.marks)
        else:
            kept.append(phrase)
    return kept


def _recalls(later: DeviceSighting, earlier: DeviceSighting) -> bool:
    """Whether the later one names the same device, or less of it: "TPU" after "TPU v3"."""
    if later.device is None:
        return later.kind == earlier.kind
    return earlier.device is not None and f"{earlier.device.name} ".startswith(f"{later.device.name} ")


def _split_respectively(sentence: Passage, phrase: Phrase) -> list[Phrase]:
    """Read "8 and 32 GPUs, respectively" and "on 8 and 32 GPUs" as two set-ups, not as a range."""
    if not phrase.count_span:
        return [phrase]
    start, end = phrase.count_span
    earlier = sentence.before(_COUNT_AND_BEFORE, start, reach=25)
    is_run_on = earlier and sentence.before(_ON_BEFORE, earlier.start())
    if not (is_run_on or sentence.after(_RESPECTIVELY, phrase.span[1])):
        return [phrase]
    span = earlier.start() if earlier else start, end
    is_product = read_count(sentence[start, end]) != phrase.count
    if " and " not in sentence[span] or "between" in sentence[span] or is_product:
        return [phrase]
    marks = [span if mark == phrase.count_span else mark for mark in phrase.marks]
    counts = re.findall(COUNT, sentence[span])
    return [replace(phrase, count=read_count(count), marks=[*marks]) for count in counts]


def _with_second_count(sentence: Passage, phrase: Phrase) -> list[Phrase]:
    """Read "4 A100s for the base model and 16 for the large one"."""
    match = sentence.after(_SECOND_COUNT, phrase.span[1])
    if not match or not phrase.count_span:
        return [phrase]
    second = replace(phrase, marks=[mark for mark in phrase.marks if mark != phrase.count_span])
    second.set_count(match, match.lastgroup or "count")
    return [phrase, second]


def _bind_what_follows(
    document: Document, lower: str, phrase: Phrase, following: Phrase | None, model_sizes: Sequence[Span]
) -> None:
    """Look on to the end of the next sentence, or to the next named device, for memory and a share."""
    sentence = Passage.around(document, lower, phrase.span)
    end = _with_neighbours(document, sentence).end
    if following and following.sighting.device:
        end = min(end, following.span[0])
    in_sentence = [span for span in model_sizes if span[0] < sentence.end]
    if not phrase.memory_gb:
        phrase.set_memory(memory_nearby(Passage(lower, phrase.span[1], end), phrase.sighting, in_sentence))
    if share := _SHARE_USED.match(lower, phrase.span[1], end):
        phrase.set_count(share, share.lastgroup or "count")
