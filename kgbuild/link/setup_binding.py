"""What a device's phrase takes from words further off: nodes, totals, lists, and the sentences around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from kgbuild.link.device_names import lower_case
from kgbuild.link.device_sightings import DeviceSighting
from kgbuild.link.quantities import COUNT, COUNT_RANGE, Count, read_count
from kgbuild.link.setup_memory import is_real_size, memory_nearby
from kgbuild.link.setup_phrases import NODE_NOUN, TIMES, Phrase, read_phrase
from kgbuild.records import COUNT as COUNT_TYPE
from kgbuild.records import MEMORY, Document, Mention, Span

_REACH = 250
_MOST_IN_ONE_NODE = 8  # "4 nodes with 32 GPUs" gives the total

_NODES = re.compile(
    rf"(?<![\w.-])(?P<count>{COUNT_RANGE})(?: ?{TIMES})?[ -](?:(?!(?:on|in|of|per|for|and|with|gpus|to)\b)[\w.-]{{1,25}} ){{0,4}}?"
    rf"{NODE_NOUN}(?P<plural>e?s)?\b"
)
_HOLDS = re.compile(
    rf"[^.;]{{0,60}}?(?:\b(?:with|of|has|have|having|had|contain\w*|consist\w* of|compris\w+|featur\w+|host\w+|hous\w+"
    rf"|using|includ\w+|each)|{TIMES}|[(,:]) ?(?:up to )?\Z"
)
_EACH_BEFORE = re.compile(
    rf"\b(?:each|every|per[ -]{NODE_NOUN})\b(?! (?:model|run|experiment|job|task))[^.;]{{0,70}}\Z"
)
_EACH_AFTER = re.compile(
    rf"[^.;,]{{0,30}}?(?:(?:\bper|/|\b(?:on|in|for) each) ?{NODE_NOUN}\b|(?<!gb )(?<!memory )(?<!ram )\beach(?=[.,;)]| for| and|\Z))"
)
_EACH_NODE = re.compile(
    rf"\b(?:each|every|per)[ -](?:[\w-]+ ){{0,2}}{NODE_NOUN}\b|^each (?:is|was|has|had|of)\b"
)
_TOTAL_BEFORE = re.compile(r"(?:\btotal(?:l?ing| of)?|\bi\.e\.,?|\bin all,?|=) ?\(?\Z")
_TOTAL_AFTER = re.compile(r",? (?:in )?(?:total|all\b)|,? altogether")
_ALTERNATIVE = re.compile(r" ?/ ?|,? or ")
_LIST_GAP = re.compile(r" ?/ ?|,? (?:and|or) |, ")
_SAME_PHRASE = re.compile(
    r"[ :(,]{0,3}(?:(?:of )?(?:type|model) |i\.e\.,? |namely |specifically,? |all |each )?"
)
_PAIR_BEFORE = re.compile(rf"(?<![\w.=-])(?<!size )(?<!of )(?P<count>{COUNT}) and \Z")
_MODEL_COUNT = re.compile(rf"(?P<count>{COUNT_RANGE})(?: ?{TIMES})?(?: [a-z][\w-]*(?<!s)){{1,2}} \Z")
_FUNCTION_WORD = re.compile(
    r"\b(?:on|in|of|with|and|or|for|using|per|to|at|an?|the|node|machine|server|core)\b"
)


def read_phrases(
    document: Document, sightings: Sequence[DeviceSighting], mentions: Sequence[Mention]
) -> list[Phrase]:
    """One phrase for each device that a sentence gives, with all that the text binds to it."""
    reader = _Reader(document, mentions)
    phrases: list[Phrase] = []
    for index, group in groupby(sightings, key=lambda sighting: document.sentence_index(sighting.span[0])):
        phrases.extend(reader.read_sentence(index, list(group)))
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        reader.bind_memory_nearby(phrase, following)
    return phrases


class _Reader:
    def __init__(self, document: Document, mentions: Sequence[Mention]) -> None:
        self.document = document
        self.lower = lower_case(document.text)
        accepted = [mention for mention in mentions if mention.accepted]
        self.count_spans = [mention.span for mention in accepted if mention.type == COUNT_TYPE]
        self.memory_spans = [mention.span for mention in accepted if mention.type == MEMORY]

    def read_sentence(self, index: int, sightings: list[DeviceSighting]) -> list[Phrase]:
        sentence = self.document.sentences[index]
        phrases = list(self._own_words(sentence, sightings))
        for phrase in phrases:
            self._bind_model_count(phrase)
        phrases = self._join_plain_nouns(phrases)
        self._share_in_lists(phrases, sentence)
        for phrase in phrases:
            self._multiply_by_nodes(phrase, index)
        phrases = self._apply_totals(phrases)
        return [each for phrase in phrases for each in self._split_respectively(phrase, sentence)]

    def _own_words(self, sentence: Span, sightings: list[DeviceSighting]) -> Iterator[Phrase]:
        """A plain "GPUs" that ends a named device's phrase is no device of its own."""
        named_starts = [sighting.span[0] for sighting in sightings if sighting.device]
        left = sentence[0]
        for position, sighting in enumerate(sightings):
            start, end = sighting.span
            next_start = sightings[position + 1].span[0] if position + 1 < len(sightings) else sentence[1]
            if start < left or (not sighting.device and next_start < end):
                continue
            right = min([sentence[1], end + _REACH, *(other for other in named_starts if other >= end)])
            phrase = read_phrase(self.lower, sighting, (max(left, start - _REACH), right))
            left = phrase.span[1]
            yield phrase

    def _bind_model_count(self, phrase: Phrase) -> None:
        """Take the model's count over adjectives that the grammar does not know: "4 liquid-cooled H100s"."""
        if phrase.count or phrase.names_node or phrase.names_time:
            return
        start = phrase.span[0]
        match = _MODEL_COUNT.search(self.lower, max(0, start - 50), start)
        if match and not _FUNCTION_WORD.search(self.lower, match.end("count"), start):
            if any(left <= match.start() < right for left, right in self.count_spans):
                phrase.set_count(read_count(match["count"]), match.span("count"))

    def _join_plain_nouns(self, phrases: list[Phrase]) -> list[Phrase]:
        """Read "8 GPUs (V100)" and "a DGX A100 server with 8 GPUs" as one phrase each."""
        named = [phrase for phrase in phrases if phrase.sighting.device and phrase.sighting.kind != "cpu"]
        kept = []
        for phrase in phrases:
            owner = None if phrase.sighting.device else self._owner(phrase, named)
            if owner is None:
                kept.append(phrase)
                continue
            if phrase.count and (phrase.count_span or not owner.count):
                owner.count, owner.count_span = phrase.count, phrase.count_span
            owner.nodes = owner.nodes or phrase.nodes
            owner.memory_gb = owner.memory_gb or phrase.memory_gb
            owner.marks.extend(phrase.marks)
        return kept

    def _owner(self, plain: Phrase, named: list[Phrase]) -> Phrase | None:
        for phrase in named:
            gap = min(plain.span[1], phrase.span[1]), max(plain.span[0], phrase.span[0])
            if _SAME_PHRASE.fullmatch(self.lower, *gap) and not (phrase.count_span and plain.count_span):
                return phrase
        is_only_count = len(named) == 1 and plain.count_span and not named[0].count_span
        return named[0] if is_only_count and not self._is_total(plain) and not named[0].names_time else None

    def _share_in_lists(self, phrases: list[Phrase], sentence: Span) -> None:
        """Read "8 V100 or A100 GPUs", and "V100 and A100 GPUs with 32 GB and 80 GB"."""
        for first, second in pairwise(phrases):
            gap = first.span[1], second.span[0]
            if not (first.sighting.device and second.sighting.device):
                continue
            if first.count and not second.count and _ALTERNATIVE.fullmatch(self.lower, *gap):
                second.count, second.count_span = first.count, first.count_span
                second.marks.extend(filter(None, [first.count_span]))
            if _LIST_GAP.fullmatch(self.lower, *gap) and not first.memory_gb:
                self._deal_sizes(first, second, sentence[1])

    def _deal_sizes(self, first: Phrase, second: Phrase, end: int) -> None:
        pair = re.compile(r"\)?,? (?:with|of|having) (\d{1,3}) ?(?:gi?b?)? and (\d{1,3}) ?gi?b?\b")
        if match := pair.match(self.lower, second.span[1], end):
            sizes = int(match[1]), int(match[2])
            if is_real_size(sizes[0], first.sighting) and is_real_size(sizes[1], second.sighting):
                second.memory_gb = ()
                first.set_memory(sizes[:1], match.span(1))
                second.set_memory(sizes[1:], match.span(2))

    def _multiply_by_nodes(self, phrase: Phrase, index: int) -> None:
        if not phrase.count or phrase.sighting.slice_cores or self._is_total(phrase):
            return
        nodes = phrase.nodes
        if nodes is None and (match := self._nodes_that_hold(phrase, phrase.count, index)):
            nodes = read_count(match["count"])
            phrase.marks.append(match.span("count"))
        if nodes and not self._states_total(phrase, phrase.count, nodes):
            phrase.count = phrase.count.times(nodes)

    def _states_total(self, phrase: Phrase, count: Count, nodes: Count) -> bool:
        start = (phrase.count_span or phrase.span)[0]
        each = _EACH_BEFORE.search(self.lower, max(0, start - 90), start) or _EACH_AFTER.match(
            self.lower, phrase.span[1]
        )
        return not each and count.most > _MOST_IN_ONE_NODE and count.most % nodes.most == 0

    def _nodes_that_hold(self, phrase: Phrase, count: Count, index: int) -> re.Match[str] | None:
        """The nodes of which each holds this phrase's devices."""
        lower, (left, right) = self.lower, self.document.sentences[index]
        start = (phrase.count_span or phrase.span)[0]
        left, right = max(left, start - _REACH), min(right, phrase.span[1] + _REACH)
        before = [
            match for match in _NODES.finditer(lower, left, start) if not self._is_device_count(match, phrase)
        ]
        if before and _HOLDS.match(lower, before[-1].end(), start):
            return before[-1]
        if _EACH_AFTER.match(lower, phrase.span[1], right) or _EACH_NODE.search(lower[left:start]):
            previous = self.document.sentences[max(0, index - 1)][0]
            earlier = list(_NODES.finditer(lower, max(previous, left - _REACH), left))
            candidates = [
                *reversed(before),
                *_NODES.finditer(lower, phrase.span[1], right),
                *reversed(earlier),
            ]
            return next((match for match in candidates if match["plural"]), None)
        return None

    def _is_device_count(self, nodes: re.Match[str], phrase: Phrase) -> bool:
        return not nodes["plural"] and read_count(nodes["count"]) != Count(1, 1) and "-node" not in nodes[0]

    def _is_total(self, phrase: Phrase) -> bool:
        start = phrase.span[0]
        before = _TOTAL_BEFORE.search(self.lower, max(0, start - 15), start)
        return bool(phrase.count_span and (before or _TOTAL_AFTER.match(self.lower, phrase.span[1])))

    def _apply_totals(self, phrases: list[Phrase]) -> list[Phrase]:
        """A total replaces the count before it: "4 Cloud TPUs (16 TPU chips total)"."""
        kept: list[Phrase] = []
        for phrase in phrases:
            last, device = kept[-1] if kept else None, phrase.sighting.device
            is_same = last and last.sighting.kind == phrase.sighting.kind and _recalls(phrase, last)
            if last and is_same and self._is_total(phrase) and (device or last.sighting.device or last.count):
                last.count, last.count_unit = phrase.count, phrase.count_unit
                last.marks.extend(phrase.marks)
            else:
                kept.append(phrase)
        return kept

    def _split_respectively(self, phrase: Phrase, sentence: Span) -> list[Phrase]:
        """ "Trained on 8 and 32 GPUs, respectively" is two set-ups."""
        if not phrase.count or not phrase.count_span or "respectively" not in self.lower[slice(*sentence)]:
            return [phrase]
        start, end = phrase.count_span
        pair = _PAIR_BEFORE.search(self.lower, max(sentence[0], start - 25), start)
        listed = self.lower[pair.start() if pair else start : end]
        if " and " not in listed or "between" in listed or read_count(self.lower[start:end]) != phrase.count:
            return [phrase]
        marks = [*phrase.marks, pair.span("count")] if pair else phrase.marks
        return [
            replace(phrase, count=read_count(count), marks=[*marks]) for count in re.findall(COUNT, listed)
        ]

    def bind_memory_nearby(self, phrase: Phrase, following: Phrase | None) -> None:
        """Look on to the end of the next sentence, or to the next named device."""
        if phrase.memory_gb or not (phrase.sighting.device or phrase.count_span):
            return
        sentences = self.document.sentences
        index = self.document.sentence_index(phrase.span[0])
        end = min(sentences[min(index + 1, len(sentences) - 1)][1], phrase.span[1] + 2 * _REACH)
        if following and following.sighting.device:
            end = min(end, max(following.span[0], phrase.span[1]))
        in_sentence = [span for span in self.memory_spans if span[0] < sentences[index][1]]
        if found := memory_nearby(self.lower, (phrase.span[1], end), phrase.sighting, in_sentence):
            phrase.set_memory(*found)


def _recalls(phrase: Phrase, earlier: Phrase) -> bool:
    """Whether the phrase names the earlier one's device, or less of it: "TPU" after "TPU v3"."""
    device, other = phrase.sighting.device, earlier.sighting.device
    return device is None or (other is not None and f"{other.name} ".startswith(f"{device.name} "))
