"""Reads a labelled file of any format, which it tells by the content: `.txt` and `.json` say little."""

import re
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.ner.labelled import conll, doccano, dygie, pubtator
from kgbuild.ner.labelled.examples import Example
from kgbuild.ner.labelled.lines import read_json_lines, read_text

_JSON_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"')  # a bracket alone may be a CoNLL word


def read_examples(path: Path) -> list[Example]:
    """An example for each sentence, in the file's order."""
    text = read_text(path)
    if not text.strip():
        raise UsageError(f"{path} is empty")
    if _JSON_OBJECT.match(text) or path.suffix.lower() in (".json", ".jsonl"):
        _, first_row = next(read_json_lines(path))
        is_dygie = "sentences" in first_row and "label" not in first_row
        return dygie.read_examples(path) if is_dygie else doccano.read_examples(path)
    return pubtator.read_examples(path) if pubtator.PASSAGE.search(text) else conll.read_examples(path)
