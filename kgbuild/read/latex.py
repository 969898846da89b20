"""LaTeX, as one source that `latex_project` has gathered."""

import re

from kgbuild.errors import UnreadableError
from kgbuild.read.authors import plain_names
from kgbuild.read.blocks import aside
from kgbuild.read.characters import decode
from kgbuild.read.document import build_document
from kgbuild.read.identifiers import find_year, from_doi
from kgbuild.read.latex_macros import Groups, expand_macros
from kgbuild.read.latex_text import latex_blocks, latex_line
from kgbuild.records import Document, Metadata, first_known

_AND = re.compile(r"\\(?:and|And|AND)\b")
_LISTING = re.compile(r"\\(begin|end)\{(?:lstlisting|minted|Verbatim)\}")


def read(content: bytes) -> Document:
    return read_latex(decode(content))


def read_latex(source: str) -> Document:
    source = expand_macros(_LISTING.sub(r"\\\1{verbatim}", source))
    preamble, begin, body = source.partition(r"\begin{document}")
    if not begin:
        raise UnreadableError(r"the file has no \begin{document}; give the paper's main file or its folder")
    metadata = _metadata(source)
    blocks = latex_blocks(_early_abstract(preamble) + body.partition(r"\end{document}")[0])
    if not any(block.text for block in blocks):
        raise UnreadableError(
            "the document's text is missing; put the files that it includes beside it", "no_text"
        )
    return build_document([aside(metadata.title or ""), *blocks], metadata)


def _arguments(source: str, names: str) -> list[str]:
    groups = Groups(source)
    uses = re.finditer(rf"\\(?:{names})\*?\s*(?:\[[^\[\]]{{0,300}}\]\s*)?(?=\{{)", source)
    return [groups.argument(use.end())[0] for use in uses]


def _early_abstract(preamble: str) -> str:
    """Some publishers' classes take the abstract as a macro, before the document begins."""
    abstracts = _arguments(preamble, "abstract|Abstract")
    return rf"\begin{{abstract}}{abstracts[0]}\end{{abstract}}" if abstracts else ""


def _metadata(source: str) -> Metadata:
    def first(names: str) -> str:
        return next(map(latex_line, _arguments(source, names)), "")

    front = source.partition(r"\begin{thebibliography}")[0]
    authors = (part for author in _arguments(front, "author|icmlauthor") for part in _AND.split(author))
    stated = Metadata(
        title=first("title|icmltitle|Title|TITLE"),
        year=find_year(first("acmYear|date|jmlryear")),
        venue=first("journal|acmBooktitle"),
        authors=plain_names(latex_line(author.partition("\\\\")[0]) for author in authors),
    )
    return first_known(stated, from_doi(first("acmDOI")))
