"""What an ingest of PDFs costs, beside bare pypdfium2 and a BERT-base token classifier.

    python -m benchmarks.ingest PAPERS [--scorer SCRIPT --labels FILE]

The first PDFs, one for each worker, take the cost of starting up and count in no figure but the scores.
From a whole command, a run of the same command on those alone is subtracted.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median

import pypdfium2

from benchmarks.measuring import QUESTION, in_fresh_process, print_table, run_kgbuild, scratch_folder
from benchmarks.stages import time_bare, time_stages, time_token_classifier
from kgbuild.ner.config import SHIPPED_EXTRACTOR

PARTS = ("no-screen", "bert", "turns", "start-up", "long-pdf")
REPEATS = 3
TURNS = 5


@dataclass(frozen=True, slots=True)
class Cost:
    """Of all the papers that count."""

    cpu_seconds: float
    wall_seconds: float | None = None  # None for one thread, where it is the CPU time
    peak_mb: float | None = None


@dataclass(frozen=True, slots=True)
class Bench:
    warm_up: Sequence[Path]
    pdfs: Sequence[Path]
    extractor: Path
    scratch: Path

    def ingest(self, graph: str, pdfs: Sequence[Path], *flags: str) -> Cost:
        """A whole `kgbuild ingest` into a new graph, less its start-up."""

        def run(name: str, paths: Sequence[Path]) -> tuple[float, float, float]:
            options = ["--workers", len(self.warm_up), "--device", "cpu", "--extractor", self.extractor]
            run = run_kgbuild("ingest", "--graph", self.scratch / name, *options, *flags, *paths)
            return run.cpu_seconds, run.wall_seconds, run.total_mb

        start_cpu, start_wall, _ = run(f"{graph}-start", self.warm_up)
        cpu, wall, peak_mb = run(graph, [*self.warm_up, *pdfs])
        return Cost(cpu - start_cpu, wall - start_wall, peak_mb)

    def stages(self, pdfs: Sequence[Path]) -> dict[str, Cost]:
        bare, bare_mb = in_fresh_process(time_bare, self.warm_up, pdfs)
        stages, stages_mb = in_fresh_process(time_stages, self.warm_up, pdfs, self.extractor)
        return {
            "bare pypdfium2": Cost(bare, peak_mb=bare_mb),
            **{f"kgbuild: {name}": Cost(seconds) for name, seconds in stages.items()},
            "kgbuild: these stages in one process": Cost(sum(stages.values()), peak_mb=stages_mb),
        }


def main() -> None:
    options = parse_options()
    pdfs = sorted(options.papers.glob("*.pdf"))[: options.limit]
    if len(pdfs) <= options.workers:
        sys.exit(f"{options.papers} has {len(pdfs)} PDFs; it needs more than one for each worker")
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
    with scratch_folder() as scratch:
        bench = Bench(pdfs[: options.workers], pdfs[options.workers :], options.extractor, Path(scratch))
        stages = bench.stages(bench.pdfs)
        costs = stages | {"`kgbuild ingest`": bench.ingest("screen", bench.pdfs)}
        if "no-screen" not in options.skip:
            costs["`kgbuild ingest --no-screen`"] = bench.ingest("no-screen", bench.pdfs, "--no-screen")
        if "bert" not in options.skip:
            seconds, peak_mb = in_fresh_process(
                time_token_classifier, bench.pdfs, options.bert, options.bert_sentences
            )
            costs[f"{options.bert}, every sentence"] = Cost(seconds, peak_mb=peak_mb)
        print(f"{len(bench.pdfs)} PDFs of {count_pages(bench.pdfs):,} pages; {options.workers} workers\n")
        print_costs(costs, len(bench.pdfs))
        if "turns" not in options.skip:
            print_table(["Turn", "bare pypdfium2", "`kgbuild ingest`", "Times bare"], turns(bench))
        if options.scorer:
            print_scores(bench, options.scorer, options.labels)
        if "start-up" not in options.skip:
            print_table(["Start-up included", "Wall time"], start_up_times(bench))
        if "long-pdf" not in options.skip:
            print_long_pdf(bench, stages, options.pages)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("papers", type=Path, help="a folder of PDFs")
    parser.add_argument("--scorer", type=Path, help="a script, run as SCRIPT LABELS RECORDS")
    parser.add_argument("--labels", type=Path, help="the right facts, for the scorer")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--extractor", type=Path, default=SHIPPED_EXTRACTOR)
    parser.add_argument("--limit", type=int, help="take only so many PDFs")
    parser.add_argument("--bert", default="google-bert/bert-base-cased", help="a hub name or a folder")
    parser.add_argument("--bert-sentences", type=int, default=640, help="the size of its sample")
    parser.add_argument("--pages", type=int, default=1000, help="the length of the long PDF")
    parser.add_argument("--skip", nargs="+", choices=PARTS, default=[])
    options = parser.parse_args()
    if bool(options.scorer) != bool(options.labels):
        parser.error("--scorer and --labels go together")
    return options


def print_costs(costs: dict[str, Cost], n_papers: int) -> None:
    bare = costs["bare pypdfium2"].cpu_seconds
    print_table(
        ["", "CPU a paper", "Times bare", "Papers a second", "Peak memory"],
        (
            [
                name,
                f"{cost.cpu_seconds / n_papers * 1000:,.1f} ms",
                f"{cost.cpu_seconds / bare:.2f}",
                f"{n_papers / (cost.wall_seconds or cost.cpu_seconds):.2f}" if cost.peak_mb else "",
                f"{cost.peak_mb:,.0f} MB" if cost.peak_mb else "",
            ]
            for name, cost in costs.items()
        ),
    )


def turns(bench: Bench) -> Iterator[list[str]]:
    """A shared machine's speed drifts, so the ratio that matters is taken again and again."""
    for turn in range(1, TURNS + 1):
        bare, _ = in_fresh_process(time_bare, bench.warm_up, bench.pdfs)
        ingest = bench.ingest(f"turn-{turn}", bench.pdfs).cpu_seconds
        a_paper = [f"{seconds / len(bench.pdfs) * 1000:.1f} ms" for seconds in (bare, ingest)]
        yield [str(turn), *a_paper, f"{ingest / bare:.2f}"]


