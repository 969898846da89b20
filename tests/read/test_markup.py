"""Markdown, TEI, JATS, HTML, S2ORC and Word: one small paper in each, and what is particular to each."""

import io
import json
import zipfile

import docx
import pytest

from kgbuild.errors import UnreadableError
from tests.read.samples import evidence, read, sentences

TITLE = "Counting Boats in Fog"
SENTENCE = "We trained on 8×A100 GPUs with PyTorch for a day."
NOTE = "The cards were lent to us."

MARKDOWN = rf"""# {TITLE}

## Abstract

We count boats.

## Setup

We trained on $8\times$A100 GPUs with **PyTorch**[^1] for a
day.

[^1]: {NOTE}

| Model | GPU |
|---|---|
| Small | T4 |

## References

- Anonymous. 2016. Caffe on a K80.
"""
TEI = f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>{TITLE}</title></titleStmt><publicationStmt><date when="2021-05-02"/></publicationStmt>
<sourceDesc><biblStruct><analytic><author><persName><forename>First</forename><surname>Author</surname>
</persName></author></analytic><idno type="DOI">10.1000/OWN</idno></biblStruct></sourceDesc></fileDesc>
<profileDesc><abstract><p>We count boats.</p></abstract></profileDesc></teiHeader>
<text><body><div><head>Setup</head><p>We trained on 8×A100 GPUs with PyTorch<ref type="foot">1</ref> for a
day.</p></div><note place="foot" n="1">{NOTE}</note><figure><table><row><cell>Small</cell><cell>T4</cell>
</row></table></figure></body><back><div type="references"><listBibl><biblStruct><title>Caffe on a K80</title>
<idno type="arXiv">arXiv:1601.00001</idno></biblStruct></listBibl></div></back></text></TEI>"""
JATS = f"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd"><article><front><article-meta>
<article-id pub-id-type="doi">10.1000/OWN</article-id><title-group><article-title>{TITLE}</article-title>
</title-group><contrib-group><contrib contrib-type="author"><name><surname>Author</surname>
<given-names>First</given-names></name></contrib><contrib contrib-type="editor">
<name><surname>Editor</surname>
</name></contrib></contrib-group><pub-date><year>2021</year></pub-date>
<abstract><p>We count boats.</p></abstract>
</article-meta></front><body><sec><title>Setup</title><p>We trained on 8&times;A100 GPUs with
PyTorch<sup>12</sup><fn><p>{NOTE}</p></fn> for a day.</p><table-wrap><table><tr><td>Small</td><td>T4</td></tr>
</table></table-wrap></sec></body><back><ref-list><ref>Caffe on a K80</ref></ref-list></back>
<sub-article><body><p>The reviewer has a K80.</p></body></sub-article></article>"""
HTML = rf"""<html><head><base href="/html/2105.00001v2/"><script>var K80;</script></head><body><nav>K80</nav>
<article><h1 class="ltx_title ltx_title_document">{TITLE}</h1><h6>Abstract</h6><p>We count boats.</p>
<h2>Setup</h2><p>We trained on <math alttext="8\times"><mn>8</mn><annotation>times</annotation></math>A100
GPUs with PyTorch<span class="ltx_note"><sup class="ltx_note_mark">1</sup>{NOTE}</span> for a day.</p>
<table><tr><td>Small</td><td>T4</td></tr></table><section class="ltx_bibliography">Caffe on a K80
<a href="https://arxiv.org/abs/1601.00001">link</a></section></article></body></html>"""
S2ORC = json.dumps(
    {
        "title": TITLE,
        "abstract": "We count boats.",
        "pdf_parse": {
            "body_text": [{"section": "Setup", "text": SENTENCE}],
            "ref_entries": {
                "FOOTREF0": {"text": NOTE},
                "TABREF0": {"text": "", "content": "<table><tr><td>Small</td><td>T4</td></tr></table>"},
            },
            "bib_entries": {"BIBREF0": {"title": "Caffe on a K80"}},
        },
    }
)


def word_document():
    document = docx.Document()
    document.add_heading(TITLE, 0)
    document.add_paragraph("Abstract")
    document.add_paragraph("We count boats.")
    document.add_heading("Setup", 1)
    paragraph = document.add_paragraph("We trained on 8×A100 GPUs with PyTorch")
    paragraph.add_run("12").font.superscript = True
    paragraph.add_run(" for a day.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Small", "T4"), strict=True):
        cell.text = text
    document.add_heading("References", 1)
    document.add_paragraph("Anonymous. 2016. Caffe on a K80.")
    document.save(out := io.BytesIO())
    with zipfile.ZipFile(out, "a") as archive:
        footnote = f"<footnote><p><r><t>{NOTE}</t></r></p></footnote>"
        archive.writestr("word/footnotes.xml", f"<footnotes>{footnote}</footnotes>")
    return out.getvalue()


