"""The entries of a BibTeX file, as plain fields."""

import logging
from pathlib import Path

from bibtexparser import model
from bibtexparser.entrypoint import parse_string

from kgbuild.errors import UnreadableError, UsageError
from kgbuild.read.characters import decode
from kgbuild.read.latex_text import latex_line

_WRITTEN_IN_LATEX = ("title", "author", "journal", "journaltitle", "booktitle")

# It logs each broken entry, and the error below already says so.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read_bibtex(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each entry's line, and its fields by lower-case name."""
    try:
        library = parse_string("\n".join(decode(path.read_bytes()).splitlines()))
    except UnreadableError as error:
        raise UsageError(f"{path}: {error}") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None

    entries = list(library.entries)
    for failed in library.failed_blocks:
        # A repeated key is no harm here, since entries are never matched by key.
        if not isinstance(failed.ignore_error_block, model.Entry):
            raise UsageError(
                f"{path}, line {_line(failed)}: the entry is broken; check its braces and commas"
            )
        entries.append(failed.ignore_error_block)
    if not entries:
        raise UsageError(f"{path} has no BibTeX entries; export it again")
    return [(_line(entry), _fields(entry)) for entry in sorted(entries, key=_line)]


def _line(block: model.Block) -> int:
    return (block.start_line or 0) + 1


def _fields(entry: model.Entry) -> dict[str, str]:
    fields = {}
    for field in entry.fields:
        name, value = field.key.lower(), str(field.value)
        if name in _WRITTEN_IN_LATEX:
            fields[name] = latex_line(value.replace(r"\%", "%").replace("%", r"\%"))
        else:
            fields[name] = value.replace(r"\_", "_").strip('{}"')
    if "author" in fields:  # the closing ";" tells that a comma turns a name round, and does not list two
        fields["author"] += ";"
    return fields
