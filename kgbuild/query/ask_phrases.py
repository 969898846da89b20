"""Rules that fold a question's tokens into conditions: "at least" "8" "A100" becomes one `Hardware`.

A rule is a regular expression over tags, and a function that gives the tokens to put in place of a match.
A token that no rule takes stays, so that the question is refused and never half read.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Protocol

from kgbuild.errors import UsageError
from kgbuild.query.ask_conditions import UNKNOWN, Amount, Bound, Condition, Hardware, Text, Tool, Year
from kgbuild.query.ask_tokens import Token

Tokens = list[Token]
Rule = tuple[str, Callable[[Tokens], Tokens]]

_GROUPS = {
    "QUANTITY": "[number year size release]",
    "THING": "[model kind vendor device]",
    "TOPICAL": "[word light vague measure memory machine cloud device version counting unknown]",
}


class Corpus(Protocol):
    """What the reading of a question needs to know of the papers."""

    def holds(self, phrase: str) -> bool: ...

    def uncatalogued(self, name: str) -> Hardware | Tool | None: ...


def fold(tokens: Tokens, corpus: Corpus) -> Tokens:
    for pattern, build in [*_word_rules(corpus), *_QUANTITY_RULES, *_CONDITION_RULES]:
        tokens = _apply(tokens, pattern, build)
    return tokens


def _apply(tokens: Tokens, pattern: str, build: Callable[[Tokens], Tokens]) -> Tokens:
    """Each tag becomes one character, so that a match's offsets count tokens."""
    codes: dict[str, str] = {}

    def code(tag: str) -> str:
        return codes.setdefault(tag, chr(0xE000 + len(codes)))

    pattern = re.sub("[A-Z]+", lambda group: _GROUPS[group[0]], pattern)
    pattern = re.sub("[a-z_]+", lambda tag: code(tag[0]), pattern).replace(" ", "")
    folded, position = [], 0
    for match in re.finditer(pattern, "".join(code(token.tag) for token in tokens)):
        folded += tokens[position : match.start()] + build(tokens[match.start() : match.end()])
        position = match.end()
    return folded + tokens[position:]


def _text(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens)


def _retag(tag: str) -> Callable[[Tokens], Tokens]:
    return lambda tokens: [token._replace(tag=tag) for token in tokens]


def _keep(*tags: str) -> Callable[[Tokens], Tokens]:
    return lambda tokens: [token for token in tokens if token.tag in tags]


def _condition(tokens: Tokens, condition: Condition) -> Tokens:
    return [Token("hardware" if isinstance(condition, Hardware) else "condition", _text(tokens), condition)]


# Words: which are names, and which search the text.


def _word_rules(corpus: Corpus) -> list[Rule]:
    return [
        ("open [^open close or and but comma]* close", lambda tokens: tokens[1:-1]),  # "A100 (40GB)"
        ("number gigabytes", lambda tokens: [Token("size", _text(tokens), tokens[0].value)]),
        ("form", _keep()),  # ingest keeps no form factor either
        ("maybe_vendor (?= [kind device] | or maybe_vendor? vendor? kind)", _retag("vendor")),
        ("maybe_vendor | maybe_model (?= word)", _retag("word")),  # "L2 regularization"
        ("maybe_model", _retag("model")),
        ("(?<= word) maybe_tool | maybe_tool (?= word)", _retag("word")),  # "vision transformers"
        ("(?<= topic) maybe_tool", _word_if(lambda name: name.value.label == "Software")),
        ("maybe_tool light", _before_a_noun),
        ("(?<= article) maybe_tool", _word_if(lambda name: name.text.islower())),  # "a transformer"
        ("maybe_tool", _retag("tool")),
        ("counting of? (?= times? THING | size)", lambda tokens: [tokens[0]._replace(tag="number")]),
        ("year THING", _count_like_a_year),
        ("[model kind] (link* number)? measure", _tpu_cores),
        ("(?<= [number size model vendor]) device", _retag("kind")),
        ("(?<= [model kind vendor tool]) dash", _keep()),  # "A100-40GB"
        ("memory [of link]* (?= compare? between? (number [to dash and or])? size)", _keep()),
        ("size open_end? (of? memory | version)", _keep("size", "open_end")),
        ("model [number word] word?", lambda tokens: _uncatalogued(tokens, corpus)),  # "RTX 9090"
        ("vendor? (?<! [topic word]) word++", lambda tokens: _uncatalogued(tokens, corpus)),
        ("(?<= number) [measure machine] | (?<= [model kind]) measure", _retag("unit")),  # "GPU hours"
        ("number times? size? THING+ size? kind? machine", _several_machines),
        ("(?<= topic) [light measure memory] (?! THING | QUANTITY | tool)", _retag("word")),
        (
            "TOPICAL*? word (of? TOPICAL)* ([number year release] (?! THING | times | size | unit"
            " | [to dash or comma] QUANTITY | open_end) word*)?",
            lambda tokens: _topic(tokens, corpus),
        ),
        ("vague light", lambda tokens: _topic(tokens, corpus)),
        ("text (?= kind)", _retag("adjective")),  # "consumer GPUs"
        ("(?<! THING) size text | size of text", _retag("refused")),  # "100GB of text"
        ("text compare text", _without_preposition),
        (
            "cloud",
            lambda tokens: [Token("tool", tokens[0].text, Tool("Platform", None, "any cloud platform"))],
        ),
    ]


