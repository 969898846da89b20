"""What is too large to be a paper. Each limit is far above a 1,000-page thesis."""

from kgbuild.errors import UnreadableError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 1000 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_TEXT_BYTES = 50 * MEGABYTE
MAX_PAGES = 10_000
MAX_ARCHIVE_MEMBERS = 50_000
MAX_NESTING = 100


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UnreadableError(
            f"{what} is over the limit of {limit // MEGABYTE:,} MB; split it or leave it out"
        )


def too_deep(what: str) -> UnreadableError:
    return UnreadableError(
        f"{what} nest deeper than the limit of {MAX_NESTING}; give the paper's PDF instead"
    )
