"""The first rules: which words are names of things, and which search the papers' text."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Protocol

from kgbuild.query.ask.conditions import Hardware, Text, Tool
from kgbuild.query.ask.rules import Rule, Tokens, drop, fold, keep, retag, text_of
from kgbuild.query.ask.tokens import Token


class Corpus(Protocol):
    """What the reading of a question needs to know of the papers."""

    def holds(self, phrase: str) -> bool: ...

    def uncatalogued(self, name: str) -> Hardware | Tool | None: ...


def settle_words(tokens: Tokens, corpus: Corpus) -> Tokens:
    uncatalogued, topic = partial(_uncatalogued, corpus), partial(_topic, corpus)
    own_number = (
        "[number year release] (?! THING | times | size | unit | open_end | [to dash or comma] QUANTITY)"
    )
    rules: list[Rule] = [
        *_NAMES,
        *_WORDS_OF_HARDWARE,
        ("model [number word] word?", uncatalogued),  # RTX 9090
        ("vendor? (?<! [topic word]) word++", uncatalogued),
        ("(?<= topic) [light measure memory] (?! THING | QUANTITY | tool)", retag("word")),  # about inference
        ("^ [link article light]+ $", retag("word", only_if=lambda word: word.tag == "light")),  # with code
        (f"TOPICAL*? word (of? TOPICAL)* ({own_number} word*)?", topic),  # mixture of experts, Llama 2
        ("vague light", topic),  # large models
        ("not link* text text+", _one_text),  # without fine-tuning BERT
        ("text compare text", _without_preposition),
        ("text (?= kind)", retag("adjective")),  # consumer GPUs
        ("(?<! THING) size text | size of text", retag("refused")),  # 100GB of text
    ]
    return fold(tokens, rules)


def _before_a_noun(tokens: Tokens) -> Tokens:
    """The "transformers library" is software, and "transformer models" are a topic."""
    name, noun = tokens
    is_topic = name.text.islower() and noun.text.lower().startswith("model")
    return [name._replace(tag="word" if is_topic else "tool"), noun]


# A "maybe" is a name that is also a common word.
_NAMES: list[Rule] = [
    ("open [^open close or and but comma]* close", lambda tokens: tokens[1:-1]),  # A100 (40GB)
    ("[vendor maybe_vendor] (?= [tool maybe_tool])", drop),  # NVIDIA NeMo
    ("maybe_vendor (?= [kind device] | or [vendor maybe_vendor] kind)", retag("vendor")),  # Apple GPUs
    ("maybe_vendor | maybe_model (?= word)", retag("word")),  # L2 regularization
    ("maybe_model", retag("model")),
    ("(?<= word) maybe_tool | maybe_tool (?= word)", retag("word")),  # vision transformers
    ("(?<= topic) maybe_tool", retag("word", only_if=lambda name: name.value.label == "Software")),
    ("maybe_tool light", _before_a_noun),
    ("(?<= article) maybe_tool", retag("word", only_if=lambda name: name.text.islower())),  # a transformer
    ("maybe_tool", retag("tool")),
]


def _count_like_a_year(tokens: Tokens) -> Tokens:
    """In "2016 GPUs" and "2000 A100" the number is a count, and in "2023 A100" a year."""
    year, thing = tokens
    return [year._replace(tag="number"), thing] if thing.tag == "kind" or year.text == "2000" else tokens


def _tpu_cores(tokens: Tokens) -> Tokens:
    """TPUs are counted in cores, and CPUs are not."""
    if tokens[0].value.kinds == {"tpu"} and tokens[-1].text.lower().startswith("core"):
        return [*tokens[:-1], Token("kind", tokens[-1].text, Hardware())]
    return tokens


# These go before topics are formed, which would take in a word such as "memory".
_WORDS_OF_HARDWARE: list[Rule] = [
    ("number gigabytes", lambda tokens: [Token("size", text_of(tokens), tokens[0].value)]),  # forty gigs
    ("(?<= [model kind size]) form+ | form+ (?= THING | size)", drop),  # ingest keeps no "SXM4" either
    ("form", retag("word")),
    ("counting of? (?= times? THING | size)", lambda tokens: retag("number")(tokens[:1])),  # a pair of V100
    ("year THING", _count_like_a_year),
    ("[model kind] (link* number)? measure", _tpu_cores),
    ("(?<= [number size model vendor]) device", retag("kind")),  # 8 cards
    ("(?<= model) or (?= size)", retag("dash", only_if=lambda word: word.text == "/")),  # A100/40GB
    ("(?<= [model kind vendor tool]) dash", drop),  # A100-40GB
    ("memory [of link]* (?= compare? between? (number [to dash and or])? size)", drop),  # memory of 40GB
    ("size open_end? (of? memory | version)", keep("size", "open_end")),  # 40GB of memory
    ("(?<= number) [measure machine] | (?<= [model kind]) measure", retag("unit")),  # GPU hours
    (
        "number times? size? THING+ size? kind? machine",  # "4 A100 nodes" are not 4 A100
        retag("unit", only_if=lambda word: word.tag == "machine" and word.text.lower().endswith("s")),
    ),
]


def _uncatalogued(corpus: Corpus, words: Tokens) -> Tokens:
    """A device or tool that is in no catalogue, but that ingest found in these papers."""
    thing = corpus.uncatalogued(text_of(words))
    if thing is None:
        return words
    return [Token("model" if isinstance(thing, Hardware) else "tool", text_of(words), thing)]


def _topic(corpus: Corpus, tokens: Tokens) -> Tokens:
    first, last, phrase = tokens[0], tokens[-1], text_of(tokens)
    if len(tokens) == 1:
        return [] if first.tag == "light" else [Token("text", phrase, Text((phrase,)))]
    if last.tag == "year" and not corpus.holds(phrase):  # but "WMT 2014" is a name
        return [*_topic(corpus, tokens[:-1]), last]
    if last.tag in ("light", "version") and _is_name(tokens[-2]):  # BERT models
        return _topic(corpus, tokens[:-1])
    if (
        _is_verb(first)
        and (len(tokens) > 2 or (_is_name(last) and last.tag == "word"))
        and tokens[1].tag != "of"
    ):  # fine-tuning BERT
        return _topic(corpus, [first]) + _topic(corpus, tokens[1:])
    has_number = any(token.value for token in tokens if token.tag != "word")
    return [Token("text", phrase, Text((phrase,) if has_number else tuple(_phrases(corpus, tokens))))]


def _phrases(corpus: Corpus, words: Tokens) -> Iterator[str]:
    """Words in a row stay together for as long as some paper has them so."""
    while words:
        length = 1
        while length < len(words) and corpus.holds(text_of(words[: length + 1])):
            length += 1
        if phrase := re.sub("^of( |$)| of$", "", text_of(words[:length])):
            yield phrase
        words = words[length:]


def _is_name(token: Token) -> bool:
    return not token.text.islower() or any(map(str.isdigit, token.text))


def _is_verb(token: Token) -> bool:
    return bool(re.search("(ing|ed|tunes?|trains?)$", token.text, re.IGNORECASE))


def _one_text(tokens: Tokens) -> Tokens:
    texts = keep("text")(tokens)
    phrases = tuple(phrase for text in texts for phrase in text.value.phrases)
    return [*tokens[: -len(texts)], Token("text", text_of(texts), Text(phrases))]


def _without_preposition(tokens: Tokens) -> Tokens:
    """Nothing is compared in "reasoning over graphs", unlike in "models over 7B"."""
    first, between, second = tokens
    return [first, second] if between.text.isalpha() and second.text[0].isalpha() else tokens
