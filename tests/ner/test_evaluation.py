import json
import re
import subprocess
import sys
from random import Random

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import kgbuild
from kgbuild.cli import evaluating


def row(marked, paper=None):
    """A doccano row from text with marks such as [Deep Pear:Tool]."""
    text, labels = "", []
    for plain, name, kind in re.findall(r"([^[]*)(?:\[(.*?):(\w+)\])?", marked):
        text += plain + name
        labels += [[len(text) - len(name), len(text), kind]] if kind else []
    return {"text": text, "label": labels, "Comments": {"paper_id": paper}}


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def score(folder, labelled, predicted):
    return kgbuild.evaluate(
        write(folder / "a.jsonl", labelled), predicted=write(folder / "b.jsonl", predicted)
    )


def pick(scores, keys):
    return [scores[key] for key in keys.split()]


def test_scores_and_the_five_errors(tmp_path):
    labelled = row("[a:X] [b:X] c [d e:X] [f:X] [g h:Y] [i:Y]")
    predicted = row("[a:X] b [c:Y] [d:X] e [f:Y] g [h:X] i")
    overall, x, y = score(tmp_path, [labelled], [predicted])
    assert pick(overall, "type labelled predicted") == ["all", 6, 5]
    assert pick(overall, "exact_precision exact_recall exact_f1") == [20, 16.67, 18.18]
    assert pick(overall, "partial_precision partial_recall partial_f1") == [40, 33.33, 36.36]
    errors = "missing extra wrong_boundary wrong_type wrong_both"
    assert pick(x, errors) == [1, 0, 1, 1, 0] and pick(y, errors) == [1, 1, 0, 0, 1]
    assert pick(x, "type exact_precision exact_recall partial_f1") == ["X", 33.33, 25, 57.14]


def test_a_span_matches_once_and_a_stray_space_costs_nothing(tmp_path):
    scores = score(tmp_path, [row("[a b:X] c[ d:X][ :X]e")], [row("[a:X] [b:X] c [d:X] e")])
    assert pick(scores.rows[0], "labelled exact_recall partial_precision extra") == [2, 50, 66.67, 1]
    assert "Spans over white space alone are not counted: 1." in scores.notes


def test_consistency_is_judged_within_a_document(tmp_path):
    labelled = [row("[a:X] [b:X] [c:X]", paper) for paper in "pqp"]
    predicted = [row("[a:X] [b:X] [c:X]"), row("[a:Y] [b:Y] [c:Y]"), row("[a:X] [b:Y] c")]
    overall = score(tmp_path, labelled, predicted).rows[0]
    assert pick(overall, "predicted_repeats inconsistent inconsistent_percent") == [2, 1, 50]
    assert pick(overall, "labelled_repeats partly_found partly_found_percent") == [3, 2, 66.67]


def test_the_interval_is_seeded_and_resamples_documents(tmp_path):
    def interval(n_documents):
        labelled = [row("[a:X]", f"p{n % n_documents}") for n in range(400)]
        predicted = [row("[a:X]" if n % 2 else "[a:Y]") for n in range(400)]
        return pick(score(tmp_path, labelled, predicted).rows[0], "exact_f1_low exact_f1_high")

    # Binomial: 50 ± 1.96 × 50 / √n.
    assert interval(400) == interval(400) == pytest.approx([45.1, 54.9], abs=0.6)
    assert interval(50) == pytest.approx([36.1, 63.9], abs=2.2)
    assert interval(2) == [None, None]


def test_predictions_may_break_and_space_the_text_otherwise(tmp_path):
    scores = score(tmp_path, [row("( [a:X] ) ."), row(""), row("[b:X]")], [row("([a:X]). [b:X]")])
    assert scores.rows[0]["exact_f1"] == 100


@pytest.mark.parametrize(
    ("labelled", "predicted", "message"),
    [
        (["[a:X]", "b"], ["a", "c"], "has 'c' in sentence 2 where .* has 'b' in sentence 2"),
        (["[a:X]", "b"], ["a"], "b.jsonl has ended where"),
        (["a"], ["[a:X]"], "has no labels"),
    ],
)
def test_files_that_cannot_be_compared_are_refused(tmp_path, labelled, predicted, message):
    with pytest.raises(kgbuild.UsageError, match=message):
        score(tmp_path, map(row, labelled), map(row, predicted))


