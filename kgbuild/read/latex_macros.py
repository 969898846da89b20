r"""Expands the macros that a paper defines for itself, such as `\newcommand{\gpu}{A100}`."""

import re
from typing import NamedTuple

from kgbuild.errors import UnreadableError
from kgbuild.read.limits import MAX_NESTING, too_deep

_DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide)command|DeclareRobustCommand)\*?\s*\{?\s*\\(?P<name>[A-Za-z@]+)\s*\}?"
    r"(?:\s*\[(?P<arity>\d)\])?(?:\s*\[(?P<default>[^\[\]]{0,200})\])?\s*(?=\{)"
    r"|\\[gex]?def\s*\\(?P<def_name>[A-Za-z@]+)\s*(?P<parameters>(?:#\d){0,9})\s*(?=\{)"
    r"|\\(?:re)?newenvironment\*?\s*\{[^{}]{1,100}\}(?:\s*\[[^\[\]]{0,200}\]){0,2}\s*(?=\{)"
)
_MACRO = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]")
_OPTION = re.compile(r"\[([^\[\]]{0,500})\]")
_ARGUMENT_START = re.compile(r"\s*(\\[A-Za-z]+|.)?", re.DOTALL)
_PARAMETER = re.compile(r"#(\d)")
# Authors redefine these to change the look. Their meaning stays.
_RESERVED = re.compile(
    r"(?:sub)*(?:section|paragraph)|title|author|maketitle|footnote|thanks|caption|cite.?|item|ref"
)
_ROUNDS = 6
_MOST_GROWTH = 2_000_000


class _Macro(NamedTuple):
    body: str
    arity: int
    default: str | None  # of the first argument, which is then optional


class Groups:
    """Where each brace group of a source ends."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._ends: dict[int, int] = {}
        opened: list[int] = []
        for brace in _BRACE.finditer(source):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                self._ends[opened.pop()] = brace.end()
            if len(opened) > MAX_NESTING:
                raise too_deep("the braces")

    def argument(self, position: int) -> tuple[str, int]:
        """The group or single token at `position`, and where it ends."""
        token = _ARGUMENT_START.match(self._source, position)
        if not token or token[1] in (None, "}"):
            return "", position
        if end := self._ends.get(token.start(1)):
            return self._source[token.end() : end - 1], end
        return token[1], token.end()


def expand_macros(source: str) -> str:
    """The source with its definitions taken out and put to use."""
    source, macros = _take_definitions(source)
    longest = len(source) + _MOST_GROWTH
    for _ in range(_ROUNDS):
        expanded = _expand_once(source, macros, longest)
        if expanded == source:
            break
        source = expanded
    return source


def _take_definitions(source: str) -> tuple[str, dict[str, _Macro]]:
    groups = Groups(source)
    macros = {}
    parts = []
    position = 0
    while definition := _DEFINITION.search(source, position):
        parts.append(source[position : definition.start()])
        body, position = groups.argument(definition.end())
        name = definition["name"] or definition["def_name"]
        if not name:  # an environment has a second body
            _, position = groups.argument(position)
        elif _is_simple(name, body) and not (name in macros and "provide" in definition[0]):
            arity = int(definition["arity"] or len(definition["parameters"] or "") // 2)
            macros[name] = _Macro(body, arity, definition["default"])
    return "".join(parts) + source[position:], macros


def _is_simple(name: str, body: str) -> bool:
    is_program = re.search(rf"\\(?:{name}(?![A-Za-z])|[A-Za-z]*@|if|def\b|let\b|csname|expandafter)", body)
    return not is_program and not _RESERVED.fullmatch(name)


def _expand_once(source: str, macros: dict[str, _Macro], longest: int) -> str:
    groups = Groups(source)
    parts = []
    position = length = 0
    for use in _MACRO.finditer(source):
        if use.start() < position or use[1] not in macros:
            continue
        parts.append(source[position : use.start()])
        macro = macros[use[1]]
        arguments, position = _arguments(macro, source, use.end(), groups)
        pieces = _PARAMETER.split(macro.body)
        pieces[1::2] = [arguments.get(number, "") for number in pieces[1::2]]
        length += len(parts[-1]) + sum(map(len, pieces))
        if length > longest:
            raise UnreadableError("the LaTeX macros expand without end; give the paper's PDF instead")
        # "{}" keeps a last macro in the body from running into the letters after it.
        parts.append("".join(pieces) + ("{}" if source[position : position + 1].isalpha() else ""))
    return "".join(parts) + source[position:]


def _arguments(macro: _Macro, source: str, position: int, groups: Groups) -> tuple[dict[str, str], int]:
    values = []
    if macro.default is not None:
        option = _OPTION.match(source, position)
        values.append(option[1] if option else macro.default)
        position = option.end() if option else position
    while len(values) < macro.arity:
        value, position = groups.argument(position)
        values.append(value)
    return {str(number): value for number, value in enumerate(values, 1)}, position
