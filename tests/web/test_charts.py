"""A chart's numbers come from one count, the templates' from Cypher, and a bar's papers from a search."""

from collections import Counter

import lxml.html
import pytest

from kgbuild.papers import StoredPapers
from kgbuild.query.audit import audit
from kgbuild.query.census import AUDIT_ITEMS
from kgbuild.query.templates import run_template
from kgbuild.web.report import render_report
from tests.fakes import FakePapers, paper, setup
from tests.graph.plain import used
from tests.graph.samples import mixed_records
from tests.web.pages import bars, client_of, figure, n_results, read, rests_on, texts


@pytest.fixture(scope="module", params=["generated", pytest.param("real", marks=pytest.mark.extended)])
def papers(request, tmp_path_factory):
    if request.param == "real":
        return StoredPapers(request.getfixturevalue("real_graph").directory)
    twice = paper("text:twice", *(setup("NVIDIA A100", n, 40) for n in (5, 8)), setup("NVIDIA L4", 3, 22.5))
    return FakePapers(tmp_path_factory.mktemp("graph"), [*mixed_records(), twice])


@pytest.fixture(scope="module")
def records(papers):
    with papers.snapshot() as snapshot:
        return list(snapshot.records)


@pytest.fixture(scope="module")
def client(papers):
    return client_of(papers)


@pytest.fixture(scope="module", params=["explorer", "report"])
def overview(request, papers, client):
    return read(client, "/") if request.param == "explorer" else lxml.html.fromstring(render_report(papers))


def drawn(page, title):
    return [(label, n) for label, n, _ in bars(figure(page, title))]


def year(row):
    return str(row["year"] or "no year")


def by_year(rows):
    return [(year(row), row["papers"]) for row in sorted(rows, key=year) if row["papers"]]


@pytest.mark.parametrize(
    ("title", "column"), [("Hardware", "device"), ("Software", "software"), ("Platforms", "platform")]
)
def test_the_top_charts_equal_their_templates(overview, papers, title, column):
    rows = run_template(papers, f"top-{title.lower()}", {"limit": 12})
    assert drawn(overview, title) == [(row[column], row["papers"]) for row in rows] != []


def test_the_charts_of_amounts_equal_their_templates(overview, papers):
    counts = [(str(row["at_least"]), row["papers"]) for row in run_template(papers, "device-counts", {})]
    assert [(label.split()[0], n) for label, n in drawn(overview, "Devices in a set-up")] == counts != []
    sizes = {f"{row['memory_gb']:g} GB": row["papers"] for row in run_template(papers, "memory-sizes", {})}
    shown = drawn(overview, "Memory of a device")
    assert shown == [size for size in sizes.items() if size in shown]
    assert sorted(n for _, n in shown) == sorted(sizes.values())[-10:]


def test_hardware_by_year_equals_its_template(overview, papers):
    rows = run_template(papers, "hardware-by-year", {})
    trends = figure(overview, "Hardware by year").xpath(".//span[@class='name'][text()]")
    assert len(trends) == 6
    for name in trends:
        alone = lxml.html.fromstring(b"<p>" + lxml.html.tostring(name.getnext()))
        expected = by_year(row for row in rows if row["device"] == name.text)
        assert [(label, n) for label, n, _ in bars(alone)] == expected


def test_the_reporting_chart_equals_the_audit(overview, records):
    expected = Counter(
        f"{words} {'reported' if row[item] else 'missing'}"
        for row in audit(records)
        for item, words in AUDIT_ITEMS.items()
        if row[item] is not None
    )
    assert dict(drawn(overview, "How completely papers report")) == expected


def test_each_chart_says_how_many_papers_it_rests_on(overview, records):
    def accelerators(record):
        return [setup for setup in used(record.setups) if setup.kind != "cpu"]

    named = sum(any(setup.device for setup in used(record.setups)) for record in records)
    assert {texts(part, ".//h2")[0]: rests_on(part) for part in overview.iter("figure")} == {
        "Hardware": named,
        "Hardware by year": named,
        "Devices in a set-up": sum(any(s.count for s in accelerators(r)) for r in records),
        "Memory of a device": sum(any(s.nominal_memory_gb for s in accelerators(r)) for r in records),
        "How completely papers report": len(records),
        "Software": sum(bool(used(record.software)) for record in records),
        "Platforms": sum(bool(used(record.cloud)) for record in records),
    }


def test_a_things_charts_equal_their_templates(client, papers):
    tool, device = read(client, "/software/pytorch"), read(client, "/hardware/nvidia-a100")
    years = run_template(papers, "software-by-year", {"software": "pytorch"})
    everyone = by_year({"year": row["year"], "papers": row["all_papers"]} for row in years)
    assert drawn(tool, "By year") == by_year(years) + everyone
    rows = run_template(papers, "software-on-device", {"device": "a100", "limit": 5})
    tools = [(name, n) for name, n, url in bars(figure(device, "Neighbours")) if url.startswith("/software/")]
    assert tools == [(row["software"], row["papers"]) for row in rows] != []


@pytest.mark.parametrize("path", ["/", "/hardware/nvidia-a100", "/platforms/google-colab"])
def test_a_bar_leads_to_as_many_papers_as_it_says(client, path):
    leads = {url: n for _, n, url in bars(read(client, path)) if url.startswith("/papers")}
    assert len(leads) > 5
    assert {url: n_results(read(client, url)) for url in leads} == leads


def test_a_bar_of_the_report_keeps_as_many_papers_as_it_says(papers):
    report = lxml.html.fromstring(render_report(papers))
    kept = Counter(
        f"#{name}" for row in report.xpath("//*[@class='card listing']//tr") for name in row.classes
    )
    leads = {url: n for _, n, url in bars(report)}
    assert len(leads) > 50 and {url: kept[url] for url in leads} == leads
