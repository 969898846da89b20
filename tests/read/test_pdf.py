import io
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from kgbuild.errors import UnreadableError
from kgbuild.read.limits import MAX_PAGES
from tests.read.samples import FILLER, LEFT, RIGHT, Text, evidence, pdf, read, section, sentences, title

EXAMPLES = Path(__file__).parents[2] / "examples" / "papers"
FRONT = [title("Counting Boats in Fog"), section(LEFT, 680, "1 Introduction"), Text(LEFT, 660, FILLER)]
OPENING = "We trained each of the models for ten epochs on eight NVIDIA"
ENDING = "A100 GPUs, and kept the best one."
WHOLE = f"{OPENING} {ENDING}"


def paper(*texts):
    return read("pdf", pdf([*FRONT, *texts]))


def test_a_sentence_goes_on_in_the_next_column_past_a_footnote():
    document = paper(
        Text(LEFT, 140, [*FILLER, OPENING]),
        Text(LEFT, 80, ["^{1}The cards were lent to us."], 7),
        Text(RIGHT, 680, [ENDING]),
    )
    assert sentences(document)[-2:] == [WHOLE, "The cards were lent to us."]


def test_a_sentence_goes_on_past_a_page_number_a_running_head_and_a_table():
    def page(number, *texts):
        return [Text(LEFT, 800, ["Boats in Fog, a Study"], 8), *texts, Text(290, 40, [str(number)])]

    table = Text(LEFT, 720, ["Small 61.2 70.4 55.0 12.9", "Large 64.8 72.1 58.3 11.7"])
    caption = Text(LEFT, 680, ["Table 1: Scores of the two models."])
    content = pdf(
        page(1, *FRONT, Text(RIGHT, 140, [*FILLER, OPENING])),
        page(2, table, caption, Text(LEFT, 640, [ENDING])),
    )
    document = read("pdf", content)
    assert (evidence(document, "NVIDIA").text, evidence(document, "NVIDIA").page) == (WHOLE, 1)
    assert evidence(document, "A100").page == 2
    assert evidence(document, "Large").text == "Large 64.8 72.1 58.3 11.7"
    assert "a Study" not in document.text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("We used one A10^{2} with PyTorch^{3} throughout.", "We used one A10 with PyTorch throughout."),
        ("We used the release of PyTorch 1.13^{4}.", "We used the release of PyTorch 1.13."),
        ("We used the same RTX 3090^{12,13} as before.", "We used the same RTX 3090 as before."),
        ("We used one T4.^{5}", "We used one T4."),
        ("We made 10^{4} steps on one A102 card.", "We made 10^4 steps on one A102 card."),
    ],
)
def test_footnote_marks_go_and_powers_stay(line, expected):
    assert sentences(paper(Text(LEFT, 600, [line])))[-1] == expected


def test_line_end_hyphens():
    lines = [
        "We trained the model with the second stage of the library Deep-",
        "Speed on the same cluster as before, with four NVIDIA A100-",
        "80GB GPUs, and we report the mean over all the five experi-",
        "ments.",
    ]
    sentence = sentences(paper(Text(LEFT, 600, lines)))[-1]
    assert "DeepSpeed on" in sentence
    assert "A100-80GB GPUs" in sentence
    assert sentence.endswith("five experiments.")


@pytest.mark.parametrize("numbered", ["{number:03} {line}", "{line} {number:03}"])
def test_review_line_numbers_are_left_out(numbered):
    lines = [*FILLER * 4, OPENING, ENDING]
    lines = [numbered.format(number=number, line=line) for number, line in enumerate(lines, 41)]
    assert sentences(paper(Text(LEFT, 600, lines)))[-1] == WHOLE


def test_a_few_small_line_numbers_are_left_out_too():
    numbers = [Text(LEFT - 25, 600 - 10.8 * row, [str(211 + row)], 5) for row in (0, 1)]
    lines = [Text(LEFT, 600 - 10.8 * row, [line]) for row, line in enumerate((OPENING, ENDING))]
    assert sentences(paper(numbers[0], lines[0], numbers[1], lines[1]))[-1] == WHOLE


def test_text_that_is_the_same_on_every_page_is_no_running_head():
    page = [Text(LEFT, 750, ["Each model saw 8 A100 GPUs in the", *FILLER])]
    assert read("pdf", pdf(page, page, page)).text.count("A100") == 3


def test_a_run_in_heading_is_not_part_of_the_sentence():
    document = paper(
        Text(LEFT, 600, ["*Compute* Continued training of the larger model used 256", "MI250 GPUs."])
    )
    assert sentences(document)[-2:] == [
        "Compute",
        "Continued training of the larger model used 256 MI250 GPUs.",
    ]


