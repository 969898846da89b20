"""Mentions to facts: `link_paper` reads one paper, and `link_corpus` settles names across papers."""
