"""Files become documents. Each format has a module, which is imported when that format is first read."""

from importlib import import_module

from kgbuild.errors import UnreadableError
from kgbuild.read.files import FORMATS, find_files, load_sources
from kgbuild.read.identifiers import metadata_from_name
from kgbuild.records import Document, Source

__all__ = ["READER_VERSION", "find_files", "load_sources", "metadata_from_name", "read_source"]

# Raise it when the same bytes come to give another document.
READER_VERSION = 1


def read_source(source: Source) -> Document:
    """The document in a source. It depends on the format and the content, never on the path."""
    if source.format not in FORMATS:
        raise ValueError(f"format must be one of {sorted(FORMATS)}, not {source.format!r}")
    if not source.content.strip():
        raise UnreadableError("the file is empty; download or save it again")
    document: Document = import_module(f"kgbuild.read.{source.format}").read(source.content)
    return document
