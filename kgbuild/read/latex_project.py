r"""Gathers the files of a LaTeX paper into one source: comments out, each `\input` in its place."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from kgbuild.errors import UnreadableError
from kgbuild.read.limits import MAX_NESTING, MAX_TEXT_BYTES, check_size, too_deep

# Gives the content of a file by its path from the main file's folder, or None if it is not there.
Fetch = Callable[[str], bytes | None]

_COMMENT = re.compile(
    r"(\\(?:url|href)\{[^{}\n]{0,500}\}|\\verb(\W)[^\n]{0,200}?\2|\\.)|%[^\n]*(?:\n[ \t]*(?!\s))?"
)
_SWITCH = re.compile(
    r"\\(?:begin|end)\{comment\}|\\newif ?\\if[a-zA-Z]+|\\(?:if(?!thenelse|f\b)[a-zA-Z]*|else|fi)\b"
)
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\]\s*)?\{([^{}]{1,100})\}")
_INCLUDE = re.compile(
    r"\\(?:(?:input|include|subfile)\s*\{(?P<braced>[^{}]{1,300})\}|input +(?P<bare>[\w./-]{1,300})"
    r"|(?:sub)?import\*?\{(?P<folder>[^{}]{0,300})\}\{(?P<imported>[^{}]{1,300})\}"
    r"|usepackage\{(?P<package>[\w./-]{1,100})\})"
)
_WRAPPER = re.compile(r"\\(?:begin|end)\{document\}")
_PLAIN_DEFINITION = re.compile(r"^\\newcommand\*?\{?\\[A-Za-z]+\}?\{[^@#\n]*\}[ \t]*$", re.MULTILINE)
_MOST_INCLUSIONS = 10_000


def main_files(files: Sequence[Path]) -> list[Path]:
    """Those of one folder's .tex files that start a paper and are no part of another."""
    mains = [file for file in files if _can_start_paper(file)]
    included: set[str] = set()
    for main in mains if len(mains) > 1 else ():
        included.update(_included_names(main) - {main.name})
    return [main for main in mains if main.name not in included] or mains


def pack(main: Path) -> bytes:
    return flatten(main.name, partial(_fetch_inside, main.parent.resolve()), main.read_bytes()).encode()


def starts_paper(content: bytes) -> bool:
    document_class = _CLASS.search(_without_comments(content))
    return document_class is not None and document_class[1] not in ("standalone", "subfiles")


def flatten(name: str, fetch: Fetch, content: bytes) -> str:
    parts = []
    size = 0
    for count, part in enumerate(_expand(_without_comments(content), (name,), fetch)):
        size += len(part)
        check_size(size, MAX_TEXT_BYTES, "the LaTeX source with all that it includes")
        if count > 2 * _MOST_INCLUSIONS:
            raise UnreadableError(f"it includes over the limit of {_MOST_INCLUSIONS:,} files; give its PDF")
        parts.append(part)
    return "".join(parts)


def _expand(source: str, trail: tuple[str, ...], fetch: Fetch) -> Iterator[str]:
    if len(trail) > MAX_NESTING:
        raise too_deep("the included files")
    position = 0
    for command in _INCLUDE.finditer(source):
        yield source[position : command.start()]
        position = command.end()
        if command["package"]:  # a style file is all typesetting, but for the names that it defines
            style = _without_comments(fetch(command["package"] + ".sty") or b"")
            yield "\n".join(_PLAIN_DEFINITION.findall(style))
            continue
        for name in _candidates(command, trail[-1]):
            if name not in trail and (content := fetch(name)) is not None:
                included = _WRAPPER.sub("", _without_comments(content)).removesuffix("\n") + " "
                is_whole = _CLASS.search(included) or b"\\begin{document}" not in content
                yield from _expand(
                    included if is_whole else _without_comments(content), (*trail, name), fetch
                )
                break
    yield source[position:]


def _candidates(command: re.Match[str], including: str) -> list[str]:
    name = command["braced"] or command["bare"] or posixpath.join(command["folder"], command["imported"])
    name = name.strip().strip('"')
    folders = ("", posixpath.dirname(including))
    return [
        posixpath.normpath(posixpath.join(folder, name + end)) for folder in folders for end in (".tex", "")
    ]


def _without_comments(content: bytes) -> str:
    # Older sources are often Latin-1, which spoils only an accent here and there.
    source = "\n".join(content.decode("utf-8-sig", errors="replace").splitlines()) + "\n"
    source = _COMMENT.sub(lambda match: match[1] or "", source)
    return "".join(_switched_on(source)).partition("\n\\endinput")[0]


def _switched_on(source: str) -> Iterator[str]:
    r"""The parts outside `\iffalse … \fi` and comment environments."""
    position = depth = 0
    in_comment = False
    for switch in _SWITCH.finditer(source):
        word = switch[0]
        if not (depth or in_comment):
            is_value = (
                source.endswith(("\\let", "="), 0, switch.start()) or source[switch.start() - 1].isalpha()
            )
            if word == r"\begin{comment}" or (word == r"\iffalse" and not is_value):
                yield source[position : switch.start()]
                position = switch.start()
                in_comment, depth = word != r"\iffalse", int(word == r"\iffalse")
        elif word == r"\end{comment}" if in_comment else depth == 1 and word in (r"\fi", r"\else"):
            position, depth, in_comment = switch.end(), 0, False
        elif not in_comment:
            depth += word.startswith(r"\if") - (word == r"\fi")
    yield source[position:]


def _fetch_inside(folder: Path, name: str) -> bytes | None:
    try:
        file = (folder / name).resolve()
        if not (file.is_relative_to(folder) and file.is_file()):
            return None
    except (OSError, RuntimeError, ValueError):  # no file can have such a name
        return None
    check_size(file.stat().st_size, MAX_TEXT_BYTES, f"the included file {name}")
    return file.read_bytes()


def _can_start_paper(file: Path) -> bool:
    try:
        return file.is_file() and (file.stat().st_size > MAX_TEXT_BYTES or starts_paper(file.read_bytes()))
    except OSError:
        return True  # loading it will name the cause


def _included_names(main: Path) -> set[str]:
    try:
        source = _without_comments(_fetch_inside(main.parent.resolve(), main.name) or b"")
    except (OSError, UnreadableError):
        return set()
    commands = (command for command in _INCLUDE.finditer(source) if not command["package"])
    return {name for command in commands for name in _candidates(command, main.name)}
