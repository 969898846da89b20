"""Blocks from an XML or HTML tree. Each format says only what role its elements play."""

import re
from collections.abc import Callable, Iterable
from html.entities import html5
from typing import Literal, TypeAlias

from lxml import etree

from kgbuild.errors import UnreadableError
from kgbuild.read.blocks import Block, Kind, table_row
from kgbuild.read.characters import clean, superscript
from kgbuild.read.formulas import formula_text
from kgbuild.read.limits import MAX_NESTING, too_deep

Element: TypeAlias = etree._Element
# A "spaced" element stays in its line but apart from its neighbours. An "aside" follows its paragraph.
Role = Literal["inline", "spaced", "paragraph", "heading", "aside", "row", "superscript", "math", "skip"]
RoleOf = Callable[[Element], Role]

_TEX_BODY = re.compile(r"\\begin\{document\}\s*\$*([^$]*)")


def parse_xml(content: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
    try:
        return etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise too_deep("the XML elements") from None
        raise UnreadableError(f"the XML is cut off or damaged ({clean(error.msg)}); get it again") from None


def name_of(element: Element) -> str:
    """The tag without its namespace; "" for a comment or an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def blocks_in(elements: Iterable[Element], role_of: RoleOf) -> list[Block]:
    walker = _Walker(role_of, "paragraph", depth=0)
    for element in elements:
        walker.visit(element)
        walker.end_block()
    return walker.blocks


def text_in(element: Element | None, role_of: RoleOf) -> str:
    """An element's running text, without its footnotes."""
    if element is None:
        return ""
    blocks = _Walker(role_of, "paragraph", depth=0).blocks_inside(element)
    return " ".join(block.text for block in blocks if block.kind == "paragraph")


class _Walker:
    def __init__(self, role_of: RoleOf, kind: Kind, depth: int) -> None:
        self.blocks: list[Block] = []
        self._role_of = role_of
        self._kind = kind
        self._depth = depth
        self._parts: list[str] = []
        self._asides: list[Block] = []

    def blocks_inside(self, element: Element) -> list[Block]:
        self._visit_content(element)
        self.end_block()
        return self.blocks

    def end_block(self) -> None:
        if text := clean("".join(self._parts)):
            self.blocks.append(Block(self._kind, text))
        self.blocks += self._asides
        self._parts, self._asides = [], []

    def visit(self, element: Element) -> None:
        match self._role_of(element):
            case "inline":
                self._visit_content(element)
            case "spaced":
                self._parts.append(" ")
                self._visit_content(element)
                self._parts.append(" ")
            case "paragraph":
                self.end_block()
                self._visit_content(element)
                self.end_block()
            case "heading":
                self.end_block()
                self.blocks.append(Block("heading", self._line(element)))
            case "row":
                self.end_block()
                self.blocks.append(table_row(self._line(cell) for cell in element if name_of(cell)))
            case "aside":
                self._asides += _Walker(self._role_of, "aside", self._depth).blocks_inside(element)
            case "superscript":
                self._parts.append(superscript(self._before(), self._line(element)))
            case "math":
                self._parts.append(_math_text(element, self._before()))

    def _visit_content(self, element: Element) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep("the elements")
        self._add(element.text)
        for child in element:
            if name_of(child):
                self.visit(child)
            elif child.tag is etree.Entity:  # its DTD is never fetched, but JATS uses HTML's names
                self._add(html5.get(f"{child.name};"))
            self._add(child.tail)
        self._depth -= 1

    def _add(self, text: str | None) -> None:
        if text:
            self._parts.append(text)

    def _line(self, element: Element) -> str:
        blocks = _Walker(self._role_of, "paragraph", self._depth).blocks_inside(element)
        self._asides += [block for block in blocks if block.kind == "aside"]
        return " ".join(block.text for block in blocks if block.kind != "aside")

    def _before(self) -> str:
        return "".join(self._parts[-4:])


def _math_text(math: Element, before: str) -> str:
    if tex := math.get("alttext"):
        return formula_text(tex.replace("%\n", ""), before)
    tokens = [token.text or "" for token in math.iter("{*}mi", "{*}mn", "{*}mo", "{*}mtext")]
    if tokens:
        return "".join(tokens)
    tex = "".join(math.itertext())
    body = _TEX_BODY.search(tex)
    return formula_text(body[1] if body else tex, before)
