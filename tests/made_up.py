"""Small made-up papers, and ways to look at a graph of them."""

import io

ABSTRACT = (
    "We study how lighthouse keepers wrote their logs, and train a small model that restores the entries "
    "which salt water has washed away, using only the weather of the neighbouring days."
)
OTHER_ABSTRACT = (
    "Bus timetables are printed in many layouts. This paper reads them with a grammar of columns and "
    "footnotes, and finds that most errors come from the holidays that each town defines for itself."
)
TITLE = "Restoring Lighthouse Logs from the Weather"


def paper_text(sentence, title=TITLE, abstract=ABSTRACT):
    return f"# {title}\n\n## Abstract\n\n{abstract}\n\n## 1 Experiments\n\n{sentence}\n"


def write(path, sentence, **parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(paper_text(sentence, **parts), "utf-8")
    return path


def exported(graph):
    graph.export("jsonl", out := io.StringIO())
    return out.getvalue()


def devices(graph):
    return sorted(setup.device for record in graph.records() for setup in record.setups)
