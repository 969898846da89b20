"""A name in its sentence, and the pieces from which the patterns that read it are made."""

from typing import NamedTuple, Self

from kgbuild.records import Document, Span

REACH = 140  # characters each side; it also bounds every pattern's work

# A citation, a footnote's number or a possessive between a name and the word that describes it.
ASIDE = r"""(?:['’]s?|[®™)”"`]| ?\d{1,2}(?![\d.]\d)| ?\([^()]{1,80}\)| ?\[[^\[\]]{1,40}\]){0,3}"""
# Nouns that are said only of programs, and those that are said of methods too.
PROGRAM = (
    r"(?:library|tool-?(?:kit|box)|package|software|code[ -]?base|programming language|simulator"
    r"|(?:physics|game|search|inference|serving) engine)"
)
MAYBE_PROGRAM = (
    r"(?:framework|tools?|implementation|program|module|libraries|packages|toolkits|solver|engine"
    r"|suite|back-?end|compiler|parser|tagger|aligner|segmenter|scripts?)"
)
# A word between a name and its noun, with its space: the "open-source " of "the X open-source library".
QUALIFIER = r"(?!(?:and|or|in|with|from|of|to|for|as|is|are|the|an?|by|on|using|via|that|which)\b)[\w+-]+ "


class Surroundings(NamedTuple):
    before: str
    name: str
    after: str

    @classmethod
    def of(cls, document: Document, span: Span) -> Self:
        start, end = span
        left, right = document.sentences[document.sentence_index(start)]
        before = document.text[max(left, start - REACH) : start]
        return cls(before, document.text[start:end], document.text[end : min(right, end + REACH)])

    @property
    def around(self) -> str:
        return f"{self.before} {self.after}"
