"""The program judge: the shipped one on made-up names, and a small one from fit to use."""

import itertools
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.link.distant_labels import distant_labels
from kgbuild.ner.config import SHIPPED_EXTRACTOR
from kgbuild.ner.program_candidates import name_key
from kgbuild.ner.programs import PROGRAMS_FILE, ProgramJudge
from kgbuild.ner.training.judge_fitting import fit_judge, shipped_labels
from kgbuild.read.text import read_text
from kgbuild.records import DEVICE, SOFTWARE, Document, Mention
from tests.link.marked_names import link, shipped, used

OPENING = "The study took two years. " * 70  # a name in the abstract is likely the paper's own method


@pytest.fixture(scope="module")
def judge():
    return ProgramJudge.load(SHIPPED_EXTRACTOR / PROGRAMS_FILE)


def marked(text, *names):
    spans = [(text.index(name), text.index(name) + len(name)) for name in names]
    return Document(text, ((0, len(text)),)), [Mention(*span, SOFTWARE, {SOFTWARE: 0.9}) for span in spans]


@pytest.mark.parametrize(
    "text",
    [
        "We mesh the parts with the «Quillmesh» library.",
        "We use «Quillmesh» (Lee et al., 2021), an open-source meshing library.",
        "The grid was implemented in «Quillmesh» 2.4.1.",
        "Short contigs were joined with Quillmesh (v2.4.1) using default settings.",
        "Splines were fitted with the ‘Quillmesh’ package in R.",
        "Reads were trimmed using Quillmesh v1.2.",
        "Outlines were traced with the Quillmesh plugin.",
    ],
)
def test_a_program_in_no_list_becomes_a_fact_even_if_the_span_model_passed_it_over(judge, text):
    tools = link(OPENING + text, judge=judge).facts.software
    assert used(tool for tool in tools if not tool.catalogued) == ["Quillmesh"]


@pytest.mark.parametrize(
    "text",
    [
        "We use «BrindleNet» (Lee et al., 2020) as our encoder.",
        "We evaluate on the «Brindle» v2.0 dataset.",
        "We report the «Brindle» score of each summary.",
        "We propose «BRINDLE», a new training framework.",
        "We use the «open source» toolkit.",
        "ours with tuning 3.9 3.5 «Brindle» 4.01 3.84 4.05",
        "Hits were looked up in the Brindle database (version 5.2).",
        "A Brindle-seq library was sequenced for each sample.",
        "This work was funded by the Brindle program.",
    ],
)
def test_models_metrics_data_and_goods_are_no_programs(judge, text):
    assert link(OPENING + text, judge=judge).facts.software == ()


def test_every_place_of_a_name_counts_for_each_of_its_mentions(judge):
    def program(more):
        return judge.judge(*marked(f"{OPENING}We also ran Brindle. {more}", "Brindle"))[0].program

    assert program("We trained the Brindle model.") < program("") < program("We use the Brindle toolkit.")


PIECES = [
    "We use ",
    "the ",
    "Quillmesh",
    " library",
    " v1.2.3",
    " (Lee, 2020)",
    ". ",
    "\n\n",
    "İß",
    "-",
    "(",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=20), st.data())
def test_mentions_stay_whole_sorted_and_apart(judge, pieces, data):
    document = read_text("Methods\n\nIt begins. " + "".join(pieces))
    ends = sorted(data.draw(st.sets(st.integers(0, len(document.text)), max_size=6)))
    types = itertools.cycle([SOFTWARE, DEVICE])
    mentions = [Mention(*span, t, {t: 0.9}) for span, t in zip(itertools.pairwise(ends), types, strict=False)]
    judged = judge.judge(document, mentions)
    assert [replace(mention, program=None) for mention in judged if mention.score] == mentions
    assert all(left.char_end <= right.char_start for left, right in itertools.pairwise(judged))
    assert all(m.program is None or (m.type == SOFTWARE and 0 <= m.program <= 1) for m in judged)


def made_up_papers():
    names = [
        "".join(parts).title() for parts in itertools.product("bdfgkl", ["ari", "oku"], ["mo", "zen", "vy"])
    ]
    labels = {name: number % 2 == 0 for number, name in enumerate(names)}
    frames = {True: "We stir the grid by {} daily.", False: "We feed the goats on {} hay."}
    return [marked(frames[label].format(name), name) for name, label in labels.items()], labels


def test_a_fitted_judge_holds_for_unseen_names_and_is_the_same_each_time(tmp_path):
    papers, labels = made_up_papers()
    measured = fit_judge(papers, labels, {"NumPy": True}, tmp_path / "first.json")
    assert (measured.n_names, measured.n_programs, measured.recall) == (36, 18, 100)
    assert measured.average_precision > 95
    fit_judge(papers, labels, {"NumPy": True}, tmp_path / "second.json")
    assert (tmp_path / "first.json").read_bytes() == (tmp_path / "second.json").read_bytes()

    fitted = ProgramJudge.load(tmp_path / "first.json")
    [program] = fitted.judge(*marked("We stir the grid by Wumpet daily.", "Wumpet"))
    [other] = fitted.judge(*marked("We feed the goats on Wumpet hay.", "Wumpet"))
    assert other.program < 0.5 <= program.program


def test_labels_that_the_text_does_not_explain_are_not_measured_as_learned(tmp_path):
    _, labels = made_up_papers()
    labels = {name: sum(map(ord, name[:4])) % 3 == 0 for name in labels}  # alike within a held-out group
    papers = [marked(f"We stir the grid by {name} daily.", name) for name in labels]
    assert fit_judge(papers, labels, {}, tmp_path / "judge.json").average_precision < 75


def test_too_few_papers_give_no_judge(tmp_path):
    papers, labels = made_up_papers()
    assert fit_judge(papers[:5], labels, {}, tmp_path / "judge.json") is None
    assert list(tmp_path.iterdir()) == []


def test_the_labelled_names_are_distinct_and_in_no_catalogue():
    keys = list(map(name_key, shipped_labels()))
    assert len(set(keys)) == len(keys) >= 2000
    assert set(keys).isdisjoint(map(name_key, distant_labels(shipped())))


def test_the_catalogue_labels_no_spelling_that_has_two_meanings():
    labels = distant_labels(shipped())
    assert [labels.get(name) for name in ("sklearn", "BLEU", "Transformers", "Ray")] == [
        True,
        False,
        None,
        None,
    ]


def test_judging_imports_no_training_library():
    code = "import sys, kgbuild.ner.programs; print({'torch', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
