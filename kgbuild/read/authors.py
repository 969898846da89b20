"""Authors from a title block, where names and affiliations are set as free text."""

import re
from collections.abc import Iterable

_NAME = re.compile(r"(?:[^\W\d][\w.'’-]{0,30} ){1,4}[^\W\d][\w'’-]{1,30}")
_NOT_A_PERSON = re.compile(r"Anonymous|Author|Universit|Institut|Team|Research|Lab\b|\bAI\b| (?:and|of|for) ")


def plain_names(candidates: Iterable[str]) -> tuple[str, ...]:
    """All of them if each is one person's name, else none: half a list would mislead."""
    names = tuple(filter(None, (candidate.strip(" ,*∗†‡§0123456789") for candidate in candidates)))
    return names if all(_NAME.fullmatch(name) and not _NOT_A_PERSON.search(name) for name in names) else ()
