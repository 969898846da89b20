"""The whole story: files are read, tagged and linked, then stored (`ingest`) or handed back (`extract`)."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kgbuild.analysis import Analyser, Analysis, Unread, load_tasks, origin_of
from kgbuild.errors import UsageError
from kgbuild.intake import Intake
from kgbuild.linking import apply_user_files, with_facts
from kgbuild.parallel.team import open_team
from kgbuild.read import find_files, metadata_from_name
from kgbuild.read.bibliography import read_bibliography
from kgbuild.records import Metadata, PaperRecord, Source
from kgbuild.reports import IngestProgress, IngestReport
from kgbuild.store.identity import Copy, content_digest, describe_paper, text_id
from kgbuild.store.places import Place
from kgbuild.store.writer import write_store


def ingest(
    directory: Path,
    paths: Sequence[Path],
    analyser: Analyser,
    *,
    workers: int | None,
    ray: str | None,
    metadata: Path | None,
    refresh: bool,
    progress: Callable[[IngestProgress], None],
) -> IngestReport:
    _check_workers(workers)
    files = _paper_files(paths)
    origin = origin_of(analyser.extractor_folder)
    bibliography = read_bibliography(metadata) if metadata else []
    with open_team(analyser, workers, ray) as team, write_store(directory, create=True) as store:
        intake = Intake(store, origin, apply_user_files(store).stamp, files, progress)
        for source, result in team.analyse(intake.tasks(refresh=refresh)):
            intake.keep(source, result)
        return intake.finish(notes=intake.give_metadata(metadata, bibliography) if metadata else [])


def extract(paths: Sequence[Path], analyser: Analyser, *, workers: int | None) -> Iterator[PaperRecord]:
    """A wrong call is refused at once, and not when the first record is asked for."""
    _check_workers(workers)
    tasks = (task for path in _paper_files(paths) for task in load_tasks(path))
    extractor = origin_of(analyser.extractor_folder).extractor

    def records() -> Iterator[PaperRecord]:
        with open_team(analyser, workers) as team:
            for source, result in team.analyse(tasks):
                yield record_of(source, result, extractor)

    return records()


def record_of(source: Source, result: Analysis | Unread, extractor: str) -> PaperRecord:
    """A paper on its own, with no other copy to merge with and no corpus to learn from."""
    place = str(Place.of(source.path, source.member))
    if isinstance(result, Unread):
        file_id = f"file:{hashlib.sha256(source.content).hexdigest()[:16]}"
        return PaperRecord(
            id=file_id, source=place, sources=(place,), status=result.status, error=result.error
        )
    named = Metadata() if source.member else metadata_from_name(source.path)
    digest = content_digest(source.content, source.format)
    copy = Copy(
        place, digest, text_id(result.document.text), extractor, result.document.metadata, named, Metadata()
    )
    return with_facts(describe_paper([copy])[0], result.linked.facts)


def _check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise UsageError(f"workers must be at least 1, not {workers}")


def _paper_files(paths: Sequence[Path]) -> list[Path]:
    if not (files := find_files(paths)):
        raise UsageError(
            f"there are no papers in {', '.join(map(str, paths)) or 'an empty list'}; "
            "kgbuild reads PDF, text, Markdown, LaTeX, XML, HTML, .docx, S2ORC JSON and JSON Lines"
        )
    return files
