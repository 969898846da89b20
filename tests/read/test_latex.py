import gzip
import io
import tarfile
import zipfile

import pytest

from kgbuild.errors import UnreadableError
from kgbuild.read import find_files, load_sources, read_source
from tests.read.samples import FILLER, LEFT, Text, evidence, pdf, read, sentences, tar_gz, write_files

PROJECT = {
    "main.tex": r"""\documentclass{article}
\usepackage{names}
\newcommand{\cards}[2][8]{#1$\times$#2}
\title{Counting \textbf{Boats}\\ in Fog\thanks{Made up.}}
\author{Forename Surname \\ Harbour \and Given Family}
\begin{document}\maketitle
\begin{abstract}We count boats.\end{abstract}
\section{Experiments}
\input{parts/setup}
% \input{old}
\appendix\section{More}We also tried one T4.
\begin{thebibliography}{1}\bibitem{a} Caffe on a K80.\end{thebibliography}
\end{document}
""",
    "names.sty": r"\newcommand{\gpu}{A100\xspace}" + "\n",
    "parts/setup.tex": "\\subsection{Setup}\nWe trained on \\cards{\\gpu} GPUs% not K80s\n\\ for a day.\n",
    "old.tex": "We trained on a K80.",
}


def document_of(path):
    (source,) = load_sources(path)
    return read_source(source)


def body(latex):
    return sentences(read("latex", rf"\begin{{document}}{latex}\end{{document}}"))


def test_a_folder_is_one_paper(tmp_path):
    write_files(tmp_path, PROJECT)
    assert find_files([tmp_path]) == [tmp_path / "main.tex"]
    document = document_of(tmp_path / "main.tex")
    assert (document.metadata.title, document.metadata.abstract) == (
        "Counting Boats in Fog",
        "We count boats.",
    )
    assert document.metadata.authors == ("Forename Surname", "Given Family")
    found = evidence(document, "A100")
    assert (found.text, found.section) == ("We trained on 8×A100 GPUs for a day.", "1.1 Setup")
    assert evidence(document, "T4").section == "A More"
    assert "K80" not in document.text


def test_archives_give_the_same_document_as_the_folder(tmp_path):
    write_files(tmp_path, PROJECT)
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for name, text in PROJECT.items():
            archive.writestr(f"project/{name}", text)
    (packed,) = load_sources(tmp_path / "main.tex")
    for content in (tar_gz(PROJECT), zipped.getvalue(), gzip.compress(packed.content)):
        assert read("latex_archive", content) == read_source(packed)


def test_the_content_changes_with_an_included_file(tmp_path):
    write_files(tmp_path, PROJECT)
    (before,) = load_sources(tmp_path / "main.tex")
    write_files(tmp_path, {"parts/setup.tex": "We trained on one H100."})
    (after,) = load_sources(tmp_path / "main.tex")
    assert before.content != after.content


def test_input_stays_inside_the_papers_folder_and_ends(tmp_path):
    inputs = rf"\input{{../outside}} \input{{{tmp_path}/outside}} \input{{link}} \input{{main}}"
    main = rf"\documentclass{{article}}\begin{{document}}We count. {inputs}\end{{document}}"
    write_files(tmp_path, {"outside.tex": "OUTSIDE", "paper/main.tex": main})
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "outside.tex")
    assert document_of(tmp_path / "paper/main.tex").text == "We count."


def test_a_one_page_pdf_beside_latex_is_a_figure(tmp_path):
    page = [Text(LEFT, 700, FILLER)]
    figure = r"\documentclass[tikz]{standalone}\begin{document}A\end{document}"
    files = {"figures/plot.pdf": pdf(page), "figures/plot.tex": figure, "related.pdf": pdf(page, page)}
    write_files(tmp_path / "paper", PROJECT | files)
    write_files(tmp_path, {"short.pdf": pdf(page)})
    found = [path.relative_to(tmp_path).as_posix() for path in find_files([tmp_path])]
    assert found == ["paper/main.tex", "paper/related.pdf", "short.pdf"]


def test_switched_off_text_is_left_out(tmp_path):
    text = r"A \iffalse K80 \ifx a b K80\fi K80 \else T4 \fi\begin{comment} K80 \end{comment} at 5\% load."
    write_files(tmp_path, {"a.tex": rf"\documentclass{{article}}\begin{{document}}{text}\end{{document}}"})
    assert document_of(tmp_path / "a.tex").text == "A T4 at 5% load."


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"We used \textsc{PyTorch}\footnote{Version 2.} here.", ["We used PyTorch here.", "Version 2."]),
        (r"It has $40\,\mathrm{GB}$, or \SI{40}{\giga\byte}.", ["It has 40 GB, or 40 GB."]),
        (
            r"Weights \& Biases~\citep[p.~2]{wandb} ran na\"ively.",
            ["Weights & Biases [citation] ran naïvely."],
        ),
        (r"We used 4\texttimes{}V100 and 2 $\times$ T4.", ["We used 4×V100 and 2 × T4."]),
        (r"\def\n{16}We used \n~cards.", ["We used 16 cards."]),
        (r"We use \href{https://example.org}{JAX} and \texttt{flash\_attn}.", ["We use JAX and flash_attn."]),
        (r"\paragraph{Compute} We used one T4.", ["Compute", "We used one T4."]),
        (r"\begin{tabular}{ll}\toprule GPU & \multicolumn{1}{c}{T4}\\ \end{tabular}", ["GPU | T4"]),
        (
            r"We used \begin{figure}[t]\includegraphics{k80}\caption{Boats.}\end{figure} one T4.",
            ["We used one T4.", "Boats."],
        ),
        (r"\def\loop{\loop\loop}We used \loop one T4.", ["We used one T4."]),
    ],
)
def test_markup_becomes_the_printed_words(latex, expected):
    assert body(latex) == expected


def test_macros_that_grow_without_end_are_refused():
    definitions = "".join(
        rf"\def\{name}{{{(chr(92) + inner) * 200}}}" for name, inner in ("ab", "bc", "cd", "de")
    )
    with pytest.raises(UnreadableError, match="without end"):
        body(definitions + r"\a")


def test_deep_nesting_is_refused():
    for latex in ("{" * 500 + "}" * 500, r"\begin{a}" * 2000):
        with pytest.raises(UnreadableError, match="limit of 100"):
            body(latex)


def test_bad_archives_are_refused_with_their_cause():
    huge = tarfile.TarInfo("main.tex")
    huge.size = 2_000_000_000
    for content, cause in [
        (tar_gz(PROJECT)[:200], "cut off"),
        (tar_gz({"paper.pdf": "%PDF-"}), "unpack it"),
        (gzip.compress(huge.tobuf()), "limit of 1,000 MB"),
    ]:
        with pytest.raises(UnreadableError, match=cause):
            read("latex_archive", content)
