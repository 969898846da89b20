"""Labelled files."""

from kgbuild.ner.doccano import read_examples

__all__ = ["read_examples"]