def print_scores(bench: Bench, scorer: Path, labels: Path) -> None:
    for graph in (bench.scratch / "screen", bench.scratch / "no-screen"):
        if graph.exists():
            records = graph.with_suffix(".jsonl")
            run_kgbuild("export", "--graph", graph, "--format", "jsonl", "-o", records)
            print(f"Scores, {graph.name}:", flush=True)
            subprocess.run([sys.executable, scorer, labels, records], check=True)
            print()


def start_up_times(bench: Bench) -> Iterator[tuple[str, str]]:
    def median_time(*arguments: object) -> str:
        return f"{median(run_kgbuild(*arguments).wall_seconds for _ in range(REPEATS)):.2f} s"

    usual_pdf = sorted(bench.pdfs, key=lambda pdf: count_pages([pdf]))[len(bench.pdfs) // 2]
    yield (
        f"`kgbuild extract` on a PDF of {count_pages([usual_pdf])} pages",
        median_time("extract", usual_pdf, "--extractor", bench.extractor),
    )
    ask = ("ask", QUESTION, "--graph", bench.scratch / "screen")
    yield "`kgbuild ask`, building its index", f"{run_kgbuild(*ask).wall_seconds:.2f} s"
    yield "`kgbuild ask`", median_time(*ask)
    yield "`kgbuild --help`", median_time("--help")


def print_long_pdf(bench: Bench, short: dict[str, Cost], n_pages: int) -> None:
    """The same papers as one PDF, and as the files they came in."""
    path = bench.scratch / "long.pdf"
    with closing(pypdfium2.PdfDocument.new()) as joined:
        papers = cycle(bench.pdfs)
        while len(joined) < n_pages:
            with closing(pypdfium2.PdfDocument(next(papers))) as paper:
                joined.import_pages(paper, list(range(min(len(paper), n_pages - len(joined)))))
        joined.save(path)
    long, n_short_pages = bench.stages([path]), count_pages(bench.pdfs)

    def a_page(cost: Cost, n_pages: int) -> str:
        return f"{cost.cpu_seconds / n_pages * 1000:.2f} ms" + (
            f", {cost.peak_mb:,.0f} MB" if cost.peak_mb else ""
        )

    print_table(
        ["CPU a page, peak memory", f"{len(bench.pdfs)} PDFs", f"One PDF of {n_pages:,} pages"],
        ([name, a_page(short[name], n_short_pages), a_page(long[name], n_pages)] for name in short),
    )


def count_pages(paths: Sequence[Path]) -> int:
    return sum(len(pypdfium2.PdfDocument(path)) for path in paths)


if __name__ == "__main__":
    main()
