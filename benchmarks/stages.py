"""The CPU time of each step of an ingest, and of the baselines, on one thread with start-up taken out.

Each function is for a process of its own, and imports what it needs, so that its peak memory is its own.
"""

import pickle
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.measuring import scratch_folder

_SENTENCES_IN_BATCH = 8


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        self.seconds[name] += time.process_time() - start


def time_bare(warm_up: Sequence[Path], pdfs: Sequence[Path]) -> float:
    """Opening each file, and asking pypdfium2 for the text of each page."""
    import pypdfium2

    watch = Stopwatch()
    for name, paths in (("warm-up", warm_up), ("text", pdfs)):
        for path in paths:
            with watch(name), closing(pypdfium2.PdfDocument(path.read_bytes())) as pdf:
                for page in pdf:
                    page.get_textpage().get_text_range()
                    page.close()
    return watch.seconds["text"]


def time_stages(warm_up: Sequence[Path], pdfs: Sequence[Path], extractor_folder: Path) -> dict[str, float]:
    from kgbuild.link.catalogue import load_catalogue
    from kgbuild.link.paper import link_paper
    from kgbuild.ner.extractor import Extractor
    from kgbuild.read import load_sources, metadata_from_name, read_source
    from kgbuild.store.database import pack
    from kgbuild.store.identity import content_digest
    from kgbuild.store.places import Place
    from kgbuild.store.reader import Origin
    from kgbuild.store.writer import write_store

    extractor, catalogue = Extractor.load(extractor_folder), load_catalogue()
    watch = Stopwatch()
    with scratch_folder() as folder, write_store(Path(folder), create=True) as store:
        for paths in (warm_up, pdfs):
            watch.seconds.clear()
            for path in paths:
                with watch("read"):
                    (source,) = load_sources(path)
                    document = read_source(source)
                with watch("screen"):
                    chosen = extractor.screen.select(document)
                with watch("model"):
                    (mentions,) = extractor.read_papers([(document, chosen)])
                with watch("link"):
                    linked = link_paper(document, mentions, catalogue)
                with watch("pickle"):
                    pickle.loads(pickle.dumps((source, document, mentions, linked)))
                with watch("store"), store.change():
                    digest = content_digest(source.content, source.format)
                    store.put_reading(digest, Origin("benchmark", 0), document, mentions)
                    store.put_links(digest, "benchmark", pack(linked))
                    store.put_file(Place.of(path), digest, metadata_from_name(path))
    return dict(watch.seconds)


def time_token_classifier(pdfs: Sequence[Path], model_name: str, n_sentences: int) -> float:
    """Reading the PDFs and tagging every sentence in fp32, scaled up from a random sample of sentences.

    The classifier's head is untrained, which costs what a trained one does.
    """
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    from kgbuild.read import load_sources, read_source
    from kgbuild.records import GRAPH_TYPES

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForTokenClassification.from_pretrained(model_name, num_labels=2 * len(GRAPH_TYPES) + 1)

    @torch.inference_mode()
    def tag(batch: list[str]) -> None:
        model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt")).logits.argmax(-1)

    watch = Stopwatch()
    with watch("read"):
        documents = [read_source(source) for path in pdfs for source in load_sources(path)]
    sentences = [document.text[start:end] for document in documents for start, end in document.sentences]
    sample = random.Random(0).sample(sentences, min(n_sentences, len(sentences)))
    sample.sort(key=lambda sentence: len(tokenizer.tokenize(sentence)))  # so that little is padding
    tag(sample[:_SENTENCES_IN_BATCH])
    with watch("tag"):
        for start in range(0, len(sample), _SENTENCES_IN_BATCH):
            tag(sample[start : start + _SENTENCES_IN_BATCH])
    return watch.seconds["read"] + watch.seconds["tag"] * sum(map(len, sentences)) / sum(map(len, sample))
