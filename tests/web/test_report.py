import re

import lxml.html
import pytest

from kgbuild.ner.config import SHIPPED_EXTRACTOR, read_config
from kgbuild.web.method import measurements
from kgbuild.web.report import render_report
from tests.conftest import REPOSITORY
from tests.fakes import FakePapers, paper, setup
from tests.web.pages import MARKUP, marked_up_paper, texts

SHIPPED = read_config(SHIPPED_EXTRACTOR).fingerprint


def report_of(folder, *records):
    return lxml.html.fromstring(render_report(FakePapers(folder, records)))


def test_it_is_one_file_that_names_no_other(tmp_path):
    report = report_of(tmp_path, paper("a", setup("NVIDIA A100", 8), source="/home/me/private.pdf"))
    links = {link for _, _, link, _ in report.iterlinks() if not link.startswith("data:")}
    assert links and links <= {f"#{name}" for name in report.xpath("//@id")}
    assert not report.xpath("//script") and "private" not in report.text_content()
    assert texts(report, "//*[@class='card listing']//td[3]") == ["device memory run time software versions"]
    assert not list(tmp_path.iterdir())


def test_markup_stays_text(tmp_path):
    report = report_of(tmp_path, marked_up_paper())
    assert not report.xpath("//img | //*[@onerror]")
    assert set(texts(report, "//td/b | //blockquote/p")) == {MARKUP}


def test_it_says_when_the_error_rates_are_not_those_of_the_graphs_extractor(tmp_path):
    ours = paper("a", extractor=SHIPPED)
    assert not report_of(tmp_path, ours).find_class("problem")
    [warning] = texts(report_of(tmp_path, ours, paper("b", extractor="abc123")), "//*[@class='problem']")
    assert "do not hold for 1 paper" in warning and "abc123" in warning


def test_an_empty_graph_and_a_large_one_say_why_no_paper_is_listed(tmp_path, monkeypatch):
    assert "holds no papers" in report_of(tmp_path).text_content()
    monkeypatch.setattr("kgbuild.web.report.MOST_LISTED", 1)
    report = report_of(tmp_path, *(paper(name, setup("NVIDIA A100")) for name in "ab"))
    assert "kgbuild audit --format csv" in report.text_content() and not report.xpath("//svg//a")
    assert "NVIDIA A100: 2 papers" in texts(report, "//svg//title")


@pytest.mark.parametrize("measurement", measurements(), ids=lambda measurement: measurement.title)
def test_the_error_rates_are_those_of_the_manual(measurement):
    manual = (REPOSITORY / "docs" / "accuracy.md").read_text("utf-8")
    width = len(measurement.columns)
    tables = [
        [
            tuple(cell.strip() for cell in line.split("|")[1 : width + 1])
            for line in lines
            if "---" not in line
        ]
        for lines in map(str.splitlines, re.findall(r"(?:^\|.*\n)+", manual, re.MULTILINE))
    ]
    assert [measurement.columns, *measurement.rows] in tables, "update kgbuild/web/accuracy.toml"
    prose = re.sub(r"(?m)^\|.*", "", manual)
    number = r"±?\d+(?:[.,]\d+)*"
    assert set(re.findall(number, measurement.method)) <= set(re.findall(number, prose))
