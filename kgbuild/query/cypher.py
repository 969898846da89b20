"""Running a read-only Cypher query on the embedded index or on Neo4j."""

import math
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.graph.embedded import open_ladybug
from kgbuild.graph.schema import NODE_PROPERTIES
from kgbuild.query.indexes import cypher_index
from kgbuild.records import Papers, Table

if TYPE_CHECKING:
    import ladybug

# Strings, quoted names and comments. One that is never closed runs to the end, which keeps the scan linear.
_QUOTED = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*+`?|//[^\r\n]*+|/\*.*?(?:\*/|\Z)""", re.DOTALL
)
# These write, read files or fetch extensions. Ladybug's read-only mode stops only some of them.
_REFUSED_STATEMENT = re.compile(
    r"\s*+(?:(?:EXPLAIN|LOGICAL|PROFILE|FORCE)\s++)*+"
    r"(ALTER|ATTACH|BEGIN|CHECKPOINT|COPY|DROP|EXPORT|IMPORT|INSTALL|LOAD|UNINSTALL|UPDATE|USE)\b",
    re.IGNORECASE,
)
_REFUSED_CLAUSE = re.compile(
    r"(?<![\w.:$])(?<!AS )(CREATE|MERGE|DELETE|SET|REMOVE|LOAD(?=\s++(?:FROM|WITH|CSV)\b))\b(?![.,:)])",
    re.IGNORECASE,
)
_NODE_LABEL = re.compile(rf"\(\s*+\w*+\s*+:\s*+(?:{'|'.join(NODE_PROPERTIES)})\b")
_UNDECODED_BYTE = re.compile("[\ud800-\udfff]")


def run_cypher(
    papers: Papers,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    neo4j: bool = False,
    own_nodes_only: bool = False,
) -> Table:
    """The rows of `query`. With `own_nodes_only`, its labels pass over other people's nodes in Neo4j."""
    values = dict(parameters or {})
    _check(query, values)
    if neo4j:
        from kgbuild.graph.neo4j import read

        columns, rows, notes = read(papers, with_own_label(query) if own_nodes_only else query, values)
    else:
        path, notes = cypher_index(papers)
        columns, rows = _read_embedded(path, query, values)
    if len(set(columns)) < len(columns):
        raise UsageError("two columns of the Cypher query have the same name; rename one with AS")
    return Table(tuple(columns), _json_rows(columns, rows), notes)


def parameter_names(query: str) -> set[str]:
    return set(re.findall(r"\$(\w+)", _code(query)))


def with_own_label(query: str) -> str:
    """`(p:Paper)` becomes `(p:Paper:KgBuild)`, and so for every label of the schema."""
    cuts = [match.end() for match in _NODE_LABEL.finditer(_code(query))]
    return ":KgBuild".join(query[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))


def _code(query: str) -> str:
    """The query with blanks in place of its strings, quoted names and comments."""
    return _QUOTED.sub(lambda match: " " * len(match[0]), query)


def _check(query: str, parameters: Mapping[str, Any]) -> None:
    code = _code(query).strip().removesuffix(";")
    if not code:
        raise UsageError("the Cypher query is empty; try: MATCH (p:Paper) RETURN count(p)")
    if ";" in code:
        raise UsageError("the Cypher query has several statements; give one at a time")
    if refused := _REFUSED_STATEMENT.match(code) or _REFUSED_CLAUSE.search(code):
        raise UsageError(f"a Cypher query may only read the graph, so {refused[1].upper()} is refused")
    texts = [query, *(value for value in parameters.values() if isinstance(value, str))]
    if any(_UNDECODED_BYTE.search(text) for text in texts):
        raise UsageError("the Cypher query or one of its values is not valid text; type it as UTF-8")
    # Ladybug would take a missing parameter for null.
    if missing := sorted(parameter_names(query) - parameters.keys()):
        raise UsageError(f"the Cypher query needs a value for ${missing[0]}")


@lru_cache(maxsize=2)
def _database(generation: Path) -> "ladybug.Database":
    try:
        return open_ladybug(generation)
    except RuntimeError as error:
        raise KgbuildError(
            f"cannot open the Cypher index ({_one_line(error)}); delete {generation.parent} to rebuild it"
        ) from error


def _read_embedded(generation: Path, query: str, values: dict[str, Any]) -> tuple[list[str], list[Any]]:
    import ladybug

    # The query runs on a thread of its own, so that Ctrl-C reaches this one.
    with ladybug.Connection(_database(generation)) as connection, ThreadPoolExecutor(1) as thread:
        try:
            result: Any = thread.submit(connection.execute, query, values).result()
            return result.get_column_names(), [result.get_next() for _ in range(result.get_num_tuples())]
        except KeyboardInterrupt:
            connection.interrupt()
            raise
        except RuntimeError as error:
            raise UsageError(f"the Cypher query failed: {_one_line(error)}") from None


def _one_line(error: Exception) -> str:
    """Ladybug's message, without the copy of the query that it underlines."""
    return " ".join(str(error).partition('\n"')[0].split())


def _json_rows(columns: list[str], rows: list[list[Any]]) -> tuple[dict[str, Any], ...]:
    for index in range(len(columns)):
        # Most columns need nothing, and a look at their types costs far less than a call for each value.
        if not _is_plain(list(map(itemgetter(index), rows))):
            for row in rows:
                row[index] = _json_value(row[index])
    return tuple(map(dict, map(zip, repeat(columns), rows)))


def _is_plain(values: list[Any]) -> bool:
    types = set(map(type, values)) - {type(None)}
    return all(map(math.isfinite, filter(None, values))) if types == {float} else types <= {str, int, bool}


def _json_value(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case list() | tuple():
            return [_json_value(item) for item in value]
        case {"_NODES": nodes, "_RELS": edges} | object(nodes=nodes, relationships=edges):
            return {"nodes": _json_value(nodes), "edges": _json_value(edges)}
        case Mapping():  # a map, a node or an edge, less the bookkeeping, such as _ID or _digest
            return {str(name): _json_value(item) for name, item in value.items() if str(name)[:1] != "_"}
    return str(value)
