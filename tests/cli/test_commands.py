import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import kgbuild
from kgbuild.cli.output import print_table
from tests.conftest import EXAMPLES


def test_the_headline_question(run, examples_graph):
    code, out, _ = run(
        "ask", "papers using A100 40GB", "--graph", examples_graph.directory, "--format", "json"
    )
    rows = {Path(row["source"]).name: row for row in json.loads(out)}
    assert code == 0 and rows.keys() == {"birdsong.pdf", "ferry-notices.pdf"}
    assert all(
        "A100" in row["evidence"] and "40G" in row["evidence"] and row["page"] for row in rows.values()
    )


@pytest.mark.parametrize(
    "command",
    [
        ("cypher", "MATCH (p:Paper) RETURN count(p) AS n"),
        ("sparql", "SELECT (COUNT(?p) AS ?n) { ?p a schema:ScholarlyArticle }"),
    ],
)
def test_both_languages_count_the_papers(run, examples_graph, monkeypatch, command):
    monkeypatch.setenv("KGBUILD_GRAPH", str(examples_graph.directory))
    assert run(*command, "--format", "csv")[:2] == (0, "n\r\n5\r\n")


def test_templates_are_listed_with_no_graph_and_run_with_one(run, examples_graph):
    assert "papers_using_device" in run("query")[1].replace("-", "_")
    call = ["query", "papers_using_device", "-p", "device=rtx3090", "--graph", examples_graph.directory]
    assert "Seed Packets" in run(*call)[1] and run(*call)[1] == run(*call, "--sparql")[1]


def test_export_takes_its_format_from_the_suffix_and_spoils_no_file(run, examples_graph, tmp_path):
    graph = ["--graph", examples_graph.directory]
    ids = [json.loads(line)["id"] for line in run("export", "--format", "jsonl", *graph)[1].splitlines()]
    assert len(ids) == 5 and ids == sorted(ids)
    assert run("export", "-o", "graph.TTL", *graph)[:2] == (0, "")
    assert run("export", "-o", "graph.TTL", "--format", "csv", "--base-iri", "urn:x:", *graph)[0] == 2
    assert (tmp_path / "graph.TTL").read_text().startswith("@prefix") and len(list(tmp_path.iterdir())) == 1


def test_ingest_reports_findings_failures_and_a_next_step(run, in_process, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"")
    code, out, said = run("ingest", EXAMPLES, "broken.pdf")
    assert (code, out) == (1, "") and "holds 5 papers" in said and "NVIDIA A100 (4)" in said
    assert "broken.pdf: the file is empty" in said and "kgbuild ask 'papers using NVIDIA A100'" in said
    run("ask", "A100")
    (tmp_path / "broken.pdf").unlink()
    assert run("ingest", ".", EXAMPLES)[0] == 0  # the graph's own files are no papers


