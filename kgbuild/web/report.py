"""The overview and the audit as one page that needs no server, no script and no other file."""

from datetime import date
from typing import NamedTuple

from markupsafe import Markup

from kgbuild.query.census import AUDIT_ITEMS, Census, Selection
from kgbuild.query.overview import overview_of
from kgbuild.query.stack import Fact, used_by
from kgbuild.records import PaperRecord, Papers
from kgbuild.web.method import method_of
from kgbuild.web.rendering import render

MOST_LISTED = 5000  # a longer list would be too large to mail


class _Row(NamedTuple):
    record: PaperRecord
    used: list[Fact]
    missing: list[str]
    selections: set[Selection]


class _Anchors:
    """Numbers the bars as they are drawn. A bar leads to its anchor, which hides all other papers by CSS."""

    def __init__(self) -> None:
        self.names: dict[Selection, str] = {}

    def link(self, selection: Selection) -> str:
        return "#" + self.names.setdefault(selection, f"s{len(self.names)}")

    def of(self, selections: set[Selection]) -> str:
        return " ".join(sorted(self.names[selection] for selection in selections & self.names.keys()))

    def style(self) -> str:
        hidden = (f"#{name}:target~table tbody tr:not(.{name})" for name in self.names.values())
        return f"{','.join(hidden)}{{display:none}}" if self.names else ""


def render_report(papers: Papers) -> str:
    census, rows = Census(), []
    with papers.snapshot() as snapshot:
        for record in snapshot.records:
            selections = census.add(record)
            if census.n_papers <= MOST_LISTED:
                rows.append(_row(record, selections))
    is_listed = census.n_papers <= MOST_LISTED
    overview, anchors = overview_of(census), _Anchors()
    drawn = render(
        "report_charts.html", overview=overview, link=anchors.link if is_listed else lambda _: None
    )
    return render(
        "report.html",
        more_style=anchors.style(),
        overview=overview,
        drawn=Markup(drawn),
        anchors=anchors,
        census=census,
        rows=sorted(rows, key=lambda row: -(row.record.year or 0)) if is_listed else None,
        most_listed=MOST_LISTED,
        method=method_of(overview),
        today=date.today(),
    )


def _row(record: PaperRecord, selections: set[Selection]) -> _Row:
    missing = [words for item, words in AUDIT_ITEMS.items() if (("audit", f"no-{item}"),) in selections]
    return _Row(record, used_by(record), missing, selections)
