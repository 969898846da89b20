"""Which worker takes which step of a paper, on this machine or on a cluster.

On the CPU a worker takes a paper all the way. With an accelerator, the workers read and screen, a process
of its own tags whole batches, and the workers link. Each stage draws on the one before it only while it
has room, so the queues between them are bounded, and papers keep their order.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain

from kgbuild.analysis import Analyser, Analysis, Screened, Tagged, Task, Unread
from kgbuild.errors import KgbuildError
from kgbuild.parallel.workers import Lost, Pool, Processes, default_workers
from kgbuild.records import Source

# A batch is full when it reaches any of these.
_BATCH_SENTENCES = 2048
_BATCH_PAPERS = 64
_BATCH_FILE_BYTES = 200_000_000  # a file's bytes stay in memory until its paper is stored
_BATCHES_AHEAD = 2  # one in the model, and one that waits for it

_Batch = list[tuple[Source, Screened | Unread]]


@dataclass(frozen=True, slots=True)
class Team:
    workers: Pool[Analyser]
    models: Pool[Analyser] | None  # one for each accelerator

    def analyse(self, tasks: Iterable[Task]) -> Iterator[tuple[Source, Analysis | Unread]]:
        """Each source with its result, in order."""
        if not self.models:
            return self.workers.map(self._analyse, tasks)
        screened = self.workers.map(self._screen, tasks)
        tagged = self.models.map(partial(_tag_batch, self.models), _batches(screened), _BATCHES_AHEAD)
        return self.workers.map(self._link, chain.from_iterable(tagged))

    def _analyse(self, task: Task) -> tuple[Source, Analysis | Unread]:
        result = self.workers.run(Analyser.__call__, task)
        return task[0], _failed(result) if isinstance(result, Lost) else result

    def _screen(self, task: Task) -> tuple[Source, Screened | Unread]:
        result = self.workers.run(Analyser.screen, task)
        return task[0], _failed(result) if isinstance(result, Lost) else result

    def _link(self, tagged: tuple[Source, Tagged | Unread]) -> tuple[Source, Analysis | Unread]:
        source, paper = tagged
        if isinstance(paper, Unread):
            return source, paper
        linked = self.workers.run(Analyser.link, paper)
        return source, _failed(linked) if isinstance(linked, Lost) else Analysis(*paper, linked)


@contextmanager
def open_team(analyser: Analyser, n_workers: int | None, ray: str | None = None) -> Iterator[Team]:
    """Leaving the block stops every worker, whatever it is doing."""
    if ray is not None:
        from kgbuild.parallel.cluster import open_actors

        with open_actors(ray, analyser, n_workers) as (actors, model_actors):
            yield Team(actors, model_actors)
    else:
        with Processes(analyser, n_workers or default_workers()) as workers, Processes(analyser, 1) as model:
            yield Team(workers, None if analyser.device == "cpu" else model)


def _batches(screened: Iterable[tuple[Source, Screened | Unread]]) -> Iterator[_Batch]:
    """Batches are cut by size and never by time, so they are the same for any number of workers."""
    batch: _Batch = []
    n_sentences = n_bytes = 0
    for source, paper in screened:
        batch.append((source, paper))
        n_sentences += 0 if isinstance(paper, Unread) else len(paper[1])
        n_bytes += len(source.content)
        if n_sentences >= _BATCH_SENTENCES or len(batch) >= _BATCH_PAPERS or n_bytes >= _BATCH_FILE_BYTES:
            yield batch
            batch, n_sentences, n_bytes = [], 0, 0
    if batch:
        yield batch


def _tag_batch(models: Pool[Analyser], batch: _Batch) -> list[tuple[Source, Tagged | Unread]]:
    tagged = iter(_tag(models, [paper for _, paper in batch if not isinstance(paper, Unread)]))
    return [(source, paper if isinstance(paper, Unread) else next(tagged)) for source, paper in batch]


def _tag(models: Pool[Analyser], papers: Sequence[Screened]) -> list[Tagged | Unread]:
    found = models.run(Analyser.tag, papers) if papers else []
    if not isinstance(found, Lost):
        return [(document, mentions) for (document, _), mentions in zip(papers, found, strict=True)]
    if isinstance(idle := models.run(Analyser.tag, []), Lost):  # so no paper is at fault
        raise KgbuildError(f"the model does not start on its device ({idle.cause}); use --device cpu")
    if len(papers) == 1:
        return [_failed(found)]
    return [result for paper in papers for result in _tag(models, [paper])]


def _failed(lost: Lost) -> Unread:
    return Unread("failed", f"{lost.cause}; save the paper again, or in another format")