LABELS = st.lists(
    st.builds(
        lambda a, n, kind: [a, a + n, kind], st.integers(0, 8), st.integers(2, 5), st.sampled_from("XY")
    ),
    min_size=1,
)


@settings(derandomize=True, deadline=None)
@given(LABELS, LABELS)
def test_every_span_is_right_or_in_one_error(tmp_path_factory, labelled, predicted):
    rows = ([{"text": "a b c d e f g", "label": labels}] for labels in (labelled, predicted))
    overall = score(tmp_path_factory.getbasetemp(), *rows).rows[0]
    n_exact = round(overall["exact_recall"] * overall["labelled"] / 100)
    n_paired = n_exact + sum(pick(overall, "wrong_boundary wrong_type wrong_both"))
    assert pick(overall, "labelled predicted") == [n_paired + n for n in pick(overall, "missing extra")]


def test_the_extractor_scores_as_its_own_predictions_do(tmp_path):
    marked = ["We trained on [8:Count] [A100 GPUs:Chip].", "The code uses [PyTorch:Tool].", "It rained."]
    data = write(tmp_path / "a.jsonl", map(row, marked, ["p", None, "p"]))
    predicted = kgbuild.predict(data)
    scores = kgbuild.evaluate(data)
    assert scores == kgbuild.evaluate(data, predicted=write(tmp_path / "b.jsonl", predicted))
    assert scores.rows[0]["wrong_type"] >= 2 and "Software-Entity" in scores.notes[-1]


def test_the_command_gives_scripts_and_people_every_figure(tmp_path):
    scores = score(tmp_path, [row("[a:X] [b:Y]")], [row("[a:X] b")])
    app = typer.Typer()
    app.command()(evaluating.evaluate)
    words = [str(tmp_path / "a.jsonl"), "--predicted", str(tmp_path / "b.jsonl")]
    assert json.loads(CliRunner().invoke(app, [*words, "--format", "json"]).stdout) == list(scores)
    tables = [table.splitlines() for table in CliRunner().invoke(app, words).stdout.split("\n\n")]
    assert tables[0][1].split() == ["all", "100.0", "50.0", "66.67", "2"]
    assert sum(table[0].count("\t") for table in tables) == len(scores.columns) - 1


@pytest.mark.extended
def test_f1_equals_the_reference_scorers(shared, tmp_path):
    lines = (shared / "datasets" / "sh-ner" / "train.jsonl").read_text("utf-8").split("\n")
    labelled, random = [json.loads(line) for line in lines[:-1:4]], Random(0)

    def spoil(text, start, end, kind):
        start = max(0, start + random.choice([0, 0, 0, -9, -1]))
        end = min(len(text), max(start + 1, end + random.choice([0, 0, 0, -4, 9])))
        return [start, end, random.choice([kind] * 5 + ["Device-Count"])]

    predicted = [
        r | {"label": [spoil(r["text"], *x) for x in r["label"] for _ in range(random.choice([0, 1, 1, 2]))]}
        for r in labelled
    ]
    ours = {r["type"]: pick(r, "exact_f1 partial_f1") for r in score(tmp_path, labelled, predicted)}
    command = [sys.executable, shared / "eval" / "score_spans.py", tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    theirs = {w[0]: [float(w[3]), float(w[6])] for w in map(str.split, printed.splitlines())}
    assert ours == theirs and 20 < ours["all"][0] < ours["all"][1] < 90


@pytest.mark.extended
def test_inconsistency_is_counted_as_in_the_papers_table_6(shared):
    path = shared / "datasets" / "scierc" / "train.jsonl"
    overall = kgbuild.evaluate(path, predicted=path).rows[0]
    assert (overall["inconsistent"], overall["inconsistent_percent"]) == (28, pytest.approx(5.6, abs=0.06))
