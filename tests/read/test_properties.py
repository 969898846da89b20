"""Whatever the input, a reader gives a well-formed document or a named error."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.errors import UnreadableError
from kgbuild.read.characters import clean
from tests.read import test_latex, test_markup, test_pdf, test_text
from tests.read.samples import LEFT, Text, pdf, read, sentences, tar_gz

SAMPLES = test_markup.SAMPLES | {
    "pdf": (
        "pdf",
        pdf([*test_pdf.FRONT, Text(LEFT, 600, ["One A10^{2} ran Deep-", "Speed."])], pageCompression=0),
    ),
    "text": ("text", test_text.PAPER.encode()),
    "latex": ("latex", test_latex.PROJECT["main.tex"].encode()),
    "archive": ("latex_archive", tar_gz(test_latex.PROJECT)),
    "jsonl": ("jsonl", b'{"id": "2105.00001", "title": "Boats", "year": 2021, "text": "We used one T4."}'),
}
PIECES = [
    *"\n\r\f\t .-–#*$^{}[]|\\%1aA²ﬁ\xad\0",
    "\n\n",
    "References",
    "Abstract",
    "We ran",
    "2020",
    "Table 1: ",
]
seeded = settings(derandomize=True, deadline=None, max_examples=80)


def check(format, content):
    try:
        document = read(format, content)
    except UnreadableError as error:
        assert "; " in str(error), "a cause, then what to do"
        assert "\n" not in str(error)
        return
    parts = sentences(document)
    assert " ".join(parts) == document.text.replace("\n", " ")
    assert all(part and part == " ".join(part.split()) for part in parts)
    for places in (document.pages, document.sections):
        offsets = [offset for offset, _ in places]
        assert offsets == sorted(offsets)
        assert all(0 <= offset < len(document.text) for offset in offsets)
    document.text.encode()


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(place=st.floats(0, 1), lost=st.sampled_from([0, 1, 5, 40, 10**6]), noise=st.binary(max_size=3))
def test_damaged_files(name, place, lost, noise):
    format, content = SAMPLES[name]
    cut = int(place * len(content))
    check(format, content[:cut] + noise + content[cut + lost :])


@pytest.mark.parametrize(
    ("format", "opening"), [("text", ""), ("markdown", ""), ("latex", r"\begin{document}")]
)
@seeded
@given(pieces=st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=40))
def test_any_text(format, opening, pieces):
    check(format, opening + "".join(pieces))


@settings(seeded, max_examples=500)
@given(st.text("aes1 ×“ﬁＡ𝐱²⁴´¨‐\xa0\u0301\u212b\ufffe\t", max_size=6))
def test_an_invisible_character_changes_nothing_in_clean_text(text):
    # It also keeps `clean` from its short way, so this holds the short way to the long one.
    assert clean(text) == clean(text + "\u200b")
