"""The readers on the real papers in ../shared, against their model-labelled facts."""

import csv
import json
from pathlib import Path

import pytest

from kgbuild.errors import UnreadableError
from kgbuild.read import find_files, load_sources, read_source
from kgbuild.read.characters import squash
from tests.read.samples import evidence, sentences

pytestmark = pytest.mark.extended
SHARED = Path(__file__).parents[3] / "shared"
PAPERS = SHARED / "papers"


def document_of(path):
    (source,) = load_sources(path)
    return read_source(source)


@pytest.fixture(scope="module")
def labelled():
    labels = map(json.loads, (SHARED / "eval/labels.jsonl").read_text().splitlines())
    return [(label, document_of(PAPERS / "pdf" / label["file"])) for label in labels]


def test_titles_and_years(labelled):
    titles = [squash(document.metadata.title or "") == squash(label["title"]) for label, document in labelled]
    years = [document.metadata.year == label["year"] for label, document in labelled]
    print(f"titles {sum(titles)} of {len(titles)}, years {sum(years)} of {len(years)}")
    assert min(sum(titles), sum(years)) >= 0.95 * len(labelled)


def test_each_quoted_setup_is_in_one_sentence_on_its_page(labelled):
    found = [
        any(
            squash(setup["quote"]) in squash(document.text[start:end])
            and setup["page"] in (document.page_at(start), document.page_at(end - 1))
            for start, end in document.sentences
        )
        for label, document in labelled
        for setup in label["setups"]
    ]
    print(f"quotes {sum(found)} of {len(found)}")
    assert len(found) - sum(found) <= 4  # three quotes span two sentences, and one two rows of a table


def test_no_reference_list_is_left(labelled):
    assert not [label["file"] for label, document in labelled if "In Proceedings of" in document.text]


def test_a_pdf_gives_the_sentences_of_its_html():
    found = []
    for html in sorted(PAPERS.glob("other/html/arxiv_*.html")):
        from_pdf = set(map(squash, sentences(document_of(PAPERS / "pdf" / html.with_suffix(".pdf").name))))
        prose = [text for text in sentences(document_of(html)) if text.count(" ") > 8 and text.endswith(".")]
        found += [squash(text) in from_pdf for text in prose]
    print(f"sentences {sum(found)} of {len(found)}")
    assert sum(found) > 0.85 * len(found)


def test_the_other_formats_give_39_titled_papers():
    with (PAPERS / "SOURCES.tsv").open() as sources:
        rows = csv.DictReader(sources, delimiter="\t", quoting=csv.QUOTE_NONE)
        titles = {PAPERS / row["path"]: row["title"] for row in rows}
    files = find_files([PAPERS / "other"])
    wrong = [
        file.name for file in files if squash(document_of(file).metadata.title or "") != squash(titles[file])
    ]
    assert len(files) == 39
    assert wrong == ["doc2json_1706.03762.json", "s2orc-20200705_18980463.json"]  # spoiled and absent


def test_bad_files():
    causes = {"blank": "blank", "cut-off": "cut off", "empty": "empty", "login-page": "web page"}
    for name, cause in (causes | {"password": "password", "scanned": "OCR"}).items():
        with pytest.raises(UnreadableError, match=cause):
            document_of(PAPERS / f"bad/{name}.pdf")
    assert evidence(document_of(PAPERS / "bad/copy-restricted.pdf"), "V100").section == "2 Experiments"
