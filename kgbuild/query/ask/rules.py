"""Rules that fold tokens together.

A rule is a regular expression over tags, and a function that gives the tokens to put in place of a match.
A token that no rule takes stays, so that the question is refused and never half read.
"""

import re
from collections.abc import Callable, Iterable

from kgbuild.query.ask.tokens import Token

Tokens = list[Token]
Build = Callable[[Tokens], Tokens]
Rule = tuple[str, Build]

_GROUPS = {
    "QUANTITY": "[number year size release]",
    "THING": "[model kind vendor device]",
    "TOPICAL": "[word light vague measure memory machine cloud device version counting unknown]",
}


def fold(tokens: Tokens, rules: Iterable[Rule]) -> Tokens:
    """Each rule in turn goes over the tokens once."""
    for pattern, build in rules:
        tokens = _apply(tokens, pattern, build)
    return tokens


def _apply(tokens: Tokens, pattern: str, build: Build) -> Tokens:
    """Each tag becomes one character, so that a match's offsets count tokens."""
    codes: dict[str, str] = {}

    def code(tag: str) -> str:
        return codes.setdefault(tag, chr(ord("À") + len(codes)))

    pattern = re.sub("[A-Z]+", lambda group: _GROUPS[group[0]], pattern)
    pattern = re.sub("[a-z_]+", lambda tag: code(tag[0]), pattern).replace(" ", "")
    folded, position = [], 0
    for match in re.finditer(pattern, "".join(code(token.tag) for token in tokens)):
        folded += tokens[position : match.start()] + build(tokens[match.start() : match.end()])
        position = match.end()
    return folded + tokens[position:]


def text_of(tokens: Tokens) -> str:
    return " ".join(token.text for token in tokens)


def drop(tokens: Tokens) -> Tokens:
    return []


def keep(*tags: str) -> Build:
    return lambda tokens: [token for token in tokens if token.tag in tags]


def retag(tag: str, *, only_if: Callable[[Token], object] = bool) -> Build:
    return lambda tokens: [token._replace(tag=tag) if only_if(token) else token for token in tokens]
