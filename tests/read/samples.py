"""Small papers for the readers' tests, made with real writers."""

import io
import tarfile
from pathlib import Path
from typing import NamedTuple

from reportlab.pdfgen.canvas import Canvas

from kgbuild.read import read_source
from kgbuild.records import Source

LEFT, RIGHT = 60, 310  # where the two columns start
FILLER = [
    "The method is compared with the usual baselines on three of",
    "the tasks, and the scores are the means of five runs of each of",
    "the models that are named in the text of the paper above.",
]


class Text(NamedTuple):
    """Lines set downward from (x, y). In a line, ^{…} is raised and a leading *…* is bold."""

    x: float
    y: float
    lines: list[str]
    size: float = 9
    font: str = "Times-Roman"
    turned: bool = False


def title(text):
    return Text(LEFT, 720, [text], 16, "Times-Bold")


def section(x, y, text):
    return Text(x, y, [text], 11, "Times-Bold")


def pdf(*pages, **options):
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(595, 842), invariant=True, **options)
    for page in pages:
        for text in page:
            canvas.saveState()
            canvas.translate(text.x, text.y)
            canvas.rotate(90 if text.turned else 0)
            for index, line in enumerate(text.lines):
                _draw(canvas, text, -1.2 * text.size * index, line)
            canvas.restoreState()
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def _draw(canvas, text, y, line):
    pen = canvas.beginText(0, y)
    if line.startswith("*"):
        _, bold, line = line.split("*", 2)
        pen.setFont("Times-Bold", text.size)
        pen.textOut(bold)
    for index, part in enumerate(line.replace("^{", "}").split("}")):
        is_raised = index % 2
        pen.setFont(text.font, text.size * (0.7 if is_raised else 1))
        pen.setRise(text.size * 0.4 * is_raised)
        pen.textOut(part)
    canvas.drawText(pen)


def tar_gz(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            archive.addfile(info, io.BytesIO(text.encode()))
    return out.getvalue()


def read(format, content):
    return read_source(
        Source(Path("paper"), format, content.encode() if isinstance(content, str) else content)
    )


def sentences(document):
    return [document.text[start:end] for start, end in document.sentences]


def evidence(document, words):
    start = document.text.index(words)
    return document.evidence((start, start + len(words)))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
