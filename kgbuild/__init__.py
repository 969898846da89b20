"""Turn a folder of scientific papers into a knowledge graph of the infrastructure they ran on."""

import os

# onnxruntime reads this once, as it is imported; its own switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from kgbuild.api import Graph, audit, evaluate, extract, extract_text, predict, train
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.records import Duration, Evidence, PaperRecord, Platform, Setup, Software, Table
from kgbuild.reports import Failure, IngestProgress, IngestReport

# These names are the whole public API. Submodules are internal, and change without notice.
__all__ = [
    "Duration",
    "Evidence",
    "Failure",
    "Graph",
    "IngestProgress",
    "IngestReport",
    "KgbuildError",
    "PaperRecord",
    "Platform",
    "Setup",
    "Software",
    "Table",
    "UsageError",
    "audit",
    "evaluate",
    "extract",
    "extract_text",
    "predict",
    "train",
]
