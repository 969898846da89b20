"""Blocks from LaTeX whose own macros are already expanded, on pylatexenc's parser."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import TypeAlias

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from kgbuild.errors import UnreadableError
from kgbuild.read.blocks import Block, Kind, aside, heading, table_row
from kgbuild.read.characters import clean, superscript
from kgbuild.read.formulas import SYMBOLS, formula_text
from kgbuild.read.limits import too_deep

Node: TypeAlias = latexwalker.LatexNode


def _each(names: str, arguments: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), arguments)


# The arguments of each macro: "*" a star, "[" an option, "{" a group. A macro that is not here takes
# none, and so the groups after it are read as text.
_SECTIONS = _each("part chapter section subsection subsubsection bmhead", "*[{")
_RUN_IN = _each("paragraph subparagraph", "*[{")
_ASIDES = _each("footnote footnotetext thanks Thanks caption tablefootnote", "*[{") | {"captionof": "{[{"}
_CITATIONS = _each("cite citep citet citealp citealt citeauthor citeyear parencite textcite autocite", "*[[{")
_CITATIONS |= _each("newcite shortcite citeyearpar Citet Citep", "*[[{")
_CROSS_REFERENCES = _each("ref eqref autoref cref Cref pageref nameref", "*{")
_LAST_ARGUMENT = (
    _each("textcolor colorbox href foreignlanguage scalebox rotatebox raisebox adjustbox", "[{{")
    | _each("multicolumn resizebox", "*{{{")
    | _each("makecell shortstack thead makebox hyperref subfloat text emph", "[[{")
    | {"multirow": "[{{[{", "parbox": "[{{"}
)
_UNPRINTED = (
    _each("label vspace hspace includegraphics bibliography bibliographystyle color cline cmidrule", "*[{")
    | _each(
        "usepackage documentclass pagestyle thispagestyle nocite todo marginpar index inst rowcolor", "[{"
    )
    | _each("title icmltitle icmltitlerunning author address affil affiliation institute email date", "*[{")
    | _each("cellcolor captionsetup hypersetup phantom fnref corref thanksref tnoteref orcid orcidlink", "[{")
    | _each("IEEEauthorrefmark IEEEauthorblockA graphicspath linespread lstset ding", "{")
    | _each("setlength addtolength setcounter addtocounter rule fontsize markboth numberwithin", "[{{")
    | _each("addcontentsline definecolor", "{{{")
    | _each("footnotemark toprule midrule bottomrule addlinespace printbibliography", "[")
)
_OTHERS = {"item": "[", "textsuperscript": "{", "texorpdfstring": "{{", "url": "{", "SI": "[{{", "qty": "[{{"}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328"
_ACCENTS = dict(zip("`'^~=u.\"rHvdck", _COMBINING, strict=True))
_UNITS = {"giga": "G", "mega": "M", "tera": "T", "gibi": "Gi", "byte": "B", "hour": "h", "hertz": "Hz"}
_WORDS = SYMBOLS | _UNITS | {"xspace": "", "newline": " ", "LaTeX": "LaTeX", "TeX": "TeX", "-": ""}

_TABLES = _each("tabular longtable tabu", "[{") | _each("tabularx tabular* tabulary", "{[{")
_FLOATS = _each("figure figure* table table* algorithm sidewaystable", "[") | _each(
    "wrapfigure wraptable", "[{{"
)
_BOXES = _each("minipage subfigure subtable adjustbox multicols spacing", "[{") | _each(
    "itemize enumerate abstract", "["
)
_UNREAD = re.compile(
    r"(?:equation|align|alignat|eqnarray|gather|multline|displaymath|thebibliography|tikzpicture|filecontents)\*?"
    r"|CCSXML"
)
_CONTEXT = latexwalker.get_default_latex_context_db()
_MACROS = (
    _SECTIONS | _RUN_IN | _ASIDES | _CITATIONS | _CROSS_REFERENCES | _LAST_ARGUMENT | _UNPRINTED | _OTHERS
)
_CONTEXT.add_context_category(
    "kgbuild",
    macros=[MacroSpec(name, arguments) for name, arguments in _MACROS.items()],
    environments=[
        EnvironmentSpec(name, arguments) for name, arguments in (_TABLES | _FLOATS | _BOXES).items()
    ],
    prepend=True,
)
_CONVERTER = LatexNodes2Text()
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")
_LOOSE_PUNCTUATION = re.compile(r" (?=[.,;:)](?: |$))")
_SPACING = re.compile(r"\\[vh]skip\s*-?[\d.]+\s*[a-z]{2}|\\cmidrule\([lr]{1,2}\)\{[\d-]+\}")


def latex_blocks(source: str) -> list[Block]:
    source = _SPACING.sub("", source)
    try:
        nodes, _, _ = latexwalker.LatexWalker(source, _CONTEXT, tolerant_parsing=True).get_latex_nodes()
        return _Writer("paragraph").blocks_of(nodes)
    except RecursionError:
        raise too_deep("the LaTeX groups") from None
    except IndexError:  # the parser's answer to a source that ends inside \verb
        raise UnreadableError("the LaTeX source is cut off; get it again") from None


def latex_line(source: str) -> str:
    """The running text of a title or a name, without its footnotes."""
    return " ".join(block.text for block in latex_blocks(source) if block.kind == "paragraph")


class _Numbering:
    """Section numbers as LaTeX prints them. They tell which section a subsection belongs to."""

    def __init__(self, *, in_appendix: bool) -> None:
        self._in_appendix = in_appendix
        self._counts: list[int] = []

    def next(self, macro: str) -> str:
        if not macro.endswith("section"):
            return ""
        depth = macro.count("sub")
        counts = [*self._counts, 0, 0, 0]
        self._counts = [*counts[:depth], counts[depth] + 1]
        first = ascii_uppercase[(self._counts[0] - 1) % 26] if self._in_appendix else self._counts[0]
        return ".".join(map(str, [first, *self._counts[1:]]))


class _Writer:
    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._numbering = _Numbering(in_appendix=False)
        self._blocks: list[Block] = []
        self._parts: list[str] = []
        self._asides: list[Block] = []

    def blocks_of(self, nodes: Iterable[Node]) -> list[Block]:
        self._write(nodes)
        self._end_block()
        return self._blocks

    def _end_block(self) -> None:
        if text := _LOOSE_PUNCTUATION.sub("", clean("".join(self._parts))):
            self._blocks.append(Block(self._kind, text))
        self._blocks += self._asides
        self._parts, self._asides = [], []

    def _write(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if isinstance(node, latexwalker.LatexCharsNode):
                self._write_words(node.chars)
            elif isinstance(node, latexwalker.LatexGroupNode):
                self._write(node.nodelist)
            elif isinstance(node, latexwalker.LatexMacroNode):
                self._write_macro(node)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self._write_environment(node)
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                self._parts.append(_CONVERTER.nodelist_to_text([node]))
            elif isinstance(node, latexwalker.LatexMathNode) and node.displaytype == "inline":
                tex = node.latex_verbatim().removeprefix(node.delimiters[0]).removesuffix(node.delimiters[1])
                self._parts.append(formula_text(tex, self._before()))

    def _write_words(self, words: str) -> None:
        for index, part in enumerate(_PARAGRAPH_BREAK.split(words)):
            if index:
                self._end_block()
            self._parts.append(part)

    def _write_macro(self, node: latexwalker.LatexMacroNode) -> None:
        name = node.macroname
        arguments = [argument for argument in getattr(node.nodeargd, "argnlist", None) or () if argument]
        if name in _SECTIONS:
            self._end_block()
            number = "" if node.latex_verbatim().startswith(f"\\{name}*") else self._numbering.next(name)
            self._blocks.append(heading(f"{number} {self._line(arguments[-1:])}"))
        elif name in _RUN_IN:
            self._end_block()
            self._blocks.append(aside(self._line(arguments[-1:])))
        elif name == "appendix":
            self._numbering = _Numbering(in_appendix=True)
        elif name in _ASIDES:
            self._asides += _Writer("aside").blocks_of(arguments[-1:])
        elif name in ("item", "par"):
            self._end_block()
            self._write(arguments)
            self._parts.append(" ")
        elif name not in _UNPRINTED:
            self._parts.append(self._macro_text(node, arguments))

    def _macro_text(self, node: latexwalker.LatexMacroNode, arguments: Sequence[Node]) -> str:
        name = node.macroname
        if name in _CITATIONS:
            return "[citation]"
        if name in _CROSS_REFERENCES:
            return "[ref]"
        if name in _ACCENTS:
            letter = self._line(arguments).replace("ı", "i")
            return letter + _ACCENTS[name] if letter else name
        if name in ("url", "verb", "ensuremath") and arguments:
            inner = arguments[0].latex_verbatim().removeprefix("{").removesuffix("}")
            return formula_text(inner, self._before()) if name == "ensuremath" else str(inner)
        if name == "textsuperscript":
            return superscript(self._before(), self._line(arguments))
        if name in ("SI", "qty"):
            return " ".join(self._line([argument]) for argument in arguments[-2:])
        if name in _WORDS:
            # TeX swallows the space after a macro's name, but authors mean it.
            return _WORDS[name] + ("" if name in _UNITS or _WORDS[name].isalpha() else node.macro_post_space)
        self._write(arguments[:1] if name == "texorpdfstring" else arguments[-1:])
        return "" if arguments else str(node.macro_post_space)

    def _write_environment(self, node: latexwalker.LatexEnvironmentNode) -> None:
        name = node.environmentname
        if _UNREAD.fullmatch(name):
            self._parts.append(" ")
        elif name in _FLOATS:
            self._asides += _Writer("aside").blocks_of(node.nodelist)
        elif name in _TABLES:
            rows = [table_row(map(self._line, cells)) for cells in _rows(node.nodelist)]
            self._end_block()
            self._blocks += rows
        else:
            self._end_block()
            if name == "abstract" or name.lower().startswith("ack"):
                self._blocks.append(
                    Block("heading", "Abstract" if name == "abstract" else "Acknowledgements")
                )
            self._write(node.nodelist)
            self._end_block()

    def _line(self, nodes: Iterable[Node]) -> str:
        blocks = _Writer("paragraph").blocks_of(nodes)
        self._asides += [block for block in blocks if block.kind == "aside"]
        return " ".join(block.text for block in blocks if block.kind != "aside")

    def _before(self) -> str:
        return "".join(self._parts[-4:])


def _rows(nodes: Iterable[Node]) -> list[list[list[Node]]]:
    """A table's nodes, by row and cell."""
    rows: list[list[list[Node]]] = [[[]]]
    for node in nodes:
        if isinstance(node, latexwalker.LatexMacroNode) and node.macroname in ("\\", "tabularnewline"):
            rows.append([[]])
        elif isinstance(node, latexwalker.LatexSpecialsNode) and node.specials_chars == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(node)
    return rows
