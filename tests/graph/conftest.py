import os
import socket
import subprocess
import time
from importlib.util import find_spec
from pathlib import Path

import neo4j
import pytest

PASSWORD = "test-password"


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@pytest.fixture(scope="session")
def bolt_server(tmp_path_factory):
    """The environment that names the tests' Bolt server: NEO4J_TEST_URI if it is set, or else ArcadeDB."""
    if uri := os.environ.get("NEO4J_TEST_URI"):
        yield {
            "NEO4J_URI": uri,
            "NEO4J_USERNAME": os.environ.get("NEO4J_TEST_USERNAME", "neo4j"),
            "NEO4J_PASSWORD": os.environ["NEO4J_TEST_PASSWORD"],
            "NEO4J_DATABASE": os.environ.get("NEO4J_TEST_DATABASE", "neo4j"),
        }
        return
    folder, port = tmp_path_factory.mktemp("arcadedb"), free_port()
    settings = {
        "NEO4J_URI": f"bolt://127.0.0.1:{port}",
        "NEO4J_USERNAME": "root",
        "NEO4J_PASSWORD": PASSWORD,
        "NEO4J_DATABASE": "neo4j",
    }
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            _arcadedb_command(port), cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        _wait_for(settings, server, log)
        yield settings
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def bolt(bolt_server, monkeypatch):
    """A function that runs Cypher on the server, which holds nothing of an earlier test."""
    for name, value in bolt_server.items():
        monkeypatch.setenv(name, value)
    with _driver(bolt_server) as driver:

        def run(query, **parameters):
            result = driver.execute_query(query, parameters, database_=bolt_server["NEO4J_DATABASE"])
            return [list(record) for record in result.records]

        for label in ("KgBuild", "KgBuildTest"):
            run(f"MATCH (n:{label}) DETACH DELETE n")
        yield run


def _arcadedb_command(bolt_port):
    package = Path(find_spec("arcadedb_embedded").origin).parent
    options = {
        "server.rootPath": ".",
        "server.rootPassword": PASSWORD,
        "server.plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
        "bolt.host": "127.0.0.1",  # it binds every address unless told
        "bolt.port": bolt_port,
        "bolt.defaultDatabase": "neo4j",
        "server.httpIncomingHost": "127.0.0.1",
        "server.httpIncomingPort": free_port(),
        "support.autoRegister": "false",
        "server.name": "test",
        "server.defaultDatabases": "neo4j[]",
    }
    return [
        *(package / "jre/bin/java", "-Xmx1g", "-cp", package / "jars/*"),
        *(f"-Darcadedb.{name}={value}" for name, value in options.items()),
        "com.arcadedb.server.ArcadeDBServer",
    ]


def _driver(settings):
    auth = settings["NEO4J_USERNAME"], settings["NEO4J_PASSWORD"]
    return neo4j.GraphDatabase.driver(settings["NEO4J_URI"], auth=auth, telemetry_disabled=True)


def _wait_for(settings, server, log):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        try:
            with _driver(settings) as driver, driver.session(database="neo4j") as session:
                session.run("RETURN 1").consume()
                return
        except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
            time.sleep(0.3)
    pytest.fail(f"ArcadeDB did not start:\n{log.read_text()}")
