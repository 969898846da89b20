"""Paper records as nodes and edges, and a writer for each target."""
