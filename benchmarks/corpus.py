"""How an ingest scales with workers and with papers, and which facts the screen loses.

    python -m benchmarks.corpus PAPERS.jsonl[.xz] --one-more PAPER

The small corpus is the file's last 200 papers, which the screen must not have been trained on.
Every figure is from a whole `kgbuild ingest`, with its start-up.
"""

import argparse
import json
import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measuring import QUESTION, Run, in_fresh_process, print_table, run_kgbuild, scratch_folder
from kgbuild.ner.config import SHIPPED_EXTRACTOR
from kgbuild.read import load_sources, read_source

PARTS = ("workers", "screen", "growth")
REPEATS = 3
# Two runs have found the same fact if these fields agree.
FACTS = {
    "Set-ups: device, count and memory": ("setups", ("device", "kind", "count", "memory_gb")),
    "Software": ("software", ("id",)),
    "Software with its version": ("software", ("id", "version")),
    "Platforms": ("cloud", ("id",)),
}

Ingest = Callable[..., Run]


def main() -> None:
    options = parse_options()
    with scratch_folder() as folder:
        scratch = Path(folder)
        small = scratch / "small.jsonl"
        last_papers = deque(load_sources(options.papers), maxlen=options.small)
        small.write_bytes(b"".join(source.content + b"\n" for source in last_papers))

        def ingest(graph: Path, papers: Path, *flags: str, workers: int = 2) -> Run:
            settings = ["--workers", workers, "--device", "cpu", "--extractor", options.extractor]
            return run_kgbuild("ingest", papers, "--graph", graph, *settings, *flags)

        two_workers = ingest(scratch / "small", small)
        if "workers" not in options.skip:
            print_workers(len(last_papers), ingest(scratch / "one-worker", small, workers=1), two_workers)
        if "growth" not in options.skip:
            large = options.keep or scratch / "large"
            runs = {scratch / "small": two_workers, large: ingest(large, options.papers)}
            columns = [dict(growth(graph, run)) for graph, run in runs.items()]
            for column, graph in zip(columns, runs, strict=True) if options.one_more else ():
                column["CPU for one more paper"] = one_more(ingest, graph, options.one_more, scratch)
            print_table(
                ["Two workers", "Small", "Large"], ([n, *(c[n] for c in columns)] for n in columns[0])
            )
        if "screen" not in options.skip:
            ingest(scratch / "no-screen", small, "--no-screen")
            print_facts_kept(scratch / "small", scratch / "no-screen")
            share, _ = in_fresh_process(share_of_text_passed, small, options.extractor)
            print(f"The screen passes {share:.1%} of the text.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("papers", type=Path, help="JSON Lines, with one paper a line")
    parser.add_argument("--one-more", type=Path, help="another paper, to add to both graphs")
    parser.add_argument("--small", type=int, default=200, help="papers in the small corpus")
    parser.add_argument("--extractor", type=Path, default=SHIPPED_EXTRACTOR)
    parser.add_argument("--keep", type=Path, help="a new folder, in which the large graph stays")
    parser.add_argument("--skip", nargs="+", choices=PARTS, default=[])
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists, and papers that it holds would not be read")
    return options


def print_workers(n_papers: int, one: Run, two: Run) -> None:
    print_table(
        [f"{n_papers} papers", "Wall time", "CPU time", "Speed"],
        (
            [name, f"{run.wall_seconds:.1f} s", f"{run.cpu_seconds:.1f} s", f"{speed:.2f}"]
            for name, run, speed in (
                ("One worker", one, 1),
                ("Two workers", two, one.wall_seconds / two.wall_seconds),
            )
        ),
    )


def growth(graph: Path, run: Run) -> Iterator[tuple[str, str]]:
    n_papers = len(records(graph))
    yield "Papers", f"{n_papers:,}"
    yield "Wall time", f"{run.wall_seconds:.1f} s"
    yield "CPU a paper", f"{run.cpu_seconds / n_papers * 1000:.0f} ms"
    yield "Peak memory, all processes", f"{run.total_mb:,.0f} MB"
    yield "Peak of the main process", f"{run.main_mb:,.0f} MB"
    yield "Peak of a worker", f"{max(run.workers_mb):,.0f} MB"
    yield "Store, a paper", f"{(graph / 'store.sqlite').stat().st_size / n_papers / 1000:.1f} kB"
    first, second = (run_kgbuild("ask", QUESTION, "--graph", graph).cpu_seconds for _ in range(2))
    yield "CPU for building the Cypher index", f"{first - second:.1f} s"
    index_files = (path for path in (graph / "indexes").rglob("*") if path.is_file())
    yield "Size of that index", f"{sum(path.stat().st_size for path in index_files) / 1e6:.1f} MB"


def one_more(ingest: Ingest, graph: Path, paper: Path, scratch: Path) -> str:
    seconds = []
    for _ in range(REPEATS):
        copy = shutil.copytree(graph, scratch / "one-more")
        seconds.append(ingest(copy, paper).cpu_seconds)
        shutil.rmtree(copy)
    return f"{median(seconds):.2f} s"


def print_facts_kept(screened_graph: Path, whole_graph: Path) -> None:
    screened, whole = records(screened_graph), records(whole_graph)
    rows = []
    for name, (kind, fields) in FACTS.items():
        found, wanted = used_facts(screened, kind, fields), used_facts(whole, kind, fields)
        n_kept = (found & wanted).total()
        share = f"{n_kept / wanted.total():.1%}" if wanted else ""
        rows.append([name, str(wanted.total()), str(n_kept), share, str((found - wanted).total())])
    print_table(["Used facts", "With no screen", "Kept", "Share", "Only with the screen"], rows)


def records(graph: Path) -> list[dict[str, Any]]:
    lines = run_kgbuild("export", "--graph", graph, "--format", "jsonl").output.split("\n")
    return [json.loads(line) for line in lines if line]


def used_facts(papers: list[dict[str, Any]], kind: str, fields: tuple[str, ...]) -> Counter[tuple[Any, ...]]:
    return Counter(
        (paper["id"], *(fact[field] for field in fields))
        for paper in papers
        for fact in paper[kind]
        if fact["role"] == "used"
    )


def share_of_text_passed(papers: Path, extractor_folder: Path) -> float:
    from kgbuild.ner.extractor import Extractor

    screen = Extractor.load(extractor_folder).screen
    n_passed = n_characters = 0
    for document in map(read_source, load_sources(papers)):
        lengths = [end - start for start, end in document.sentences]
        n_passed += sum(lengths[number] for number in screen.select(document))
        n_characters += sum(lengths)
    return n_passed / n_characters


if __name__ == "__main__":
    main()
