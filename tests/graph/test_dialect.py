"""Neo4j's own parser and semantic analysis, from the npm package in package.json."""

import json
import subprocess
from pathlib import Path

import pytest

from kgbuild.graph.neo4j import STATEMENTS
from kgbuild.query.cypher import parameter_names, with_own_label
from kgbuild.query.template_files import read_template, template_paths

WRONG = ["MATCH (p RETURN p", "MATCH (p) RETURN q", "RETURN list_contains([1], 1)"]


def errors_by_query(queries):
    request = [{"query": query, "parameters": dict.fromkeys(parameter_names(query), 1)} for query in queries]
    script = Path(__file__).with_name("lint_cypher.cjs")
    node = subprocess.run(["node", script], input=json.dumps(request), capture_output=True, text=True)
    assert node.returncode == 0, node.stderr[-2000:]
    return {query: errors for query, errors in zip(queries, json.loads(node.stdout), strict=True) if errors}


@pytest.mark.extended
def test_neo4j_accepts_every_template_and_every_statement_of_the_writer():
    templates = [with_own_label(read_template(path).cypher) for path in template_paths(None).values()]
    errors = errors_by_query([*templates, *STATEMENTS, *WRONG])
    assert list(errors) == WRONG, errors
