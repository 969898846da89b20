"""The catalogues as labels for the extractor's program judge."""

from kgbuild.link.catalogue import Catalogue


def distant_labels(catalogue: Catalogue) -> dict[str, bool]:
    """Whether each spelling is a program. One that has two meanings is left out."""
    tools = {s: True for entry in catalogue.software for s in entry.spellings if s not in entry.needs_context}
    others = (s for entry in catalogue.lookalikes for s in entry.spellings)
    return tools | {spelling: False for spelling in others if not catalogue.software.lookup(spelling)}
