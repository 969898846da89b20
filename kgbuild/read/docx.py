"""Word documents, read from their XML so that footnotes, text boxes and tracked insertions are kept."""

import io
import zipfile
from functools import partial

from kgbuild.errors import UnreadableError
from kgbuild.read import headings
from kgbuild.read.archives import ARCHIVE_ERRORS
from kgbuild.read.blocks import Block
from kgbuild.read.document import build_document
from kgbuild.read.limits import MAX_TEXT_BYTES, check_size
from kgbuild.read.trees import Element, Role, blocks_in, name_of, parse_xml, text_in
from kgbuild.records import Document, Metadata

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARTS = ("document", "footnotes", "endnotes", "styles")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # Word wraps an encrypted document in its old file format
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("del", "moveFrom", "instrText", "pPr", "rPr", "Fallback", "posOffset", "align"), "skip"),
    **dict.fromkeys(("tab", "br", "cr"), "spaced"),
    **dict.fromkeys(("tbl", "txbxContent", "footnote", "endnote"), "aside"),
    "tr": "row",
}


def read(content: bytes) -> Document:
    parts = _parts(content)
    styles = _style_names(parts.get("styles"))
    role_of = partial(_role, styles)
    texts = [parts[name] for name in ("document", "footnotes", "endnotes") if name in parts]
    for hyphen in (hyphen for text in texts for hyphen in text.iter(f"{_W}noBreakHyphen")):
        hyphen.text = "-"
    title = _title(parts["document"], styles)
    blocks = [_with_typed_heading(block, title) for block in blocks_in(texts, role_of)]
    return build_document(blocks, Metadata(title=title))


def _parts(content: bytes) -> dict[str, Element]:
    if content.startswith(_OLE_SIGNATURE):
        raise UnreadableError(
            "the document needs a password, or is an old .doc; save it as an unlocked .docx"
        )
    parts = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in _PARTS:
                if (member := f"word/{name}.xml") in archive.namelist():
                    check_size(archive.getinfo(member).file_size, MAX_TEXT_BYTES, "the unpacked text")
                    parts[name] = parse_xml(archive.read(member))
    except ARCHIVE_ERRORS:
        raise UnreadableError("the Word document is cut off or damaged; get it again") from None
    if "document" not in parts:
        raise UnreadableError("the file is not a Word document, despite its name; save it as .docx or PDF")
    return parts


def _style_names(styles: Element | None) -> dict[str, str]:
    """A style's id is in the language of its author's Word, but its name is always English."""
    found = [] if styles is None else styles.findall(f"{_W}style")
    return {style.get(f"{_W}styleId", ""): _value(style, f"{_W}name").lower() for style in found}


def _value(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else str(found.get(f"{_W}val", ""))


def _style(paragraph: Element, styles: dict[str, str]) -> str:
    return styles.get(_value(paragraph, f"{_W}pPr/{_W}pStyle"), "")


def _role(styles: dict[str, str], element: Element) -> Role:
    name = name_of(element)
    if name == "p":
        style = _style(element, styles)
        return (
            "skip" if "bibliography" in style else "heading" if style.startswith("heading") else "paragraph"
        )
    if name == "r" and _value(element, f"{_W}rPr/{_W}vertAlign") == "superscript":
        return "superscript"
    return _ROLES.get(name, "inline")


def _title(document: Element, styles: dict[str, str]) -> str | None:
    """The paragraph in the Title style, or else the first if it is no section's heading and no sentence."""
    opening = document.findall(f".//{_W}p")[:20]
    titled = [paragraph for paragraph in opening if _style(paragraph, styles) == "title"]
    title = next(filter(None, (text_in(p, partial(_role, styles)) for p in titled or opening)), "")
    is_other = len(title) > 250 or title.endswith(".") or headings.is_standard(title)
    return None if is_other and not titled else title


def _with_typed_heading(block: Block, title: str | None) -> Block:
    """Many authors make a heading by typing it in bold, with no style."""
    if block.text == title:
        return block._replace(kind="aside")
    is_heading = block.kind == "paragraph" and headings.reads_as_heading(block.text)
    return block._replace(kind="heading") if is_heading else block
