"""Trained extractors, one folder each."""
