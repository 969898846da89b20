"""The OWL ontology, its shapes, and the catalogues of hardware, software and platforms."""