def _word_if(test: Callable[[Token], bool]) -> Callable[[Tokens], Tokens]:
    return lambda tokens: _retag("word")(tokens) if test(tokens[0]) else tokens


def _before_a_noun(tokens: Tokens) -> Tokens:
    """ "transformers library" is software, and "transformer models" a topic."""
    name, noun = tokens
    is_topic = name.text.islower() and noun.text.lower().startswith("model")
    return [name._replace(tag="word" if is_topic else "tool"), noun]


def _count_like_a_year(tokens: Tokens) -> Tokens:
    """ "2016 GPUs" and "2000 A100" are counts, while "2023 A100" gives a year."""
    year, thing = tokens
    return [year._replace(tag="number"), thing] if thing.tag == "kind" or year.text == "2000" else tokens


def _tpu_cores(tokens: Tokens) -> Tokens:
    """TPUs are counted in cores, and CPUs are not."""
    if tokens[0].value.kinds == {"tpu"} and tokens[-1].text.lower().startswith("core"):
        return [*tokens[:-1], Token("kind", tokens[-1].text, Hardware())]
    return tokens


def _uncatalogued(words: Tokens, corpus: Corpus) -> Tokens:
    """A device or tool that is in no catalogue, but that ingest found in these papers."""
    thing = corpus.uncatalogued(_text(words))
    return (
        [Token("model" if isinstance(thing, Hardware) else "tool", _text(words), thing)] if thing else words
    )


def _several_machines(tokens: Tokens) -> Tokens:
    """ "4 A100 nodes" are not 4 A100."""
    return _retag("unit")(tokens) if tokens[-1].text.lower().endswith("s") else tokens


def _topic(tokens: Tokens, corpus: Corpus) -> Tokens:
    """Words in a row are a phrase if some paper has it, and else must each be somewhere in the text."""
    first, last = tokens[0], tokens[-1]
    if len(tokens) > 1:
        if last.tag == "year" and not corpus.holds(_text(tokens)):  # but "WMT 2014" is a name
            return [*_topic(tokens[:-1], corpus), last]
        if last.tag in ("light", "version") and _is_name(tokens[-2]):  # "BERT models"
            return _topic(tokens[:-1], corpus)
        if first.tag in ("word", "light") and _is_verb(first) and (len(tokens) > 2 or _is_name(last)):
            return _topic([first], corpus) + _topic(tokens[1:], corpus)  # "fine-tuning BERT"
    if len(tokens) == 1 and first.tag == "light":
        return []
    phrase, words = _text(tokens), tuple(token.text for token in tokens if token.tag != "of")
    is_phrase = len(words) > 1 and (corpus.holds(phrase) or any(token.value for token in tokens))
    return [Token("text", phrase, Text((phrase,) if is_phrase else words))]


def _without_preposition(tokens: Tokens) -> Tokens:
    """ "reasoning over graphs" compares nothing, but "models over 7B" does."""
    first, between, second = tokens
    return [first, second] if between.text.isalpha() and second.text[0].isalpha() else tokens


def _is_name(token: Token) -> bool:
    return not token.text.islower() or any(map(str.isdigit, token.text))


def _is_verb(token: Token) -> bool:
    return bool(re.search("(ing|ed|tunes?|trains?)$", token.text, re.IGNORECASE))


# Quantities: comparisons, ranges and lists.


def _quantity(tokens: Tokens, *ranges: tuple[Bound, ...]) -> Tokens:
    """In "40 or 80 GB" and "2020 to 2023", one part tells what all are."""
    tags = {token.tag for token in tokens}
    tag = next(tag for tag in ("size", "release", "number", "year") if tag in tags)
    return [Token(tag, _text(tokens), Amount(ranges))]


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
    """As in "more than 2 but fewer than 8"."""
    first, second = _amounts(tokens)
    directions = {bounds[0].comparison[0] for amount in (first, second) for bounds in amount.ranges}
    if directions != {"<", ">"}:
        return tokens
    return _quantity(tokens, *(mine + theirs for mine in first.ranges for theirs in second.ranges))


def _open_years(tokens: Tokens) -> Tokens:
    """ "through 2022" and "from 2022 on"."""
    if tokens[0].tag == "to":
        return [Token("compare", tokens[0].text, "<="), tokens[1]]
    return [tokens[0], Token("open_end", "on", ">=")] if tokens[1].text.lower() == "on" else tokens


