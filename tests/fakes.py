"""An in-memory graph folder, and short ways to write the records that go in it."""

import re
from contextlib import contextmanager

from kgbuild.records import Document, Duration, Evidence, PaperRecord, Platform, Setup, Snapshot, Software


class FakePapers:
    """A `records.Papers`. `texts` gives papers' full text by id; without it, a paper's text is its title."""

    def __init__(self, directory, records=(), *, texts=None, graph_id="fake-graph"):
        self.directory = directory
        self.graph_id = graph_id
        self.texts = texts or {}
        self.being_written = False
        self.n_changes = 0
        self.replace(records)

    def replace(self, records):
        self.records = sorted(records, key=lambda record: record.id)
        self.n_changes += 1

    def version(self):
        return f"v{self.n_changes}"

    def is_being_written(self):
        return self.being_written

    @contextmanager
    def snapshot(self):
        yield Snapshot(self.version(), (record for record in self.records if record.status == "ok"))

    def current_id(self, any_id):
        return next((record.id for record in self.records if any_id in (record.id, *record.aliases)), None)

    def search(self, phrases):
        patterns = [re.compile(rf"\b{re.escape(phrase)}\b", re.IGNORECASE) for phrase in phrases]
        counts = {
            record.id: [len(pattern.findall(self._text(record))) for pattern in patterns]
            for record in self.records
        }
        return {paper_id: float(sum(found)) for paper_id, found in counts.items() if all(found)}

    def document(self, paper_id):
        text = self._text(next(record for record in self.records if record.id == paper_id))
        return Document(
            text, tuple(match.span() for match in re.finditer(r"\S.*?(?:\.(?=\s)|$)", text, re.M))
        )

    def _text(self, record):
        return self.texts.get(record.id, record.title or "")


def paper(id, *facts, **fields):
    """`paper("arxiv:1", setup("NVIDIA A100", 8, 40), software("PyTorch", "2.1"), year=2024)`"""
    kinds = {"setups": Setup, "software": Software, "cloud": Platform, "durations": Duration}
    groups = {name: tuple(fact for fact in facts if isinstance(fact, kind)) for name, kind in kinds.items()}
    source = f"papers/{_slug(id)}.pdf"
    defaults = {"title": f"Paper {id}", "source": source, "sources": (source,)}
    return PaperRecord(id=id, **defaults | groups | fields)


def setup(device, count=None, memory_gb=None, **fields):
    words = [count, device, memory_gb and f"{memory_gb}GB", "GPUs"]
    defaults = {
        "kind": "tpu" if device and "TPU" in device else "gpu",
        "count_min": count,
        "memory_source": memory_gb and "stated",
        "nominal_memory_gb": memory_gb,
        "device_id": device and _slug(device),
        "vendor": device and device.split()[0],
        "catalogued": device is not None,
        "evidence": sentence(f"We trained on {' '.join(str(word) for word in words if word)}."),
    }
    return Setup(device=device, count=count, memory_gb=memory_gb, **defaults | fields)


def software(name, version=None, **fields):
    defaults = {"id": _slug(name), "catalogued": True, "evidence": sentence(f"Our code uses {name}.")}
    return Software(name=name, version=version, **defaults | fields)


def platform(name, **fields):
    defaults = {
        "id": _slug(name),
        "catalogued": True,
        "evidence": sentence(f"We rented machines from {name}."),
    }
    return Platform(name=name, **defaults | fields)


def sentence(text, page=3, section="Experiments"):
    """A fact's `evidence`."""
    return (Evidence(text, page, section),)


def _slug(name):
    return re.sub(r"\W+", "-", name.lower())
