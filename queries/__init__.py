"""Query templates: one question a file, in Cypher and in SPARQL."""