def test_extract_gives_a_record_for_every_file(run, in_process, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    code, out, _ = run("extract", "broken.pdf", EXAMPLES / "seed-packets.txt")
    records = {record["status"]: record for record in map(json.loads, out.splitlines())}
    assert code == 1 and not (tmp_path / "kgbuild-graph").exists()
    assert records["failed"]["id"].startswith("file:") and records["failed"]["source"] == "broken.pdf"
    [setup] = records["ok"]["setups"]
    assert (setup["device"], setup["count"], setup["found_by"]) == ("NVIDIA RTX 3090", 1, "model")


def test_a_strict_audit_fails_a_draft_that_leaves_something_out(run, in_process):
    assert run("audit", "--strict", EXAMPLES / "ferry-notices.pdf")[0] == 0
    assert run("audit", "--strict", EXAMPLES / "tide-tables.md")[0] == 1
    assert run("audit", EXAMPLES / "tide-tables.md")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "nowhere"], "nowhere does not exist"),
        (["ingest", ""], "a path is empty"),
        (["ingest", "."], "no papers in ."),
        (["ingest", EXAMPLES, "--device", "cuda:99"], "no device 'cuda:99'"),
        (["ingest", EXAMPLES, "--extractor", "."], "no extractor folder"),
        (["ingest", EXAMPLES, "--metadata", "none.csv"], "none.csv"),
        (["ingest", EXAMPLES, "--graph", __file__], "cannot keep a graph"),
        (["predict", "none.jsonl"], "none.jsonl"),
        (["query", "x", "-p", "device"], "key=value"),
        *[
            ([name], "there is no graph")
            for name in ("export", "status", "audit", "relink", "serve", "names", "report")
        ],
        *[
            ([name, "x"], "there is no graph")
            for name in ("ask", "cypher", "sparql", "query", "remove", "show")
        ],
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(run, tmp_path, arguments, cause):
    code, out, said = run(*arguments)
    assert (code, out, said.count("\n")) == (2, "", 1) and cause in said
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("language", ["cypher", "sparql"])
def test_a_broken_query_gets_one_line(run, examples_graph, language):
    code, out, said = run(language, "SELECT (", "--graph", examples_graph.directory)
    assert (code, out, said.count("\n")) == (2, "", 1)


def test_a_damaged_store_gets_one_line(run, tmp_path):
    (tmp_path / "store.sqlite").write_text("not a database, though long enough to be taken for one" * 9)
    code, _, said = run("status", "--graph", ".")
    assert (code, said.count("\n")) == (1, 1) and "store.sqlite" in said


@pytest.mark.parametrize("columns", [20, 200])
def test_text_stays_text_in_a_terminal_and_fits_it(monkeypatch, capsys, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_table(
        kgbuild.Table(("title", "n"), ({"title": "[red]a[/x] :smile: \x1b]0;owned\x07", "n": 1},)), "table"
    )
    out = capsys.readouterr().out
    assert "[red]a[/x]" in out and ":smile:" in out and "\x1b]" not in out and "\x07" not in out


def test_text_stays_text_in_a_spreadsheet(capsys):
    print_table(kgbuild.Table(("title", "n"), ({"title": '=1+1,"x"\ny', "n": -1},)), "csv")
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == [["title", "n"], ['\'=1+1,"x"\ny', "-1"]]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "numpy", "ladybug", "rdflib", "pypdfium2"}),
        (["ask", "A100 40GB"], {"torch", "onnxruntime", "rdflib", "pypdfium2"}),
        (["show", "birdsong.pdf"], {"torch", "onnxruntime", "ladybug", "rdflib", "pypdfium2"}),
        (["ingest", EXAMPLES], {"torch", "onnxruntime"}),
    ],
)
def test_commands_import_only_what_they_need(examples_graph, monkeypatch, arguments, unwanted):
    monkeypatch.setenv("KGBUILD_GRAPH", str(examples_graph.directory))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # workers inherit it
    done = subprocess.run(
        [sys.executable, "-m", "kgbuild", *arguments], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & unwanted


def test_a_plain_script_extracts_from_a_string_and_a_file_without_transformers_or_telemetry(tmp_path):
    script = f"""
import sys, kgbuild
[setup] = kgbuild.extract_text("We trained on 8xA100-40G.").setups
[record] = kgbuild.extract({str(EXAMPLES / "seed-packets.txt")!r})
print(setup.device, setup.count, setup.memory_gb, record.year, "transformers" in sys.modules)
"""
    (tmp_path / "script.py").write_text(script)
    (home := tmp_path / "home").mkdir()
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], env={"HOME": home}, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("NVIDIA A100 8 40 2021 False\n", "")
    assert not list(home.iterdir())  # onnxruntime's telemetry would keep a device id here


def test_the_version_names_the_extractor_that_papers_remember(run, examples_graph):
    code, out, _ = run("--version")
    assert code == 0 and out.startswith("kgbuild 0.")
    assert out.split()[-1] == next(examples_graph.records()).extractor
