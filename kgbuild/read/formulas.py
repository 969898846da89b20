r"""TeX's inline mathematics as plain text. Papers write `$8\times$` and `$40\,\mathrm{GB}$` in it."""

import re

from pylatexenc.latex2text import get_default_latex_context_db

from kgbuild.read.characters import superscript

SYMBOLS = {
    macro.macroname: macro.simplify_repl
    for macro in get_default_latex_context_db().iter_macro_specs()
    if isinstance(macro.simplify_repl, str)
    and "%s" not in macro.simplify_repl
    and "%(" not in macro.simplify_repl
} | {
    "sim": "~",
    "!": "",
    "%": "%",
    "\\": " ",
    "ast": "*",
    "star": "*",
    "log": "log ",
    "max": "max ",
    "min": "min ",
}
_MACRO = re.compile(r"\\(?:([A-Za-z]+) ?|(.))")
_LONE_SUPERSCRIPT = re.compile(r"(?:\{ ?\})? ?\^ ?(?:\{(.*)\}|(\\?\w+|.))")
_FRACTION = re.compile(r"\\[dt]?frac ?\{([^{}]{1,80})\} ?\{([^{}]{1,80})\}")
_SPELLED_OUT = re.compile(r"(?<![\w\\])[\w.](?: [\w.](?!\w))+")  # MinerU writes 100 as "1 0 0"
_PADDING = re.compile(r"(?<=[{^_]) | (?=[{}^_])")


def formula_text(tex: str, before: str) -> str:
    """`before` is the text that leads up to it, which tells a footnote mark from a power."""
    tex = " ".join(tex.split())
    if raised := _LONE_SUPERSCRIPT.fullmatch(tex):
        return superscript(before, _plain(raised[1] or raised[2] or ""))
    return _plain(tex)


def _plain(tex: str) -> str:
    tex = _SPELLED_OUT.sub(lambda word: word[0].replace(" ", ""), tex)
    tex = _FRACTION.sub(r"\1/\2", _PADDING.sub("", tex)).replace("~", " ")
    tex = _MACRO.sub(lambda macro: SYMBOLS.get(macro[1] or macro[2], macro[2] or ""), tex)
    return tex.replace("{", "").replace("}", "").replace("$", "")
