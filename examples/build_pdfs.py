"""Builds the PDFs in papers/ from the made-up texts in sources/. Run: python examples/build_pdfs.py"""

from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate

EXAMPLES = Path(__file__).parent
TITLE = ParagraphStyle("title", fontName="Times-Bold", fontSize=16, leading=20, spaceAfter=8)
HEADING = ParagraphStyle(
    "heading", fontName="Times-Bold", fontSize=12, leading=15, spaceBefore=12, spaceAfter=4
)
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=10, leading=12.5, spaceAfter=6)


def build(source: Path, target: Path) -> None:
    story: list[Flowable] = []
    for block in source.read_text("utf-8").strip().split("\n\n"):
        if block.startswith("## A "):  # the appendix
            story.append(PageBreak())
        style = TITLE if block.startswith("# ") else HEADING if block.startswith("## ") else BODY
        story.append(Paragraph(escape(block.lstrip("# ")), style))
    # `invariant` leaves the date out, so that the same text gives the same bytes.
    pdf = SimpleDocTemplate(
        str(target), pagesize=A5, leftMargin=45, rightMargin=45, author="", invariant=True
    )
    pdf.build(story, onFirstPage=number_page, onLaterPages=number_page)


def number_page(canvas: Canvas, pdf: SimpleDocTemplate) -> None:
    canvas.setFont("Times-Roman", 9)
    canvas.drawCentredString(A5[0] / 2, 35, str(pdf.page))


if __name__ == "__main__":
    for source in sorted(EXAMPLES.glob("sources/*.md")):
        build(source, EXAMPLES / "papers" / f"{source.stem}.pdf")
