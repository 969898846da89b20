"""What every format is reduced to: a list of headings and paragraphs."""

import html
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from kgbuild.read.characters import clean
from kgbuild.read.sentences import ends_sentence

# An aside stands outside the running text: a caption, a footnote, a table's row, a figure's label.
Kind = Literal["heading", "paragraph", "aside"]

CAPTION = re.compile(
    r"(?:Supplementary |Extended Data )?(?:Figure|FIGURE|Fig\.?|FIG\.|Table|TABLE|Algorithm|Listing) ?"
    r"(?:[A-Z]?\.?\d{1,3}(?:\.\d{1,2})?|[IVX]{1,5})(?: ?[:|]|\.? [A-Z]|\. \(|$)"
)
_TAG = re.compile(r"<!--[^<>]*-->|</?[A-Za-z][^<>]*>")
_FURTHEST_CONTINUATION = 60


class Block(NamedTuple):
    """`text` is clean. `pages` holds (offset in `text`, page) for each page that the block is on."""

    kind: Kind
    text: str
    pages: tuple[tuple[int, int], ...] = ()


def heading(text: str) -> Block:
    return Block("heading", clean(text))


def paragraph(text: str) -> Block:
    return Block("paragraph", clean(text))


def aside(text: str) -> Block:
    return Block("aside", clean(text))


def table_row(cells: Iterable[str]) -> Block:
    return aside(" | ".join(filter(None, map(clean, cells))))


def html_blocks(markup: str) -> list[Block]:
    """A fragment of HTML inside another format. Converters write their tables so."""
    if "<tr" not in markup:
        return [paragraph(html.unescape(_TAG.sub(" ", markup)))]
    rows = (re.split("</t[dh]>", row) for row in markup.split("</tr>"))
    return [table_row(html.unescape(_TAG.sub(" ", cell)) for cell in cells) for cells in rows]


def mend_paragraphs(blocks: Iterable[Block]) -> list[Block]:
    """Join the halves of a sentence that a converter left on either side of a page break or a float."""
    groups: list[list[Block]] = []
    unfinished: int | None = None
    for block in blocks:
        if not block.text:
            continue
        if block.kind == "paragraph" and CAPTION.match(block.text):
            block = block._replace(kind="aside")
        is_near = unfinished is not None and len(groups) - unfinished < _FURTHEST_CONTINUATION
        if unfinished is not None and is_near and _continues(groups[unfinished][-1], block):
            groups[unfinished].append(block)
        else:
            groups.append([block])
            if block.kind != "aside":
                unfinished = len(groups) - 1
        if block.kind == "heading" or (block.kind == "paragraph" and ends_sentence(block.text)):
            unfinished = None
    return [_joined(group) for group in groups]


def _continues(first: Block, second: Block) -> bool:
    if second.kind != "paragraph" or first.text.count(" ") < 4 or " " not in second.text:
        return False
    return second.text[0].islower() or first.text.endswith(
        (" the", " a", " an", " of", " on", " with", " and")
    )


def _joined(group: list[Block]) -> Block:
    parts: list[str] = []
    pages: list[tuple[int, int]] = []
    length = 0
    for block in group:
        pages += [(length + offset, page) for offset, page in block.pages]
        is_broken = block is not group[-1] and block.text.endswith("-") and block.text[-2].islower()
        parts.append(block.text[:-1] if is_broken else block.text + " ")
        length += len(parts[-1])
    return Block(group[0].kind, "".join(parts).rstrip(), tuple(pages))
