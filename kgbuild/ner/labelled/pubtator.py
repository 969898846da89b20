"""PubTator: a title, an abstract, and a line for each mention. The text is cut into sentences here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from kgbuild.ner.labelled.examples import Example, Label
from kgbuild.ner.labelled.lines import Line, read_lines

PASSAGE = re.compile(r"^([^|\s]+)\|([ta])\|(.*)", re.MULTILINE)
_MENTION = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t *(\S[^\t]*)")
_RELATION = re.compile(r"[^\t]+\t[A-Za-z_:-]{2,}(\t[^\t]+){2,3}\s*")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.[emvp])(?<!\b(?:vs|al|Dr|St|No|cf|ca))(?<!\bFig)"
    r"""[.!?]["')\]]*\s+(?=["(\[]?[A-Z])"""
)


@dataclass(slots=True)
class _Article:
    id: str
    passages: list[str]
    labels: list[Label] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.passages)


def read_examples(path: Path) -> list[Example]:
    articles: list[_Article] = []
    for line in read_lines(path):
        if passage := PASSAGE.match(line.text):
            if passage[2] == "t":
                articles.append(_Article(passage[1], []))
            _open_article(articles, passage[1], line).passages.append(passage[3])
        elif mention := _MENTION.match(line.text):
            article = _open_article(articles, mention[1], line)
            label = Label(int(mention[2]), int(mention[3]), mention[5].strip())
            _check(label, mention[4], article.text, line)
            article.labels.append(label)
        elif line.text.strip() and not _RELATION.fullmatch(line.text):
            raise line.error(
                "no PubTator line; give ID|t|title, ID|a|abstract, or ID, start, end, text and type with tabs"
            )
    return [example for article in articles for example in _sentences(article)]


def _open_article(articles: list[_Article], article_id: str, line: Line) -> _Article:
    if not articles or articles[-1].id != article_id:
        raise line.error(f"this line does not stand under its title, {article_id}|t|")
    return articles[-1]


def _check(label: Label, name: str, text: str, line: Line) -> None:
    start, end, _ = label
    if not start < end <= len(text) or not text[start:end].strip():
        raise line.error(f"{start} to {end} is no span of the title and abstract ({len(text)} characters)")
    # NCBI-disease blanks the quotation marks in a mention's own copy of its text.
    if text[start:end].replace('"', " ").split() != name.replace('"', " ").split():
        raise line.error(
            f"the text from {start} to {end} is {text[start:end]!r}, and not {name!r}; offsets count "
            "the title with any spaces at its end, one more space, and the abstract"
        )


def _sentences(article: _Article) -> Iterator[Example]:
    text = article.text
    title_end = min(len(text), len(article.passages[0]) + 1)
    cuts = {0, title_end, len(text), *(match.end() for match in _SENTENCE_END.finditer(text))}
    cuts -= {inside for start, end, _ in article.labels for inside in range(start + 1, end)}
    for left, right in pairwise(sorted(cuts)):
        labels = tuple(Label(a - left, b - left, kind) for a, b, kind in article.labels if left <= a < right)
        length = max([len(text[left:right].rstrip()), *(label.char_end for label in labels)])
        if length:
            yield Example(text[left : left + length], labels, article.id)
