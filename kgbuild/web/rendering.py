"""Templates to HTML. Every value is escaped, and the policy lets a page run no script and load nothing."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kgbuild.query import rows, stack
from kgbuild.web import charts, links


def render(template: str, *, more_style: str = "", **values: Any) -> str:
    style = _style() + more_style
    return (
        _environment().get_template(template).render(values, style=Markup(style), policy=policy(more_style))
    )


def policy(more_style: str = "") -> str:
    """The Content-Security-Policy. It names the page's one style sheet by its hash."""
    digest = b64encode(sha256((_style() + more_style).encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; form-action 'self'; base-uri 'none'"
    )


@cache
def _style() -> str:
    return (files("kgbuild.web") / "templates" / "style.css").read_text("utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("kgbuild.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"charts": charts, "links": links}
    environment.filters |= {
        "number": "{:,}".format,
        "cell": _cell,
        "numeric_columns": _numeric_columns,
        "joined": stack.joined,
        "pieces": stack.pieces,
        "whereabouts": stack.whereabouts,
    }
    return environment


def _cell(value: Any) -> str:
    text = "" if value is None else str(rows.flat(value))
    return text.removesuffix(".0") if isinstance(value, float) else text


def _numeric_columns(page: Iterable[dict[str, Any]]) -> set[str]:
    return {column for row in page for column, value in row.items() if isinstance(value, int | float)}
