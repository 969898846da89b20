"""The explorer's pages and the report on generated paper records.

    python -m benchmarks.pages 10000 100000

Times are CPU time over all threads: for a page, the median of five requests.
"""

import argparse
import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measuring import print_table
from kgbuild.query.lookup import find_paper
from kgbuild.web.report import render_report
from tests.fakes import FakePapers
from tests.generated import generated_records
from tests.web.pages import client_of

# The commonest device and tool, which make for the longest lists.
PATHS = (
    "/",
    "/papers?page=30",
    "/papers?q=papers+using+A100+40GB",
    "/papers?software=pytorch&year=2024",
    "/papers?audit=no-memory",
    "/papers/arxiv:000000003",
    "/software",
    "/software/pytorch",
    "/hardware/nvidia-a100",
    "/templates/papers-using-device?p.device=a100",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", type=int, nargs="+", help="numbers of papers")
    sizes = parser.parse_args().sizes
    columns = [measure(size) for size in sizes]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table(["", *(f"{size:,} papers" for size in sizes)], rows)


def measure(n_papers: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory(prefix="kgbuild-pages-") as folder:
        papers = FakePapers(Path(folder), generated_records(n_papers))
        gc.freeze()  # a server holds no records, so the collector must not walk these
        results = {
            "Index of papers": f"{seconds(partial(find_paper, papers, 'arxiv:000000003')):.1f} s",
            "Report": f"{seconds(partial(render_report, papers)):.1f} s",
        }
        client = client_of(papers)
        for path in PATHS:
            client.get(path).raise_for_status()  # also warms the process
            results[f"`{path}`"] = (
                f"{median(seconds(partial(client.get, path)) for _ in range(5)) * 1000:,.0f} ms"
            )
        return results


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    main()
