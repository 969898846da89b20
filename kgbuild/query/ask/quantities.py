"""The rules that make one quantity of a comparison, a range or a list of numbers."""

import re

from kgbuild.query.ask.conditions import Amount, Bound
from kgbuild.query.ask.rules import Rule, Tokens, drop, text_of
from kgbuild.query.ask.tokens import Token


def _quantity(tokens: Tokens, *ranges: tuple[Bound, ...]) -> Tokens:
    """In "40 or 80 GB", one part tells what all are."""
    tags = {token.tag for token in tokens}
    tag = next(tag for tag in ("size", "release", "number", "year") if tag in tags)
    return [Token(tag, text_of(tokens), Amount(ranges))]


def _amounts(tokens: Tokens) -> list[Amount]:
    return [token.value for token in tokens if isinstance(token.value, Amount)]


def _compared(tokens: Tokens) -> Tokens:
    comparison = next(token.value for token in tokens if token.tag in ("compare", "open_end"))
    number = _amounts(tokens)[0].single
    return _quantity(tokens, (Bound(comparison, number),)) if number else tokens


def _range(tokens: Tokens) -> Tokens:
    low, high = (amount.single for amount in _amounts(tokens))
    if not (low and high):
        return tokens
    low, high = sorted([low, high], key=lambda number: [*map(int, re.findall(r"\d+", number))])
    return _quantity(tokens, (Bound(">=", low), Bound("<=", high)))


def _either(tokens: Tokens) -> Tokens:
    return _quantity(tokens, *(bounds for amount in _amounts(tokens) for bounds in amount.ranges))


def _both(tokens: Tokens) -> Tokens:
    """Only a lower and an upper bound make one quantity."""
    first, second = _amounts(tokens)
    if {bounds[0].comparison[0] for bounds in (*first.ranges, *second.ranges)} != {"<", ">"}:
        return tokens
    return _quantity(tokens, *(mine + theirs for mine in first.ranges for theirs in second.ranges))


def _open_years(tokens: Tokens) -> Tokens:
    if tokens[0].tag == "to":
        return [Token("compare", tokens[0].text, "<="), tokens[1]]
    return [tokens[0], Token("open_end", "on", ">=")] if tokens[1].text.lower() == "on" else tokens


def _distant_open_end(tokens: Tokens) -> Tokens:
    """While "8 A100 or more" is about the 8, "8 A100 or newer" is not."""
    if not re.search("more|less|fewer", tokens[-1].text, re.IGNORECASE):
        return tokens
    return _compared([tokens[0], tokens[-1]]) + tokens[1:-1]


QUANTITY_RULES: list[Rule] = [
    ("only (?= article? QUANTITY)", drop),  # only one GPU
    ("(?<= compare) article (?= number)", drop),  # more than a single GPU
    ("version (?= compare? QUANTITY)", drop),
    ("[number release] of tool", lambda tokens: [tokens[2], tokens[0]]),  # version 2 of PyTorch
    ("compare tool (?= [number release])", lambda tokens: tokens[::-1]),  # at least PyTorch 2
    ("between QUANTITY [and to] QUANTITY | QUANTITY [to dash] QUANTITY", _range),
    ("to year | year link $", _open_years),  # through 2022, from 2022 on
    ("compare QUANTITY | QUANTITY open_end", _compared),
    ("[number size] times? THING+ open_end", _distant_open_end),
    ("(?<= tool) [number release] [and but comma]? [number release] (?! times | size | THING)", _both),
    ("(?<! tool) number [and but comma]? [number size] | size [and but] size", _both),  # over 2 but under 8
    ("year [and but comma] year", _both),
    ("year (comma year)* (comma? [and or] link? | comma) year", _either),  # in 2021, 2022 and 2024
    # "A100 40GB or 32GB V100" has no list of sizes.
    ("(?<! THING) size (comma size)* comma? or size | size (comma size)* comma? or size (?! model)", _either),
    ("[number release] (comma [number release])* (comma? or [number release size])+", _either),
]
