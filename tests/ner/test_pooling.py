from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from kgbuild.ner.tagger import pool_overlaps
from kgbuild.records import Mention


def span(start, end, kind, score):
    return Mention(start, end, kind, {kind: score}, accepted=score >= 0.5)


def test_doubt_about_a_boundary_does_not_lose_the_entity():
    found = pool_overlaps([span(0, 8, "Device", 0.35), span(0, 4, "Device", 0.4)], threshold=0.5)
    assert found == [span(0, 4, "Device", 0.75)]


def test_another_type_and_another_place_add_nothing():
    device, far = span(0, 4, "Device", 0.4), span(4, 9, "Device", 0.3)
    assert pool_overlaps([device, span(0, 3, "Memory", 0.35), far], threshold=0.5) == [device, far]


def test_a_span_over_two_gives_only_to_the_likelier():
    spans = [span(0, 4, "Device", 0.6), span(5, 9, "Device", 0.3), span(0, 9, "Device", 0.25)]
    assert pool_overlaps(spans, threshold=0.5) == [span(0, 4, "Device", 0.85), spans[1]]


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(1, 5))), st.randoms())
def test_pooled_mentions_are_apart_and_hold_probabilities(places, random):
    spans = [span(a, a + n, random.choice("AB"), random.randint(1, 1000) / 1000) for a, n in sorted(places)]
    found = pool_overlaps(spans, threshold=0.5)
    assert found == pool_overlaps(spans[::-1], threshold=0.5)
    assert all(first.char_end <= second.char_start for first, second in pairwise(found))
    assert all(0 < mention.score <= 1 and mention.accepted == (mention.score >= 0.5) for mention in found)
