"""Markdown, as people write it and as Marker, Nougat, MinerU and Docling make it from PDFs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from kgbuild.read import headings
from kgbuild.read.blocks import Block, aside, heading, html_blocks, mend_paragraphs, paragraph, table_row
from kgbuild.read.characters import clean, decode, superscript
from kgbuild.read.document import build_document
from kgbuild.read.formulas import formula_text
from kgbuild.read.identifiers import find_year, from_arxiv, from_doi
from kgbuild.read.imprint import is_imprint, read_front_lines
from kgbuild.read.latex_text import latex_blocks
from kgbuild.read.limits import MAX_NESTING, too_deep
from kgbuild.read.wrapping import LineJoiner
from kgbuild.records import Document, Metadata, first_known

# Converters indent ordinary text, and a footnote's definition would pass for a link's.
_PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable(["code", "reference"])
_FRONT_MATTER = re.compile(r"\s*---\n(.{0,20000}?)\n(?:---|\.\.\.)\n", re.DOTALL)
_FORMULA = re.compile(
    r"\\\(((?:[^\\\n]|\\[^()\n]){1,500})\\\)"
    r"|(?<![\\$])\$(?!\$)([^$\n]{0,500}[^$\s\\]| [^$\n]{0,500}[\\^_][^$\n]{0,100} )\$(?![\d$])"
)
_DISPLAYED_FORMULA = re.compile(r"\$\$.*|\\\[[^\]]*\\[a-z].*", re.DOTALL)
_SUPERSCRIPT = re.compile(r"<sup>([^<]{0,40})</sup>|\[\^\w{1,20}\](?!:)")
_FOOTNOTE = re.compile(r"(?:^| )(?:Footnote \S{1,3}: |\[\^\w{1,20}\]: )")
_NOUGAT_FOOTNOTE = re.compile(r"Footnote (\d{1,2}): ")
_GLUED_NUMBER = re.compile(r"(?:(?<=[a-z]{4})|(?<=[A-Za-z)][.,;])|(?<=\d{4}\.))\d{1,2}(?=\s)")
_FOOTNOTE_REACH = 2000
_RUN_IN_HEADING = re.compile(r"(?<=\n\n)(\*\*[^*\n]{1,80}[^*\n:, ]\*\*) ?(?=[A-Z][a-z]* )")
_MISSING_PAGE = re.compile(r"\[MISSING_PAGE_\w+(?::\d+)?\]")
_BARE_PERCENT = re.compile(r"(?<!\\)%")
_MARKUP = re.compile(r"[*_\[<`\\]")


def read(content: bytes) -> Document:
    return read_markdown(decode(content))


def read_markdown(text: str) -> Document:
    declared, text = _split_front_matter("".join(line.rstrip() + "\n" for line in text.splitlines()))
    text = _SUPERSCRIPT.sub(lambda raised: superscript(_before(raised), raised[1] or ""), text)
    text = _FORMULA.sub(_formula, _without_glued_marks(_MISSING_PAGE.sub("", text)))
    text = _RUN_IN_HEADING.sub(r"\1\n\n", text)
    tokens = _PARSER.parse(text)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        raise too_deep("the lists and quotations")
    blocks = [block for block in _blocks(tokens, LineJoiner(text.split("\n"))) if block.text]
    found = read_front_lines([block.text for block in blocks])
    if declared.title:
        blocks.insert(0, aside(declared.title))
    elif (index := _title_index(blocks)) is not None:
        found = replace(found, title=blocks[index].text)
        blocks[index] = aside(blocks[index].text)
    return build_document(mend_paragraphs(blocks), first_known(declared, found))


def _split_front_matter(text: str) -> tuple[Metadata, str]:
    match = _FRONT_MATTER.match(text)
    try:
        loaded = yaml.load(match[1], yaml.BaseLoader) if match else None
    except (yaml.YAMLError, RecursionError):
        loaded = None  # text between two rules
    if not match or not isinstance(loaded, dict):
        return Metadata(), text
    fields = {str(key).lower(): value for key, value in loaded.items()}
    plain = {key: clean(value) for key, value in fields.items() if isinstance(value, str)}
    authors = fields.get("authors") or fields.get("author") or []
    names = [
        author.get("name") if isinstance(author, dict) else author
        for author in (authors if isinstance(authors, list) else [authors])
    ]
    metadata = Metadata(
        title=plain.get("title"),
        year=find_year(plain.get("year") or plain.get("date", "")),
        venue=plain.get("venue") or plain.get("journal"),
        authors=tuple(clean(name) for name in names if isinstance(name, str)),
        abstract=plain.get("abstract"),
    )
    ids = from_doi(plain.get("doi", "")), from_arxiv(plain.get("arxiv_id") or plain.get("arxiv", ""))
    return first_known(metadata, *ids), f"{plain.get('abstract', '')}\n\n{text[match.end() :]}"


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 4) : match.start()]


def _formula(match: re.Match[str]) -> str:
    formula = (match[1] or match[2]).strip("`")  # GitHub and pandoc write $`x`$
    return _MARKUP.sub(r"\\\g<0>", formula_text(formula, _before(match)))


def _blocks(tokens: Sequence[Token], joiner: LineJoiner) -> Iterator[Block]:
    cells: list[str] = []
    for index, token in enumerate(tokens):
        if token.type == "inline" and token.content.startswith(r"\begin{tab"):
            yield from _latex_table(token.content)
        elif token.type == "inline":
            parent = tokens[index - 1].type
            lines = [line for line in map(clean, _inline_text(token.children or []).split("\n")) if line]
            text = joiner.block("paragraph", ((line, None) for line in lines)).text
            if parent in ("th_open", "td_open"):
                cells.append(text)
            elif parent == "heading_open" or headings.reads_as_heading(text):
                yield heading(text)
            elif not _DISPLAYED_FORMULA.fullmatch(token.content):
                body, *footnotes = _FOOTNOTE.split(text)
                yield from (paragraph(body), *map(aside, footnotes))
        elif token.type == "tr_close":
            yield table_row(cells)
            cells = []
        elif token.type == "fence":
            yield from map(aside, token.content.split("\n"))
        elif token.type == "html_block":
            yield from html_blocks(token.content)


def _latex_table(source: str) -> list[Block]:
    """Nougat writes its tables in LaTeX."""
    source = _BARE_PERCENT.sub(r"\\%", source)
    return [aside(block.text) for block in latex_blocks(source)]


def _inline_text(tokens: Sequence[Token]) -> str:
    parts = [""]
    kept_stars = []
    for token in tokens:
        if token.type in ("text", "code_inline"):
            parts.append(token.content)
        elif token.type in ("softbreak", "hardbreak") or token.content.startswith("<br"):
            parts.append("\n")
        elif token.type == "em_open":  # in "8*A100 or 4*V100" the stars multiply
            kept_stars.append(token.markup if parts[-1][-1:].isalnum() else "")
            parts.append(kept_stars[-1])
        elif token.type == "em_close":
            parts.append(kept_stars.pop())
    return "".join(parts)


def _without_glued_marks(text: str) -> str:
    """Nougat writes "Footnote 5: …" after a paragraph, and leaves the 5 glued to its word."""
    marks = set()
    for note in _NOUGAT_FOOTNOTE.finditer(text):
        nearby = _GLUED_NUMBER.finditer(text, max(0, note.start() - _FOOTNOTE_REACH), note.start())
        marks.update([number.span() for number in nearby if number[0] == note[1]][-1:])
    cuts = [0, *(edge for mark in sorted(marks) for edge in mark), len(text)]
    return "".join(text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))


def _title_index(blocks: Sequence[Block]) -> int | None:
    """The first heading, unless it opens a section."""
    for index, block in enumerate(blocks[:10]):
        if block.kind == "heading" and not is_imprint(block.text):
            is_numbered = block.text[0].isdigit() and headings.is_numbered(block.text)
            return None if is_numbered or headings.is_standard(block.text) else index
    return None
