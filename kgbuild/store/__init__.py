"""The SQLite file: the one part of a graph folder that cannot be rebuilt."""
