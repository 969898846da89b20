"""The last rules, which make conditions: "at least 8", "A100" and "40GB" become one `Hardware`."""

import re
from dataclasses import replace

from kgbuild.errors import UsageError
from kgbuild.query.ask.conditions import UNKNOWN, Amount, Bound, Condition, Hardware, Tool, Year
from kgbuild.query.ask.rules import Rule, Tokens, drop, keep, retag, text_of
from kgbuild.query.ask.tokens import Token

_AT_LEAST_ONE = Amount(((Bound(">=", "1"),),))
_ANY_PLATFORM = Tool("Platform", None, "any cloud platform")


def _condition(tokens: Tokens, condition: Condition) -> Tokens:
    return [Token("hardware" if isinstance(condition, Hardware) else "condition", text_of(tokens), condition)]


def _versioned(tokens: Tokens) -> Tokens:
    tool, version = tokens[0].value, tokens[-1].value or UNKNOWN
    return _condition(tokens, replace(tool, version=version)) if tool.label == "Software" else tokens


def _shared_start(tokens: Tokens) -> Tokens:
    shared = keep("number", "size")(tokens)
    rest = keep("model", "kind", "comma", "or")(tokens)
    return [copy for token in rest for copy in ([*shared, token] if token.value else [token])]


def _setup(tokens: Tokens) -> Tokens:
    has_model = any(token.tag == "model" for token in tokens)
    setup = Hardware()
    for token in tokens:
        if token.tag == "times" or (has_model and token.tag == "kind"):  # "Gaudi GPUs" are no GPUs
            continue
        if not (joined := setup.joined(_part_of_setup(token))):
            raise UsageError(f"'{text_of(tokens)}' cannot be one set-up; put 'and' or 'or' between its parts")
        setup = joined
    return _condition(tokens, setup)


def _part_of_setup(token: Token) -> Hardware:
    if isinstance(token.value, Hardware):
        return token.value
    numbers = [bound.number for bounds in token.value.ranges for bound in bounds]
    if token.tag == "size":
        if not all(re.fullmatch(r"\d{1,4}(\.\d+)?", number) for number in numbers):
            raise UsageError(f"'{token.text}' is no size of a device's memory; write it as in '40GB'")
        return Hardware(memory=token.value)
    if not all(re.fullmatch(r"\d{1,9}", number) for number in numbers):
        raise UsageError(f"'{token.text}' is no count of devices; give a whole number of up to nine digits")
    # Whoever used a GPU used at least one, whether or not they count them.
    return Hardware(count=None if token.value == _AT_LEAST_ONE else token.value)


_NAME = "(vendor? model | vendor | (?= [kind device])) [kind device]?"
_SETUP = f"(number times?)? (size times? {_NAME} | {_NAME} (size [kind device]?)?) (times number (?! THING))?"
_GIVES_NO = "[link but and of]* [not unknown] link*"

CONDITION_RULES: list[Rule] = [
    ("tool light? (release | number (?! times | of? article? THING | size | unit))", _versioned),
    ("year", lambda tokens: _condition(tokens, Year(tokens[0].value))),
    ("cloud", lambda tokens: _condition(tokens, _ANY_PLATFORM)),
    ("(?<= number) of article? (?= THING | size)", drop),  # 8 of the A100
    (
        "(number times? size? | (?<! THING) size) [model kind] ((comma | comma? or) [model kind])+ (?! size)",
        _shared_start,  # "8 A100 or V100" is "8 A100 or 8 V100"
    ),
    ("vendor or vendor kind", lambda tokens: [tokens[0], tokens[-1], *tokens[1:]]),  # AMD or Intel CPUs
    (f"{_SETUP} | (number times)? size | (?<= THING) number times", _setup),
    ("[light machine article]", drop),
    (f"(?<= hardware) {_GIVES_NO} memory", lambda tokens: _condition(tokens, Hardware(memory=UNKNOWN))),
    (f"tool {_GIVES_NO} version", _versioned),
    ("(?<= hardware) purpose | purpose (?= hardware)", retag("hardware")),
    ("tool | text", retag("condition")),
]
