"""Nodes times devices: "4 nodes with 8 GPUs each" is 32, and so is "32 GPUs on 4 nodes"."""

import re

from kgbuild.link.hardware.device_names import NODE_NOUN
from kgbuild.link.hardware.quantities import COUNT, COUNT_RANGE, TIMES, Count, read_count
from kgbuild.link.hardware.setup_phrases import Phrase
from kgbuild.link.passages import Match, Passage, any_of

_MOST_IN_ONE_NODE = 8  # so "4 nodes with 32 GPUs", with no "each", gives the total

_ADJECTIVES = r"(?:(?!(?:on|in|of|per|for|and|with|to|gpus|epochs|steps)\b)[\w.-]{1,25} ){0,4}?"
_NODES = re.compile(
    rf"(?<![\w.-])(?P<count>{COUNT_RANGE})"
    rf"(?:-node\b|(?: ?{TIMES})? {_ADJECTIVES}(?:{NODE_NOUN}e?s\b|dgx-\d|(?P<singular>{NODE_NOUN})\b))"
)
_HOLDING = any_of(
    r"with, of, has, have, having, had, contain\w*, compris\w+, featur\w+, host\w+, hous\w+, using, "
    r"includ\w+, hold\w+, each"
)
_HOLDS = re.compile(
    rf"(?:(?!\b(?:we|train\w*|r[au]n|is|are|was|were)\b)[^;]){{0,70}}?"
    rf"(?:\b{_HOLDING}|{TIMES}|[(,:]) ?(?:up to )?\Z"
)
# "3 machines, two with 4 V100s and the other with 8 A100s"
_SOME_OF_THEM = re.compile(
    rf"(?:[,:(]| and) ?(?:the )?(?:(?P<count>{COUNT})|other|another|first|second)"
    rf"(?: of (?:them|which))?(?: equipped)? {_HOLDING} \Z"
)
_CONSISTS_OF = re.compile(r"\b(?:has|comprises|contains|consists of) \Z")
_USING = re.compile(r"\b(?:on|use[ds]?|using) (?:only |just )?(?:a )?\Z")
_EACH_BEFORE = re.compile(rf"\b(?:each|every|per[ -]{NODE_NOUN})\b(?! (?:model|run|experiment|job|task))")
_EACH_NODE = re.compile(
    rf"\b(?:each|every|per)[ -](?:[\w-]+ ){{0,2}}{NODE_NOUN}\b"
    r"|\beach (?:of (?:them|these|which) )?(?:has|had|having|with|contain|(?:is |was )?equipped)"
)
_EACH_AFTER = re.compile(
    rf"[^.;,]{{0,30}}?(?:\bper|/|\b(?:on|in|for) each(?: of(?: the| our)? {COUNT})?) ?{NODE_NOUN}s?\b"
    r"|\)? (?:each|apiece)(?=[.,;)]| for| and|\Z)"
)
_TOTAL_BEFORE = re.compile(r"(?:\btotal(?:l?ing| of)?|\bi\.e\.,?|\bin all,?|=) ?\(?\Z")
_TOTAL_AFTER = re.compile(r",? (?:in total|total|in all|altogether)\b(?! (?:experiments|batch|of|our|the))")


def is_total(sentence: Passage, phrase: Phrase) -> bool:
    start, end = phrase.span
    says_so = sentence.before(_TOTAL_BEFORE, start, reach=15) or sentence.after(_TOTAL_AFTER, end)
    return bool(phrase.count_span and says_so)


def is_per_node(sentence: Passage, phrase: Phrase) -> bool:
    return bool(sentence.after(_EACH_AFTER, phrase.span[1]))


def multiply_by_nodes(phrase: Phrase, sentence: Passage, neighbourhood: Passage) -> None:
    """The neighbourhood adds a sentence on each side, for "We used 4 nodes. Each node has 8 GPUs."."""
    if not phrase.count or phrase.sighting.slice_cores or is_total(sentence, phrase):
        return
    start, end = (phrase.count_span or phrase.span)[0], phrase.span[1]
    nodes, marks = phrase.nodes, []
    if nodes is None and (match := _nodes_that_hold(start, end, sentence, neighbourhood)):
        nodes, marks = read_count(match["count"]), [match.span("count")]
    says_each = sentence.before(_EACH_BEFORE, start, reach=90) or is_per_node(sentence, phrase)
    if nodes and (says_each or not _looks_like_total(phrase.count, nodes)):
        phrase.count = phrase.count.times(nodes)
        phrase.marks.extend(marks)


def _looks_like_total(count: Count, nodes: Count) -> bool:
    return count.most > _MOST_IN_ONE_NODE and count.most % nodes.most == 0


def _nodes_that_hold(start: int, end: int, sentence: Passage, neighbourhood: Passage) -> Match | None:
    before = _find_nodes(sentence, sentence.start, start)
    if before and (some := _SOME_OF_THEM.search(sentence.lower, before[-1].end(), start)):
        return some if some["count"] else None
    if before and _HOLDS.match(sentence.lower, before[-1].end(), start):
        # "The cluster has 100 nodes with 4 GPUs each. We used two nodes."
        is_whole_cluster = sentence.before(_CONSISTS_OF, before[-1].start())
        later = _find_nodes(neighbourhood, end, neighbourhood.end) if is_whole_cluster else []
        return next((nodes for nodes in later if neighbourhood.before(_USING, nodes.start())), before[-1])
    if not (sentence.after(_EACH_AFTER, end) or sentence.before(_EACH_NODE, start, reach=150)):
        return None
    candidates = [
        *reversed(before),
        *_find_nodes(sentence, end, sentence.end),
        *reversed(_find_nodes(neighbourhood, neighbourhood.start, sentence.start)),
        *_find_nodes(neighbourhood, sentence.end, neighbourhood.end),
    ]
    return next(iter(candidates), None)


def _find_nodes(passage: Passage, start: int, end: int) -> list[Match]:
    """The number in "a 64 core machine" counts no machines."""
    matches = _NODES.finditer(passage.lower, start, end)
    return [match for match in matches if not match["singular"] or read_count(match["count"]) == (1, 1)]
