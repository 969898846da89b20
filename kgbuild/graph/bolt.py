"""A session on the Neo4j server that the environment names, with its failures as one-line errors."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from kgbuild.errors import KgbuildError, UsageError

# Without a handler, Python would print the driver's retries and query hints to standard error.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

_EXAMPLE = "such as bolt://localhost:7687"
_CONNECT_SECONDS = 10


@contextmanager
def open_session() -> Iterator[neo4j.Session]:
    uri = _uri()
    try:
        with _driver(uri) as driver:
            driver.verify_connectivity()  # fails at once; a transaction would be retried for 30 s
            with driver.session(database=os.environ.get("NEO4J_DATABASE") or None) as session:
                yield session
    except AuthError:
        raise KgbuildError(
            f"Neo4j at {uri} refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD"
        ) from None
    except Neo4jError as error:
        raise KgbuildError(f"Neo4j at {uri} reports: {first_line(error)}") from None
    except DriverError:
        raise KgbuildError(f"cannot reach Neo4j at {uri}; start the server, or correct NEO4J_URI") from None


def first_line(error: Neo4jError) -> str:
    return (error.message or error.code or "an unknown error").strip().partition("\n")[0].strip()


def _uri() -> str:
    uri = os.environ.get("NEO4J_URI", "").strip()
    if not uri:
        raise UsageError(f"set NEO4J_URI to the server's address, {_EXAMPLE}, and NEO4J_PASSWORD")
    if "@" in uri:  # messages quote the address, so it must hold no password
        raise UsageError("NEO4J_URI must hold no user or password; set NEO4J_USERNAME and NEO4J_PASSWORD")
    if not uri.casefold().startswith(("bolt", "neo4j")):  # the driver would take Neo4j Browser's http:// too
        raise _not_bolt(uri)
    return uri


def _driver(uri: str) -> neo4j.Driver:
    password = os.environ.get("NEO4J_PASSWORD")
    auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    try:
        return neo4j.GraphDatabase.driver(
            uri, auth=auth, connection_timeout=_CONNECT_SECONDS, telemetry_disabled=True
        )
    except (ConfigurationError, ValueError):
        raise _not_bolt(uri) from None


def _not_bolt(uri: str) -> UsageError:
    return UsageError(f"NEO4J_URI is {uri!r}, which is no Bolt address; give one {_EXAMPLE}")
