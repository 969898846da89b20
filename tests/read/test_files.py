import gzip
import json
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kgbuild.errors import UnreadableError, UsageError
from kgbuild.read import find_files, load_sources, metadata_from_name, read_source
from kgbuild.read.limits import MAX_FILE_BYTES
from kgbuild.records import Metadata
from tests.read.samples import write_files

LINES = "".join(
    json.dumps({"id": f"2105.0000{n}", "text": f"We used {n} GPUs."}) + "\r\n\r\n" for n in (1, 2)
)


def test_a_folder_gives_its_papers_once_and_in_order(tmp_path):
    papers = ["B.PDF", "a.txt", "old.doc", "sub/c.Tei.XML", "sub/d.jsonl.xz", "sub/page.html"]
    others = ["._a.txt", ".git/e.txt", "README.md", "plot.png", "~$draft.docx", "sub/page_files/frame.html"]
    others += ["graph/store.sqlite", "graph/indexes/current.json"]
    write_files(tmp_path, dict.fromkeys(papers + others, "text"))
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert find_files([tmp_path, tmp_path / "a.txt"]) == [tmp_path / name for name in papers]


def test_a_missing_path_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        find_files([tmp_path / "absent"])


def test_files_that_cannot_be_loaded_say_why(tmp_path):
    write_files(tmp_path, {"plot.png": "x", "huge.pdf": "", "empty.jsonl": ""})
    os.truncate(tmp_path / "huge.pdf", MAX_FILE_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.pdf")
    (tmp_path / "gone.pdf").symlink_to(tmp_path / "absent")
    causes = {
        "plot.png": "does not read '.png'",
        "huge.pdf": "limit of 1,000 MB",
        "empty.jsonl": "empty",
        "pipe.pdf": "pipe",
        "gone.pdf": "cannot be opened",
    }
    for name, cause in causes.items():
        with pytest.raises(UnreadableError, match=cause):
            list(load_sources(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "compress"), [("a.jsonl", bytes), ("a.JSONL.GZ", gzip.compress), ("a.jsonl.xz", lzma.compress)]
)
def test_json_lines_hold_one_paper_a_line(tmp_path, name, compress):
    (tmp_path / name).write_bytes(compress(LINES.encode("utf-8-sig")))
    sources = list(load_sources(tmp_path / name))
    assert [source.member for source in sources] == ["2105.00001", "2105.00002"]
    document = read_source(sources[1])
    assert (document.text, document.metadata.arxiv_id) == ("We used 2 GPUs.", "2105.00002")


def test_a_lines_text_may_be_markdown(tmp_path):
    text = (
        "---\ntitle: Boats\n---\n\n## Setup\n\nWe used one T4.\n\n## References\n\n- \\[1\\] Caffe, 2016.\n"
    )
    write_files(tmp_path, {"a.jsonl": json.dumps({"id": "a", "text": text})})
    (source,) = load_sources(tmp_path / "a.jsonl")
    assert read_source(source).text == "Boats\nSetup\nWe used one T4."


def test_a_bad_line_fails_alone_and_repeated_ids_stay_apart(tmp_path):
    write_files(tmp_path, {"a.jsonl": '{"id": 1, "text": "One."}\n{"text": \n{"id": 1, "text": "Two."}\n'})
    first, bad, last = load_sources(tmp_path / "a.jsonl")
    assert (first.member, bad.member, last.member) == ("1", "line 2", "1 (line 3)")
    assert read_source(last).text == "Two."
    with pytest.raises(UnreadableError, match="no paper"):
        read_source(bad)


def test_a_cut_off_stream_gives_its_first_papers(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(LINES.encode())[:-6])
    sources = load_sources(tmp_path / "a.jsonl.gz")
    assert next(sources).member == "2105.00001"
    with pytest.raises(UnreadableError, match="cut off"):
        list(sources)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("arxiv_2105.00001v3.pdf", Metadata(arxiv_id="2105.00001", arxiv_version=3, year=2021)),
        ("2105.00001/main.tex", Metadata(arxiv_id="2105.00001", year=2021)),
        ("2105.00001/related.pdf", Metadata()),
        ("2022.emnlp-main.3.tei.xml", Metadata(acl_id="2022.emnlp-main.3", year=2022)),
        ("N18-3011.pdf", Metadata(acl_id="N18-3011", year=2018)),
        ("2023.12345.pdf", Metadata()),
        ("2021.03.04.433887v1.full.pdf", Metadata()),
        ("10.1109_ACCESS.2012.12345.pdf", Metadata()),
        ("scan-20230104.1234.pdf", Metadata()),
    ],
)
def test_ids_in_file_names(name, expected):
    assert metadata_from_name(Path(name)) == expected


def test_importing_the_package_imports_no_parser():
    script = "import sys, kgbuild.read; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"pypdfium2", "lxml", "markdown_it", "pylatexenc"} & set(modules.split())
