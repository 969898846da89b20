"""JATS, as PubMed Central and publishers write it."""

from dataclasses import replace

from kgbuild.read.blocks import Block, aside, heading
from kgbuild.read.document import build_document, only_front_matter
from kgbuild.read.identifiers import find_year, from_arxiv, from_doi
from kgbuild.read.trees import Element, Role, blocks_in, name_of, text_in
from kgbuild.records import Document, Metadata, first_known

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("p", "sec", "list-item", "def-item", "caption", "preformat", "code"), "paragraph"),
    **dict.fromkeys(("fig", "table-wrap", "fn", "boxed-text", "supplementary-material"), "aside"),
    **dict.fromkeys(("break", "term", "institution", "award-id", "funding-source"), "spaced"),
    **dict.fromkeys(("ref-list", "label", "object-id", "disp-formula", "institution-id", "alt-text"), "skip"),
    **dict.fromkeys(("inline-formula", "math"), "math"),
    "sup": "superscript",
    "tr": "row",
}


def read_tree(article: Element) -> Document:
    if article.find("{*}body") is None:
        raise only_front_matter()
    metadata = _metadata(article)
    abstracts = article.findall("{*}front//{*}abstract")
    abstract = next((element for element in abstracts if not element.get("abstract-type")), None)
    # A <sub-article> is a reviewer's report or a reply, not the paper.
    parts = [part for part in article if name_of(part) in ("body", "back", "floats-group")]
    blocks: list[Block] = [aside(metadata.title or ""), *([heading("Abstract")] if abstracts else [])]
    blocks += blocks_in([*abstracts, *parts, *article.iterfind("{*}front//{*}funding-statement")], _role)
    return build_document(blocks, replace(metadata, abstract=text_in(abstract, _role)))


def _role(element: Element) -> Role:
    name, parent = name_of(element), element.getparent()
    if name == "title":
        opens_section = parent is not None and name_of(parent) in ("sec", "ack", "app", "notes")
        return "heading" if opens_section else "skip" if element.text == "Abstract" else "paragraph"
    if name == "xref" and element.get("ref-type") in ("fn", "table-fn"):
        return "skip"
    return _ROLES.get(name, "inline")


def _metadata(article: Element) -> Metadata:
    def find(path: str) -> str:
        return text_in(article.find(f"{{*}}front//{path}"), _role)

    years = [find_year(year.text or "") for year in article.iterfind("{*}front//{*}pub-date/{*}year")]
    stated = Metadata(
        title=find("{*}title-group/{*}article-title"),
        year=min(filter(None, years), default=None),
        venue=find("{*}journal-title"),
        authors=tuple(filter(None, map(_author, article.iterfind("{*}front/{*}article-meta//{*}contrib")))),
    )
    doi, arxiv = (find(f"{{*}}article-id[@pub-id-type='{kind}']") for kind in ("doi", "arxiv"))
    return first_known(stated, from_doi(doi), from_arxiv(arxiv))


def _author(contributor: Element) -> str:
    kinds = [
        element.get("contrib-type") or element.get("content-type")
        for element in (contributor, *contributor.iterancestors())
    ]
    if next(filter(None, kinds), "author") != "author":  # an editor or a reviewer
        return ""
    names = (text_in(contributor.find(f".//{{*}}{part}"), _role) for part in ("given-names", "surname"))
    return " ".join(filter(None, names))
