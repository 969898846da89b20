"""Charts as inline SVG, for the explorer and the report alike.

Widths are shares and heights are pixels, so a chart fills any card and its text keeps one size.
Colours come from the page's style sheet. svg.py escapes nothing: all text enters by `_text` and `_linked`.
"""

from collections.abc import Callable, Sequence
from html import escape
from typing import cast

import svg
from markupsafe import Markup

from kgbuild.query.census import Category, Chart, Selection
from kgbuild.query.overview import Profile, Reporting
from kgbuild.web.links import thing_url

Linker = Callable[[Selection], str | None]  # where a bar leads

_ROW = 30
_COLUMN = 40  # the least width of a year
_LONGEST_LABEL = 30


def bars(chart: Chart, link: Linker) -> Markup:
    """A row a value, with its label and its number on the bar."""
    longest = max(bar.papers for bar in chart.bars)
    rows = []
    for place, bar in enumerate(chart.bars):
        top = place * _ROW
        shapes: list[svg.Element] = [
            svg.Rect(class_=["hit"], y=top + 2, width=_share(1), height=_ROW - 4, rx=4),
            svg.Rect(class_=["wash"], y=top + 2, width=_share(bar.papers / longest), height=_ROW - 4, rx=4),
            _text(_cut(bar.label), "label", 8, top + 20),
            _text(f"{bar.papers:,}", "number end", _share(1), top + 20, dx=-8),
        ]
        rows.append(_linked(link(bar.selection), bar.label, bar.papers, shapes))
    return _picture(rows, len(rows) * _ROW)


def columns(chart: Chart, years: Chart, link: Linker, *, height: int, tallest: int | None = None) -> Markup:
    """A column for each of the graph's `years`. Charts with the same `tallest` have one scale."""
    tallest = tallest or max(bar.papers for bar in chart.bars)
    places = {bar.label: place for place, bar in enumerate(years.bars)}
    slot = 1 / len(places)
    shown: list[svg.Element] = [svg.Line(class_=["rule"], x1=0, x2=_share(1), y1=height, y2=height)]
    for bar in chart.bars:
        left, length = places[bar.label] * slot, max(2, round((height - 18) * bar.papers / tallest))
        width = min(0.7 * slot, 0.1)
        shapes: list[svg.Element] = [
            svg.Rect(class_=["hit"], x=_share(left), width=_share(slot), height=height, rx=4),
            svg.Rect(
                class_=["solid"],
                x=_share(left + (slot - width) / 2),
                y=height - length,
                width=_share(width),
                height=length,
                rx=2,
            ),
            _text(f"{bar.papers:,}", "small middle", _share(left + slot / 2), height - length - 4),
        ]
        shown.append(_linked(link(bar.selection), bar.label, bar.papers, shapes))
    return _picture(shown, height + 1, len(places) * _COLUMN)


def year_axis(years: Chart) -> Markup:
    labels = [
        _text(bar.label, "small middle faint", _share((place + 0.5) / len(years.bars)), 16)
        for place, bar in enumerate(years.bars)
    ]
    return _picture(labels, 22, len(labels) * _COLUMN)


def split_bars(items: Sequence[Reporting], link: Linker) -> Markup:
    """A track an item, parted between the papers that report it and those that do not."""
    shown: list[svg.Element] = []
    for place, (item, given, missing) in enumerate(items):
        top, share = place * 48, given.papers / max(1, given.papers + missing.papers)
        shown.append(_text(item, "label", 0, top + 16))
        if given.papers or missing.papers:
            shown.append(_text(f"{share:.0%}", "number end", _share(1), top + 16))
        for bar, words, style, left, width in (
            (given, "reported", "wash", 0, share),
            (missing, "missing", "gap", share, 1 - share),
        ):
            is_right = style == "gap"
            shapes: list[svg.Element] = [
                svg.Rect(class_=[style], x=_share(left), y=top + 22, width=_share(width), height=20, rx=3),
                _text(
                    f"{bar.papers:,} {words}",
                    "small end" if is_right else "small",
                    _share(is_right),
                    top + 36,
                    dx=-6 if is_right else 6,
                ),
            ]
            if bar.papers:
                shown.append(_linked(link(bar.selection), f"{item} {words}", bar.papers, shapes))
    return _picture(shown, len(items) * 48)


def neighbours(profile: Profile) -> Markup:
    """The thing as a node, with an edge to each of its neighbours: the more papers shared, the thicker."""
    height, fan = len(profile.neighbours) * _ROW, 68
    most = max(bar.papers for bar in profile.neighbours)
    shown: list[svg.Element] = []
    for place, bar in enumerate(profile.neighbours):
        category, thing_id = bar.selection[-1]
        level = place * _ROW + _ROW / 2
        curve = [svg.M(16, height / 2), svg.C(fan * 0.7, height / 2, fan * 0.4, level, fan, level)]
        shapes: list[svg.Element] = [
            svg.Rect(class_=["hit"], x=fan - 12, y=level - 13, width=_share(1), height=_ROW - 4, rx=4),
            svg.Path(class_=["edge"], d=curve, stroke_width=round(1 + 6 * bar.papers / most, 1)),
            svg.Circle(class_=["solid"], cx=fan, cy=level, r=6),
            _text(_cut(bar.label, 25), "label", fan + 14, level + 5),
            _text(f"{bar.papers:,}", "number end", _share(1), level + 5, dx=-8),
        ]
        node = _linked(thing_url(cast(Category, category), thing_id), bar.label, bar.papers, shapes)
        shown.append(svg.G(class_=[category], elements=[node]))
    centre = svg.Circle(class_=["solid", profile.thing.category], cx=16, cy=height / 2, r=13)
    return _picture([*shown, centre], height)


def _picture(elements: Sequence[svg.Element], height: int, least_width: int = 1) -> Markup:
    return Markup(svg.SVG(class_=["chart"], width=least_width, height=height, elements=list(elements)))


def _linked(url: str | None, label: str, papers: int, shapes: Sequence[svg.Element]) -> svg.Element:
    parts = [svg.Title(text=escape(f"{label}: {papers:,} paper{'s' * (papers != 1)}")), *shapes]
    return svg.A(href=escape(url), elements=parts) if url else svg.G(elements=parts)


def _text(words: str, style: str, x: svg.Length | int, y: float, dx: int | None = None) -> svg.Text:
    return svg.Text(text=escape(words), class_=style.split(), x=x, y=y, dx=dx)


def _share(share: float) -> svg.Length:
    return svg.Length(round(100 * share, 2), "%")


def _cut(label: str, longest: int = _LONGEST_LABEL) -> str:
    return label if len(label) <= longest else f"{label[: longest - 1]}…"
