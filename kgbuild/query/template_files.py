"""Template files: NAME.cypher, whose opening comments describe it, and its SPARQL twin NAME.rq.

// Papers of one year that ran on a device.
// $device: device -- such as a100
// $year: integer = null -- any year if left out
MATCH …
"""

import math
import re
from dataclasses import dataclass
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.query.cypher import parameter_names

Value = str | int | float | bool | None

NAME_TYPES = ("device", "software", "platform", "paper")
TYPES = ("text", "integer", "number", "boolean", *NAME_TYPES)

_DECLARATION = re.compile(r"\$(?P<name>\w++)\s*+:\s*+(?P<type>\w++)\s*+(?:=(?P<default>.+))?")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_INTEGER = re.compile(r"(-?\d{1,18})(?:\.0*)?")  # the engines hold 64 bits


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str
    description: str
    required: bool
    default: str | None

    def __str__(self) -> str:
        if self.required:
            return self.name
        return f"[{self.name}]" if self.default is None else f"[{self.name}={self.default}]"

    def read(self, text: str) -> Value:
        """The value that `text` stands for. A name stays as it was typed."""
        if self.type == "boolean":
            return self._checked(_TRUTH.get(text.casefold()), text, "true or false")
        if self.type == "number":
            return self._checked(_number(text), text, "a number")
        if self.type == "integer":
            whole = _INTEGER.fullmatch(text)
            return self._checked(
                int(whole[1]) if whole else None, text, "a whole number of at most 18 digits"
            )
        return text

    def _checked(self, value: Value, text: str, expected: str) -> Value:
        if value is None:
            raise UsageError(f"{self.name} must be {expected}, not {text!r}")
        return value


@dataclass(frozen=True, slots=True)
class Template:
    name: str
    path: Path
    description: str
    parameters: tuple[Parameter, ...]
    cypher: str

    def sparql(self) -> str:
        twin = _files(self.path.parent, ".rq").get(self.name)
        if twin is None:
            raise UsageError(f"{self.name} has no SPARQL twin; write it as {self.path.with_suffix('.rq')}")
        return _read(twin)


def template_paths(graph_directory: Path | None) -> dict[str, Path]:
    """Each template's file by name. One in GRAPH/queries/ takes the place of a shipped one of its name."""
    paths = _files(Path(str(files("kgbuild.queries"))), ".cypher")
    if graph_directory:
        paths |= _files(graph_directory / "queries", ".cypher")
    return dict(sorted(paths.items()))


def plain_name(name: str) -> str:
    """A template's or a parameter's name, whatever its letter case and separators."""
    return re.sub(r"[\s_-]+", "-", name.strip().casefold())


def read_template(path: Path) -> Template:
    cypher = _read(path)
    lines = enumerate((line.strip() for line in cypher.split("\n")), 1)
    header = takewhile(lambda numbered: not numbered[1] or numbered[1].startswith("//"), lines)
    comments = [(number, line.lstrip("/").strip()) for number, line in header]
    parameters: dict[str, Parameter] = {}
    for number, comment in comments:
        if comment.startswith("$"):
            try:
                parameter = _read_declaration(comment)
                if parameters.setdefault(plain_name(parameter.name), parameter) is not parameter:
                    raise UsageError(f"${parameter.name} is declared twice; keep one")
            except UsageError as error:
                raise UsageError(f"{path}, line {number}: {error}") from None
    if undeclared := sorted(parameter_names(cypher) - {parameter.name for parameter in parameters.values()}):
        raise UsageError(
            f"{path} uses ${undeclared[0]}; declare it above the query: // ${undeclared[0]}: text"
        )
    description = " ".join(comment for _, comment in comments if comment and not comment.startswith("$"))
    return Template(plain_name(path.stem), path, description, tuple(parameters.values()), cypher)


def _read_declaration(comment: str) -> Parameter:
    declaration, _, description = comment.partition("--")
    match = _DECLARATION.fullmatch(declaration.strip())
    if not match:
        raise UsageError("write a parameter as `$name: type = default -- description`")
    if match["type"].casefold() not in TYPES:
        raise UsageError(f"{match['type']!r} is no parameter type; choose one of {', '.join(TYPES)}")
    written = (match["default"] or "null").strip()
    default = None if written.casefold() == "null" else written.strip("'\"")
    parameter = Parameter(
        match["name"], match["type"].casefold(), description.strip(), not match["default"], default
    )
    if default is not None:
        parameter.read(default)
    return parameter


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _files(folder: Path, suffix: str) -> dict[str, Path]:
    return {
        plain_name(path.stem): path
        for path in sorted(folder.glob("*"))
        if path.suffix.casefold() == suffix and not path.name.startswith(".")
    }


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