SAMPLES = {
    "markdown": ("markdown", MARKDOWN.encode()),
    "tei": ("xml", TEI.encode()),
    "jats": ("xml", JATS.encode()),
    "html": ("html", HTML.encode()),
    "s2orc": ("s2orc", S2ORC.encode()),
    "docx": ("docx", word_document()),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_paper(name):
    document = read(*SAMPLES[name])
    assert (document.metadata.title, document.metadata.abstract) == (TITLE, "We count boats.")
    assert (evidence(document, "A100").text, evidence(document, "A100").section) == (SENTENCE, "Setup")
    assert {NOTE, "Small | T4"} <= set(sentences(document))
    assert "K80" not in document.text


@pytest.mark.parametrize("name", ["tei", "jats"])
def test_xml_metadata_is_the_papers_own(name):
    metadata = read(*SAMPLES[name]).metadata
    assert (metadata.doi, metadata.arxiv_id, metadata.year) == ("10.1000/own", None, 2021)
    assert metadata.authors == ("First Author",)


def test_arxiv_html_knows_its_id():
    metadata = read("html", HTML).metadata
    assert (metadata.arxiv_id, metadata.arxiv_version) == ("2105.00001", 2)


def test_markdown_front_matter():
    fields = "title: 'Boats: a Count'\ndate: 2021-05-02\nauthors: [First Author]\ndoi: 10.1000/own"
    text = f"---\n{fields}\n---\nWe count."
    metadata = read("markdown", text.replace("\n", " \r\n")).metadata
    assert (metadata.title, metadata.year, metadata.doi) == ("Boats: a Count", 2021, "10.1000/own")
    assert metadata.authors == ("First Author",)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("We used 8*A100 or 4*V100 cards.", ["We used 8*A100 or 4*V100 cards."]),
        ("It cost $5 an hour and $40 a day.", ["It cost $5 an hour and $40 a day."]),
        (r"We used $4 0 \mathrm { G B }$ cards.", ["We used 40 GB cards."]),
        ("We used one A10<sup>2</sup> card.", ["We used one A10 card."]),
        (r"We used one A10\({}^{2}\) card.", ["We used one A10 card."]),
        ("It has more memory5 now. Footnote 5: Twice.", ["It has more memory now.", "Twice."]),
        ("So.\n\n**Compute**We used one T4.", ["So.", "Compute", "We used one T4."]),
        (r"\begin{tabular}{l l} Small & T4 \\ \end{tabular}", ["Small | T4"]),
        ("<table><tr><td>Small</td><td>T4</td></tr></table>", ["Small | T4"]),
        (
            "We trained the model on eight\n\nFigure 1: Boats.\n\nlarge A100 GPUs.",
            ["We trained the model on eight large A100 GPUs.", "Figure 1: Boats."],
        ),
    ],
)
def test_what_converters_leave_in_markdown(markdown, expected):
    assert sentences(read("markdown", markdown)) == expected


def test_xml_resolves_no_outside_entity(tmp_path):
    (tmp_path / "other.txt").write_text("OUTSIDE")
    doctype = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    document = read("xml", doctype + TEI.replace("We trained", "&other;We trained"))
    assert evidence(document, "A100").text == SENTENCE


@pytest.mark.parametrize(
    ("format", "content", "cause"),
    [
        ("xml", TEI[:500], "cut off"),
        ("xml", "<svg/>", "neither TEI nor JATS"),
        ("xml", JATS[: JATS.index("<body>")] + "</article>", "abstract"),
        ("xml", TEI.replace("PyTorch", "<hi>" * 150 + "</hi>" * 150), "limit of 100"),
        ("xml", "<a>" * 5000 + "</a>" * 5000, "limit of 100"),
        ("html", "<div>" * 5000 + "Text", "limit of 100"),
        ("html", "<title>Sign in</title><p>Please sign in to read on.</p>", "sign-in"),
        ("html", "<div id='abs'><h1>Boats</h1><p>We count boats.</p></div>", "abstract"),
        ("markdown", "> " * 200 + "Text", "limit of 100"),
        ("s2orc", S2ORC[:100], "cut off"),
        ("s2orc", '{"learning_rate": 0.1}', "not an S2ORC paper"),
        ("s2orc", "[1, 2]", "not an S2ORC paper"),
        ("docx", SAMPLES["docx"][1][:2000], "cut off"),
        ("docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "password"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_bad_file_is_refused_with_its_cause(format, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(format, content)


def test_markdown_formulas_in_backticks_lose_them():
    document = read("markdown", rf"# {TITLE}" + "\n\n" + r"We trained on 8$`\times`$A100-$`80`$GB cards.")
    assert sentences(document)[-1] == "We trained on 8×A100-80GB cards."
