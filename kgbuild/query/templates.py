"""Running a query template. Values are bound as parameters, and never become part of the query's text."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Literal, get_args

from kgbuild.errors import UsageError
from kgbuild.query.cypher import parameter_names, run_cypher
from kgbuild.query.template_files import (
    NAME_TYPES,
    Parameter,
    Template,
    Value,
    plain_name,
    read_template,
    template_paths,
)
from kgbuild.query.template_names import Names
from kgbuild.records import Papers, Table

Engine = Literal["cypher", "sparql", "neo4j"]


def list_templates(papers: Papers | None) -> Table:
    """The shipped templates and the graph's own. A broken file becomes a note, and hides no other."""
    rows, notes = [], []
    for name, path in template_paths(papers.directory if papers else None).items():
        try:
            template = read_template(path)
        except UsageError as error:
            notes.append(str(error))
        else:
            rows.append(
                {"name": name, "parameters": _signature(template), "description": template.description}
            )
    return Table(("name", "parameters", "description"), tuple(rows), tuple(notes))


def run_template(
    papers: Papers, name: str, parameters: Mapping[str, Value], *, engine: Engine = "cypher"
) -> Table:
    """A template's rows. A value may be text, as typed on a command line; None or "" counts as not given."""
    if engine not in get_args(Engine):
        raise UsageError(f"there is no engine {engine!r}; choose one of {', '.join(get_args(Engine))}")
    template = _find(papers, name)
    values = _typed_values(template, parameters)
    notes = []
    names = Names(papers, neo4j=engine == "neo4j")
    for parameter in template.parameters:
        if parameter.type in NAME_TYPES and isinstance(typed := values[parameter.name], str):
            values[parameter.name], usual_name = names.find(parameter.type, typed)
            if usual_name != typed:
                notes.append(f"Read {parameter.name} as {usual_name}.")
    table = _run(papers, template, values, engine)
    if len(table) == values.get("limit"):
        notes.append(f"The rows end at limit={len(table)}; a higher limit may give more.")
    return Table(table.columns, table.rows, (*notes, *table.notes))


def _run(papers: Papers, template: Template, values: Mapping[str, Value], engine: Engine) -> Table:
    if engine != "sparql":
        used = {name: values[name] for name in parameter_names(template.cypher)}
        return run_cypher(papers, template.cypher, used, neo4j=engine == "neo4j", own_nodes_only=True)
    from kgbuild.query.sparql import run_sparql

    table = run_sparql(papers, template.sparql(), values)
    limit = values.get("limit")  # SPARQL's LIMIT takes no parameter
    return Table(table.columns, table.rows[:limit] if isinstance(limit, int) else table.rows, table.notes)


def _find(papers: Papers, name: str) -> Template:
    paths = template_paths(papers.directory)
    if path := paths.get(plain_name(name)):
        return read_template(path)
    near = get_close_matches(plain_name(name), paths, n=1)
    advice = f"did you mean {near[0]}?" if near else "`kgbuild query` lists them"
    raise UsageError(f"there is no template {name!r}; {advice}")


def _typed_values(template: Template, given: Mapping[str, Value]) -> dict[str, Value]:
    declared = {plain_name(parameter.name) for parameter in template.parameters}
    if unknown := [name for name in given if plain_name(name) not in declared]:
        raise UsageError(
            f"{template.name} has no parameter {unknown[0]!r}; it takes {_signature(template) or 'none'}"
        )
    texts = {plain_name(name): str(value).strip() for name, value in given.items() if value is not None}
    values = {
        parameter.name: _value(template, parameter, texts.get(plain_name(parameter.name)))
        for parameter in template.parameters
    }
    if isinstance(limit := values.get("limit"), int) and limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}")
    return values


def _value(template: Template, parameter: Parameter, text: str | None) -> Value:
    if not text and parameter.required:
        hint = f" ({parameter.description})" if parameter.description else ""
        raise UsageError(
            f"{template.name} needs a value for {parameter.name}; add -p {parameter.name}=…{hint}"
        )
    text = text or parameter.default
    return None if text is None else parameter.read(text)


def _signature(template: Template) -> str:
    """Such as `device, [memory_gb], [limit=20]`."""
    return ", ".join(map(str, template.parameters))
