"""TEI, as GROBID writes it."""

from dataclasses import replace

from kgbuild.read.blocks import aside, heading, mend_paragraphs
from kgbuild.read.document import build_document, only_front_matter
from kgbuild.read.identifiers import find_year, from_arxiv, from_doi
from kgbuild.read.trees import Element, Role, blocks_in, name_of, text_in
from kgbuild.records import Document, Metadata, first_known

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("div", "p", "item", "figDesc", "table"), "paragraph"),
    **dict.fromkeys(("figure", "note"), "aside"),
    **dict.fromkeys(("s", "lb", "forename", "surname"), "spaced"),
    **dict.fromkeys(("listBibl", "listOrg", "label", "roleName"), "skip"),
    "formula": "paragraph",
    "head": "heading",
    "row": "row",
}


def read_tree(root: Element) -> Document:
    for head in root.iterfind(".//{*}div/{*}head[@n]"):
        head.text = f"{head.get('n')} {head.text or ''}"
    body = blocks_in(root.iterfind("{*}text"), _role)
    if not body:
        raise only_front_matter()
    metadata = _metadata(root)
    abstract = blocks_in(root.iterfind(".//{*}profileDesc/{*}abstract"), _role)
    front = [aside(metadata.title or ""), *([heading("Abstract"), *abstract] if abstract else [])]
    abstract_text = " ".join(block.text for block in abstract)
    return build_document([*front, *mend_paragraphs(body)], replace(metadata, abstract=abstract_text))


def _role(element: Element) -> Role:
    name, parent = name_of(element), element.getparent()
    if name == "head" and parent is not None and name_of(parent) == "figure":
        return "paragraph"
    if (name == "ref" and element.get("type") == "foot") or element.get("type") == "references":
        return "skip"
    if name == "hi" and element.get("rend", "").startswith("sup"):
        return "superscript"
    return _ROLES.get(name, "inline")


def _metadata(root: Element) -> Metadata:
    def find(path: str) -> str:
        return text_in(root.find(f"{{*}}teiHeader//{path}"), _role)

    date = root.find("{*}teiHeader/{*}fileDesc//{*}date[@when]")
    names = root.iterfind("{*}teiHeader//{*}sourceDesc//{*}author/{*}persName")
    stated = Metadata(
        title=find("{*}titleStmt/{*}title"),
        year=None if date is None else find_year(date.get("when", "")),
        venue=find("{*}monogr/{*}title"),
        authors=tuple(text_in(name, _role) for name in names),
    )
    return first_known(
        stated, from_doi(find("{*}idno[@type='DOI']")), from_arxiv(find("{*}idno[@type='arXiv']"))
    )
