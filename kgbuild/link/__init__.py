"""Mentions to facts: `link_paper` reads one paper, and `link_corpus` settles names across papers."""

# Raise it with any change under link/ that can change a result: stored results are then linked again.
LINKER_VERSION = 4
