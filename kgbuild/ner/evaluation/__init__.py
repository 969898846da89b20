"""Span scores, kinds of error and consistency, for `kgbuild evaluate`."""
