"""The accelerator's way of working, on the CPU."""

import os
import sys
from itertools import count
from pathlib import Path
from random import Random

import pytest

import kgbuild
from kgbuild import KgbuildError, UsageError
from kgbuild.analysis import Analyser, Unread
from kgbuild.ner.config import SHIPPED_EXTRACTOR
from kgbuild.ner.devices import resolve_device
from kgbuild.parallel.team import open_team
from kgbuild.records import Source
from tests.conftest import EXAMPLES
from tests.ingest.stand_ins import Obedient, WithoutDriver
from tests.made_up import paper_text

OBEDIENT = Obedient(SHIPPED_EXTRACTOR, "cpu:0")


def task(sentence):
    return Source(Path("paper.md"), "markdown", paper_text(sentence).encode() if sentence else b""), None


def test_the_facts_are_those_of_the_ordinary_path(request):
    batched = list(kgbuild.extract(EXAMPLES, device="cpu:0", workers=2))
    request.getfixturevalue("in_process")
    assert batched == list(kgbuild.extract(EXAMPLES, device="cpu"))
    assert any(setup.found_by == "model" for record in batched for setup in record.setups)


def test_one_child_tags_whole_batches_and_a_crash_costs_one_paper(monkeypatch):
    monkeypatch.setattr("kgbuild.parallel.team._BATCH_SENTENCES", 5)
    sentences = [f"We ran it {'very ' * n}often." for n in range(30)]
    Random(1).shuffle(sentences)
    sentences[3], sentences[7], sentences[25] = "", "We crash the screen.", "We crash the model."
    with open_team(OBEDIENT, 2) as team:
        results = [result for _, result in team.analyse(map(task, sentences))]
    failed = {n: result.error for n, result in enumerate(results) if isinstance(result, Unread)}
    assert (
        list(failed) == [3, 7, 25]
        and "empty" in failed[3]
        and "crashed" in failed[7]
        and failed[7] == failed[25]
    )
    told = {n: result.mentions[0].probabilities for n, result in enumerate(results) if n not in failed}
    for n in told:
        text = results[n].document.text
        assert sentences[n] in text and told[n]["n_chars"] == len(text)
    [(n_papers, pid)] = {(told[n]["n_papers"], told[n]["pid"]) for n in told if n < 17}
    assert n_papers == 5 and pid != os.getpid()


def test_the_queues_are_bounded_and_no_child_outlives_the_team(monkeypatch):
    monkeypatch.setattr("kgbuild.parallel.team._BATCH_PAPERS", 4)
    drawn = []

    def tasks():
        for n in count():
            drawn.append(n)
            yield task(f"We ran it {n} times.")

    with open_team(OBEDIENT, 1) as team:
        results = team.analyse(tasks())
        for n_done in range(30):
            _, result = next(results)
            assert len(drawn) - n_done <= 16  # four being read, two batches, and four being linked
    with pytest.raises(ProcessLookupError):
        os.kill(result.mentions[0].probabilities["pid"], 0)


def test_a_model_that_cannot_start_ends_the_run_and_blames_no_paper():
    with (
        open_team(WithoutDriver(SHIPPED_EXTRACTOR, "cpu:0"), 1) as team,
        pytest.raises(KgbuildError, match=r"does not start .*CUDA driver"),
    ):
        list(team.analyse([task("We ran it.")]))


def test_a_missing_screen_is_the_extractors_fault(tmp_path):
    with pytest.raises(UsageError, match="damaged"):
        Analyser(tmp_path, "cpu:0").screen(task("We ran it."))


def test_no_workers_is_refused_at_once():
    with pytest.raises(UsageError, match="at least 1"):
        kgbuild.extract(EXAMPLES, workers=0)


def test_with_no_gpu_driver_a_cuda_torch_is_not_imported(monkeypatch, tmp_path):
    monkeypatch.setattr("kgbuild.ner.devices._GPU_DRIVERS", [tmp_path / "driver"])
    monkeypatch.setattr("kgbuild.ner.devices.version", lambda _: "2.13.0+cu130")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert resolve_device("auto") == "cpu"
    (tmp_path / "driver").touch()
    with pytest.raises(ImportError):
        resolve_device("auto")
