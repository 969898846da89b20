"""Labelled sentences, and the files that they come in."""
