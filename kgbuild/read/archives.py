"""The source files in a .tar.gz or .zip, read in memory and never written to disk."""

import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial

from kgbuild.errors import UnreadableError
from kgbuild.read.limits import MAX_ARCHIVE_MEMBERS, MAX_TEXT_BYTES, MAX_UNPACKED_BYTES, check_size

# zipfile answers damage with any of these; RuntimeError is its word for an encrypted member.
ARCHIVE_ERRORS = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_Member = tuple[str, int, Callable[[], bytes]]  # name, size, and how to read it


def unpack(content: bytes, suffixes: tuple[str, ...]) -> dict[str, bytes]:
    """The files with these suffixes, by path. Hidden files and links are left out."""
    files = {}
    unpacked = kept = 0
    try:
        for count, (name, size, read) in enumerate(_members(content)):
            unpacked += size
            check_size(unpacked, MAX_UNPACKED_BYTES, "the unpacked archive")
            if count == MAX_ARCHIVE_MEMBERS:
                raise UnreadableError(
                    f"the archive has over the limit of {count:,} files; give the paper alone"
                )
            if size and name.lower().endswith(suffixes) and not posixpath.basename(name).startswith("."):
                kept += size
                check_size(kept, MAX_TEXT_BYTES, "the unpacked text")
                files[posixpath.normpath(name)] = read()
    except ARCHIVE_ERRORS:
        raise UnreadableError("the archive is cut off, damaged or locked; download it again") from None
    return files


def _members(content: bytes) -> Iterator[_Member]:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for info in archive.infolist():
                yield info.filename, info.file_size, partial(archive.read, info)
    elif tarfile.is_tarfile(io.BytesIO(content)):
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            for member in tar:
                yield member.name, member.size if member.isfile() else 0, partial(_read_member, tar, member)
    else:  # arXiv compresses a paper of one file with no archive around it
        source = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_TEXT_BYTES + 1)
        yield "main.tex", len(source), lambda: source


def _read_member(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = tar.extractfile(member)
    return file.read() if file else b""