def _distant_open_end(tokens: Tokens) -> Tokens:
    """ "8 A100 or more" is about the 8, while "8 A100 or newer" is not."""
    if not re.search("more|less|fewer", tokens[-1].text, re.IGNORECASE):
        return tokens
    return _compared([tokens[0], tokens[-1]]) + tokens[1:-1]


_QUANTITY_RULES: list[Rule] = [
    ("only (?= article? QUANTITY)", _keep()),
    ("(?<= compare) article (?= number)", _keep()),
    ("version (?= compare? QUANTITY)", _keep()),
    ("[number release] of tool", lambda tokens: [tokens[2], tokens[0]]),
    ("compare tool (?= [number release])", lambda tokens: tokens[::-1]),
    ("between QUANTITY [and to] QUANTITY | QUANTITY [to dash] QUANTITY", _range),
    ("to year | year link $", _open_years),
    ("compare QUANTITY | QUANTITY open_end", _compared),
    ("[number size] times? THING+ open_end", _distant_open_end),
    ("[number release] [and but comma]? [number release size] | size [and but] size", _both),
    (
        "year (comma year)* comma? [and or] link? year",
        lambda tokens: _both(tokens) if _is_span(tokens) else _either(tokens),
    ),
    ("(?<! THING) size (comma size)* comma? or size | size (comma size)* comma? or size (?! model)", _either),
    ("[number release] (comma [number release])* comma? or [number release size]", _either),
    ("year (comma year)+", _either),
]


def _is_span(tokens: Tokens) -> bool:
    amounts = _amounts(tokens)
    return len(amounts) == 2 and tokens[1].tag == "and" and not any(amount.single for amount in amounts)


# Conditions.


def _versioned(tokens: Tokens) -> Tokens:
    tool = tokens[0].value
    return _condition(tokens, replace(tool, version=tokens[-1].value)) if tool.label == "Software" else tokens


def _unversioned(tokens: Tokens) -> Tokens:
    return _versioned([*tokens[:-1], tokens[-1]._replace(value=UNKNOWN)])


def _shared_start(tokens: Tokens) -> Tokens:
    """ "8 A100 or V100" means "8 A100 or 8 V100"."""
    shared = _keep("number", "size")(tokens)
    rest = [token for token in tokens if token.tag not in ("number", "size", "times")]
    return [copy for token in rest for copy in ([token] if token.value is None else [*shared, token])]


def _shared_end(tokens: Tokens) -> Tokens:
    """ "AMD or Intel CPUs" means "AMD CPUs or Intel CPUs"."""
    return [tokens[0], tokens[-1], *tokens[1:]]


def _hardware(tokens: Tokens) -> Tokens:
    has_model = any(token.tag == "model" for token in tokens)
    # A model knows its kind best: "Gaudi GPUs" are no GPUs.
    parts = [_part(token) for token in tokens if token.value and not (has_model and token.tag == "kind")]
    hardware = reduce(lambda whole, part: whole and whole.joined(part), parts, Hardware())
    if hardware is None:
        raise UsageError(f"'{_text(tokens)}' cannot be one set-up; put 'and' or 'or' between its parts")
    return _condition(tokens, hardware)


def _part(token: Token) -> Hardware:
    if token.tag == "size":
        return Hardware(memory=token.value)
    if token.tag != "number":
        return token.value
    if not all(bound.number.isdigit() for bounds in token.value.ranges for bound in bounds):
        raise UsageError(f"'{token.text}' is no count of devices; give a whole number")
    # Whoever used a GPU used at least one, whether or not they count them.
    return Hardware(count=None if token.value.ranges == ((Bound(">=", "1"),),) else token.value)


_CONDITION_RULES: list[Rule] = [
    ("tool light? (release | number (?! times | of? article? THING | size | unit))", _versioned),
    ("year", lambda tokens: _condition(tokens, Year(tokens[0].value))),
    ("(?<= number) of article? (?= THING | size)", _keep()),
    (
        "(number times? size? | (?<! THING) size) [model kind] ((comma | comma? or) [model kind])+ (?! size)",
        _shared_start,
    ),
    ("vendor or vendor kind", _shared_end),
    (
        "(number times?)? (size times? (vendor? model | vendor | (?= [kind device])) [kind device]?"
        " | (vendor? model | vendor | (?= [kind device])) [kind device]? (size [kind device]?)?)"
        " (times number (?! THING))? | (number times)? size | (?<= THING) number times",
        _hardware,
    ),
    ("[light machine article]", _keep()),
    (
        "(?<= hardware) [link but and of]* [not unknown] [link article]* memory",
        lambda tokens: _condition(tokens, Hardware(memory=UNKNOWN)),
    ),
    ("tool [link but and of]* [not unknown] [link article]* version", _unversioned),
    ("(?<= hardware) purpose | purpose (?= article? hardware)", _retag("hardware")),
    ("tool | text", _retag("condition")),
]
