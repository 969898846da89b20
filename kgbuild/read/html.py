"""HTML: arXiv's and ar5iv's, which LaTeXML writes, and other pages with headings and paragraphs."""

import re

from lxml import etree

from kgbuild.errors import UnreadableError
from kgbuild.read.authors import plain_names
from kgbuild.read.blocks import Block, aside
from kgbuild.read.characters import clean, decode
from kgbuild.read.document import build_document, only_front_matter
from kgbuild.read.identifiers import find_year, from_arxiv, from_doi
from kgbuild.read.imprint import read_arxiv_stamp
from kgbuild.read.trees import Element, Role, blocks_in, text_in
from kgbuild.records import Document, Metadata, first_known

_ROLES_BY_TAG: dict[str, Role] = {
    **dict.fromkeys(("p", "div", "section", "li", "dt", "dd", "blockquote", "pre", "caption"), "paragraph"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("figure", "table", "aside"), "aside"),
    **dict.fromkeys(("script", "style", "nav", "button", "select", "footer", "noscript", "head"), "skip"),
    "figcaption": "paragraph",
    "br": "spaced",
    "math": "math",
    "sup": "superscript",
    "tr": "row",
}
_ROLES_BY_CLASS: dict[str, Role] = {
    **dict.fromkeys(("ltx_bibliography", "ltx_note_mark", "ltx_tag_note", "ltx_note_type"), "skip"),
    **dict.fromkeys(("ltx_equation", "ltx_equationgroup", "ltx_ERROR", "ltx_tag_item", "ltx_TOC"), "skip"),
    **dict.fromkeys(("ltx_title_paragraph", "ltx_title_theorem", "ltx_title_proof", "ltx_p"), "paragraph"),
    "ltx_title_document": "aside",
    "ltx_authors": "aside",
    "ltx_note": "aside",
    "ltx_tr": "row",
}
_OWN_ADDRESSES = "//base/@href | //meta[@property='og:url']/@content | //link[@rel='canonical']/@href"
_ARXIV_ADDRESS = re.compile(r"(?:https?://[\w.]*(?:arxiv|ar5iv)\.org)?/(?:html|abs)/")
_BARRIER = re.compile(
    r"sign[ -]?in|log[ -]?in|denied|forbidden|not found|just a moment|no html", re.IGNORECASE
)
_LONGEST_BARRIER_PAGE = 3000


def read(content: bytes) -> Document:
    page = etree.fromstring(
        decode(content).encode(), etree.HTMLParser(encoding="utf-8", remove_comments=True)
    )
    if page is None:
        raise UnreadableError("the web page is empty; save it again")
    if page.xpath("//div[@id='abs']"):
        raise only_front_matter()
    paper = max(page.xpath("//article") or page.xpath("//main") or [page], key=_length)
    blocks = blocks_in([paper], _role)
    _refuse_barrier(page, blocks)
    metadata = _metadata(page, paper)
    if blocks and blocks[0].text == metadata.title:
        blocks[0] = aside(blocks[0].text)
    return build_document(blocks, metadata)


def _length(element: Element) -> int:
    return sum(map(len, element.itertext()))


def _role(element: Element) -> Role:
    for name in element.get("class", "").split():
        if name in _ROLES_BY_CLASS:
            return _ROLES_BY_CLASS[name]
    return _ROLES_BY_TAG.get(str(element.tag), "inline")


def _refuse_barrier(page: Element, blocks: list[Block]) -> None:
    is_barrier = _BARRIER.search(page.findtext(".//title") or "") or page.xpath("//input[@type='password']")
    if is_barrier and sum(len(block.text) for block in blocks) < _LONGEST_BARRIER_PAGE:
        raise UnreadableError("the file is a sign-in or error page, not a paper; download the paper again")


def _metadata(page: Element, paper: Element) -> Metadata:
    def declared(name: str) -> list[str]:
        return [clean(value) for value in page.xpath("//meta[@name=$name]/@content", name=f"citation_{name}")]

    def first(*names: str) -> str:
        return next((value for name in names for value in declared(name)), "")

    def with_class(name: str) -> list[Element]:
        return list(paper.xpath(".//*[contains(@class, $name)]", name=name))

    titles = with_class("ltx_title_document") or paper.findall(".//h1") or page.findall(".//title")
    stated = Metadata(
        title=first("title") or (text_in(titles[0], _role) if titles else None),
        year=find_year(first("publication_date", "date")),
        venue=first("journal_title", "conference_title"),
        authors=tuple(declared("author"))
        or plain_names(text_in(n, _role) for n in with_class("ltx_personname")),
    )
    address = next(filter(_ARXIV_ADDRESS.match, page.xpath(_OWN_ADDRESSES)), "")
    stamp = read_arxiv_stamp(clean(page.xpath("string(//*[@id='watermark-tr'])"))) or Metadata()
    return first_known(stated, from_doi(first("doi")), stamp, from_arxiv(first("arxiv_id") or address))