def test_references_go_and_what_follows_them_stays():
    entries = ["Anonymous. 2016. Training with Caffe on a K80. In Proceedings", "of Nothing, pages 1-9."]
    content = pdf(
        [*FRONT, section(LEFT, 600, "References"), Text(LEFT, 580, entries)],
        [Text(LEFT, 700, ["Figure 3: Speed on one H100."]), Text(LEFT, 660, entries)],
        [section(LEFT, 700, "B Compute"), Text(LEFT, 680, [OPENING, ENDING])],
    )
    document = read("pdf", content)
    assert "K80" not in document.text
    assert evidence(document, "H100").page == 2
    found = evidence(document, "A100")
    assert (found.text, found.page, found.section) == (WHOLE, 3, "B Compute")


def test_the_title_is_not_the_publishers_line_that_comes_before_it():
    footer = Text(LEFT, 50, ["Proceedings of the 3rd Workshop on Boats, pages 1995-2004", "May 2, 2021"], 8)
    metadata = read("pdf", pdf([footer, Text(LEFT, 760, ["Research Article"], 18), *FRONT])).metadata
    assert (metadata.title, metadata.year, metadata.venue) == (
        "Counting Boats in Fog",
        2021,
        "3rd Workshop on Boats",
    )


def test_a_title_may_be_two_words():
    authors = Text(LEFT, 700, ["The Whole Harbour Crew"], 11, "Times-Bold")
    assert read("pdf", pdf([title("Counting Boats"), authors, *FRONT[1:]])).metadata.title == "Counting Boats"


def test_the_arxiv_stamp_gives_id_version_and_year():
    document = paper(Text(30, 300, ["arXiv:2312.01234v2 [cs.CL] 5 Feb 2024"], 20, turned=True))
    metadata = document.metadata
    assert (metadata.arxiv_id, metadata.arxiv_version, metadata.year) == ("2312.01234", 2, 2024)
    assert metadata.title == "Counting Boats in Fog"


def test_only_the_papers_own_ids_count():
    cited = [
        Text(LEFT, 600, ["We build on arXiv:2001.00001 and on https://doi.org/10.1000/cited."]),
        Text(LEFT, 90, ["^{1}https://doi.org/10.1000/noted"], 7),
        section(RIGHT, 600, "References"),
        Text(RIGHT, 580, ["doi:10.1000/listed"], 8),
    ]
    metadata = paper(*cited).metadata
    assert (metadata.doi, metadata.arxiv_id, metadata.year) == (None, None, None)
    assert paper(Text(LEFT, 780, ["DOI: 10.1000/Own.1"], 8), *cited).metadata.doi == "10.1000/own.1"


def test_an_example_paper_keeps_its_appendix():
    document = read("pdf", (EXAMPLES / "birdsong.pdf").read_bytes())
    assert evidence(document, "A100").section == "A Training Details"
    assert document.metadata.abstract.startswith("This paper is made up")
    assert document.metadata.abstract.endswith("on quiet ones.")
    assert "TPU" not in document.text


def scan(stamp=""):
    out = io.BytesIO()
    canvas = Canvas(out)
    canvas.drawImage(ImageReader(Image.new("L", (20, 20))), 0, 0, 500, 800)
    canvas.drawString(100, 400, stamp)
    canvas.save()
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "cause", "status"),
    [
        (b"", "empty", "failed"),
        (pdf(FRONT)[:600], "cut off", "failed"),
        (pdf([]), "blank", "no_text"),
        (pdf(FRONT, encrypt="secret"), "password", "failed"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page", "failed"),
        (b"\x89PNG", "not a PDF", "failed"),
        (scan(), "OCR", "no_text"),
        (scan("Downloaded from the library"), "OCR", "no_text"),
    ],
    ids=["empty", "cut", "blank", "locked", "login", "picture", "scan", "stamped scan"],
)
def test_a_bad_file_is_refused_with_its_own_cause(content, cause, status):
    with pytest.raises(UnreadableError, match=cause) as error:
        read("pdf", content)
    assert error.value.status == status


def test_too_many_pages_are_refused():
    document, out = pdfium.PdfDocument.new(), io.BytesIO()
    for _ in range(MAX_PAGES + 1):
        document.new_page(10, 10).close()
    document.save(out)
    with pytest.raises(UnreadableError, match="limit of 10,000"):
        read("pdf", out.getvalue())
