"""Rebuilds, exports and queries on generated paper records.

    python -m benchmarks.scale 10000 100000

Each step has a process of its own, so that its peak memory is its own. Times are CPU time over all threads.
The records stream from a file: reading them from a store, and linking them, is not measured.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import msgspec

from benchmarks.measuring import QUESTION, in_fresh_process, print_table, scratch_folder
from kgbuild.graph.export import FORMATS, export
from kgbuild.query.ask.answer import ask
from kgbuild.query.indexes import cypher_index, sparql_index
from kgbuild.query.template_files import read_template, template_paths
from kgbuild.query.templates import run_template
from kgbuild.records import PaperRecord, Snapshot, Table
from tests.fakes import FakePapers
from tests.generated import generated_records

# The commonest of each, which makes for the most rows.
PARAMETERS = {"device": "a100", "software": "pytorch", "platform": "colab", "paper": "arxiv:000000003"}
REPEATS = 5

Results = dict[str, str]


class PapersOnDisk(FakePapers):
    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with (self.directory / "records.jsonl").open("rb") as lines:
            yield Snapshot(self.version(), map(msgspec.json.Decoder(PaperRecord).decode, lines))


def main() -> None:
    steps = {
        "Cypher index": cypher_index,
        "SPARQL index": sparql_index,
        **{f"export {format}": partial(export_to_nowhere, format) for format in FORMATS},
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", type=int, nargs="+", help="numbers of papers")
    parser.add_argument(
        "--queries-only", action="store_true", help="leave out the exports and the SPARQL index"
    )
    options = parser.parse_args()
    chosen = dict(list(steps.items())[:1]) if options.queries_only else steps
    columns = {f"{size:,} papers": measure_size(size, chosen) for size in options.sizes}
    names = next(iter(columns.values()))
    print_table(["", *columns], ([name, *(results[name] for results in columns.values())] for name in names))


def measure_size(n_papers: int, steps: dict[str, Callable[[Any], object]]) -> Results:
    results: Results = {}
    with scratch_folder() as folder:
        papers = PapersOnDisk(Path(folder))
        with (papers.directory / "records.jsonl").open("w", encoding="utf-8") as out:
            export(generated_records(n_papers), "jsonl", out)
        for name, step in steps.items():
            seconds, peak_mb = in_fresh_process(cpu_seconds, partial(step, papers))
            results[name] = f"{seconds:.1f} s, {peak_mb:,.0f} MB"
            print(f"{n_papers:,} papers, {name}: {results[name]}", file=sys.stderr)
        return results | in_fresh_process(measure_queries, papers)[0]


def export_to_nowhere(format: str, papers: PapersOnDisk) -> None:
    with papers.snapshot() as snapshot, Path(os.devnull).open("w", encoding="utf-8", newline="") as out:
        export(snapshot.records, format, out)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure_queries(papers: PapersOnDisk) -> Results:
    results = {
        f'ask "{QUESTION}"': measure_query(partial(ask, papers, QUESTION)),
        "`papers-using-device`, 40 GB": measure_query(
            partial(run_template, papers, "papers-using-device", {"device": "a100", "memory_gb": 40})
        ),
    }
    for name, path in template_paths(None).items():
        required = [parameter.name for parameter in read_template(path).parameters if parameter.required]
        parameters = {key: PARAMETERS[key] for key in required}
        results[f"`{name}`"] = measure_query(partial(run_template, papers, name, parameters))
    return results


def measure_query(query: Callable[[], Table]) -> str:
    n_rows = len(query())  # also warms the process
    seconds = median(cpu_seconds(query) for _ in range(REPEATS))
    return f"{seconds * 1000:,.0f} ms, {n_rows:,} rows"


if __name__ == "__main__":
    main()
