"""Sentence embeddings, to compare meanings. They need the `similar` extra and a download."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from kgbuild.errors import KgbuildError, UsageError

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def embed(texts: Sequence[str]) -> "NDArray[numpy.float32]":
    """One row of unit length for each text."""
    vectors: NDArray[numpy.float32] = _model().encode(
        list(texts), normalize_embeddings=True, show_progress_bar=False
    )
    return vectors


@cache
def _model() -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UsageError(
            "this needs sentence-transformers; install kgbuild with its [similar] extra"
        ) from None
    try:
        return SentenceTransformer(MODEL, device="cpu")
    except OSError as error:
        raise KgbuildError(f"cannot load {MODEL}; its first use needs a connection to download it") from error
