"""Which files are papers, and the bytes of each."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kgbuild.errors import UnreadableError, UsageError
from kgbuild.read import latex_project
from kgbuild.read.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, check_size
from kgbuild.records import Source

# Each format is the name of its module. A longer suffix comes before one that it ends with.
_SUFFIXES = {
    "pdf": (".pdf",),
    "text": (".txt", ".text"),
    "markdown": (".md", ".markdown", ".mmd"),
    "jsonl": (".jsonl", ".jsonl.gz", ".jsonl.xz", ".ndjson"),
    "latex": (".tex",),
    "latex_archive": (".tar.gz", ".tgz", ".tar", ".zip", ".tex.gz"),
    "xml": (".xml", ".nxml", ".tei"),
    "html": (".html", ".htm", ".xhtml"),
    "s2orc": (".json",),
    "docx": (".docx",),
}
FORMATS = frozenset(_SUFFIXES)
_BINARY_FORMATS = ("pdf", "latex_archive", "docx")
# These are reported, since passing over a paper in silence would skew the counts.
_OTHER_DOCUMENTS = (".doc", ".odt", ".rtf", ".epub", ".djvu")
_ARXIV_GZIP = re.compile(r".*\d{4}\.?\d{3,5}(?:v\d+)?\.gz")
_NOT_A_PAPER = re.compile(r"(?:\d*readme|licen[cs]e|changelog|requirements)(?:\.\w+)?|~\$.*", re.IGNORECASE)


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The papers in these files and folders. A file that is named itself is always among them."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise UsageError(f"{path} does not exist; give a paper or a folder of papers")
        for file in _walk(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return sorted(found.values())


def load_sources(path: Path) -> Iterator[Source]:
    """The papers in one file. Only JSON Lines holds more than one."""
    try:
        yield from _load(path)
    except OSError as error:
        raise UnreadableError(
            f"the file cannot be opened ({error.strerror}); check it and its rights"
        ) from None


def _load(path: Path) -> Iterator[Source]:
    format = _format_of(path)
    if format is None:
        raise UnreadableError(f"kgbuild does not read '{path.suffix or path.name}' files; save it as PDF")
    if path.exists() and not path.is_file():
        raise UnreadableError("it is a pipe or a device, not a file; save its content to a file")
    if format == "jsonl":
        from kgbuild.read.jsonl import load_lines

        yield from load_lines(path)
        return
    check_size(
        path.stat().st_size, MAX_FILE_BYTES if format in _BINARY_FORMATS else MAX_TEXT_BYTES, "the file"
    )
    yield Source(path, format, latex_project.pack(path) if format == "latex" else path.read_bytes())


def _format_of(path: Path) -> str | None:
    name = path.name.lower()
    if _ARXIV_GZIP.fullmatch(name):
        return "latex_archive"
    return next((format for format, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), None)


def _walk(root: Path) -> Iterator[Path]:
    visited: set[Path] = set()
    latex_folders: set[Path] = set()
    for directory, folders, names in os.walk(root, onerror=_refuse_folder, followlinks=True):
        folder = Path(directory)
        if folder.resolve() in visited:
            folders.clear()
            continue
        visited.add(folder.resolve())
        folders[:] = sorted(name for name in folders if not _is_incidental(name, names))
        files = [
            folder / name for name in sorted(names) if name[0] != "." and not _NOT_A_PAPER.fullmatch(name)
        ]
        main_files = latex_project.main_files([file for file in files if _format_of(file) == "latex"])
        if main_files or folder.parent in latex_folders:
            latex_folders.add(folder)
        yield from main_files
        yield from (file for file in files if _is_paper(file, beside_latex=folder in latex_folders))


def _is_incidental(folder: str, files: list[str]) -> bool:
    is_of_saved_page = folder.endswith("_files") and f"{folder.removesuffix('_files')}.html" in files
    is_of_graph = folder == "indexes" and "store.sqlite" in files
    return folder.startswith(".") or folder in ("__MACOSX", "node_modules") or is_of_saved_page or is_of_graph


def _is_paper(file: Path, *, beside_latex: bool) -> bool:
    format = _format_of(file)
    if format == "pdf" and beside_latex:
        from kgbuild.read.pdf import has_one_page

        return not has_one_page(file)
    return format not in (None, "latex") or file.suffix.lower() in _OTHER_DOCUMENTS


def _refuse_folder(error: OSError) -> None:
    raise UsageError(f"cannot list {error.filename}: {error.strerror}; check the folder's rights")
