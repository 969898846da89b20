"""The explorer's addresses, and those of a paper elsewhere."""

from collections.abc import Iterable
from urllib.parse import quote, urlencode

from kgbuild.query.census import Category, Selection
from kgbuild.records import PaperRecord

LISTS: dict[Category, str] = {"device": "hardware", "software": "software", "platform": "platforms"}


def with_query(path: str, pairs: Iterable[tuple[str, object]]) -> str:
    query = urlencode([(name, value) for name, value in pairs if value])
    return f"{path}?{query}" if query else path


def papers_url(selection: Selection) -> str:
    return with_query("/papers", selection)


def paper_url(paper_id: str) -> str:
    return f"/papers/{quote(paper_id, safe=':')}"


def thing_url(category: Category, thing_id: str) -> str:
    return f"/{LISTS[category]}/{quote(thing_id, safe='')}"


def published_at(record: PaperRecord) -> dict[str, str]:
    places = {
        "arXiv": record.arxiv_id and f"https://arxiv.org/abs/{quote(record.arxiv_id)}",
        "ACL Anthology": record.acl_id and f"https://aclanthology.org/{quote(record.acl_id)}",
        "DOI": record.doi and f"https://doi.org/{quote(record.doi)}",
    }
    return {name: url for name, url in places.items() if url}
