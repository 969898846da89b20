"""Reading the explorer's pages as a person would."""

import re
from contextlib import contextmanager
from subprocess import PIPE, Popen
from sys import executable

import lxml.html
from starlette.testclient import TestClient

from kgbuild.query.sparql import Limits
from kgbuild.records import Evidence
from kgbuild.web.endpoint import SparqlEndpoint
from kgbuild.web.server import create_app
from tests.fakes import paper, platform, setup, software

MARKUP = "<img src=x onerror=alert(1)></title></style></textarea>\"'&amp; {{ 7*7 }} [red]x[/red]"


def client_of(papers, limits=Limits(), **options):  # noqa: B008
    app = create_app(papers, SparqlEndpoint(papers, limits), **options)
    return TestClient(app, base_url="http://127.0.0.1:8000")


def marked_up_paper():
    """MARKUP stands wherever a paper's own words do, and a mark cuts through it."""
    found = {"evidence": (Evidence(MARKUP, 1, MARKUP, ((2, 9),)),), "surface_forms": (MARKUP,)}
    return paper(
        'doi:10.1000/a<b>"c" d#e?f%g/../h',
        setup(
            MARKUP,
            8,
            40,
            device_id="img-src-x-onerror-alert-1-title-style-textarea-amp-7-7-red-x-red",
            **found,
        ),
        software(MARKUP, MARKUP, id="tool", kind=MARKUP, **found),
        platform(MARKUP, id="cloud", **found),
        **dict.fromkeys(("title", "venue", "source", "doi", "extractor"), MARKUP),
        authors=(MARKUP,),
    )


def read(client, path, status=200, **parameters):
    response = client.get(path, params=parameters or None)
    assert response.status_code == status, response.text[-1500:]
    return lxml.html.fromstring(response.text)


def texts(page, xpath):
    return [" ".join(element.text_content().split()) for element in page.xpath(xpath)]


def n_results(page):
    return _number(texts(page, "//*[@id='results']/h2")[0].split()[0])


def figure(page, title):
    [found] = page.xpath("//figure[.//h2 = $title]", title=title)
    return found


def bars(part):
    """The label, the number as it is drawn, and the link of each bar."""
    for link in part.xpath(".//svg[@class='chart']//a"):
        label, _, told = link.findtext("title").rpartition(": ")
        assert told.split()[0] == link.findall("text")[-1].text.split()[0]
        yield label, _number(told.split()[0]), link.get("href")


def rests_on(part):
    return _number(re.search(r"From (?:the )?([\d,]+)", part.text_content())[1])


@contextmanager
def served(graph):
    """The address of `kgbuild serve` on this graph."""
    command = [executable, "-m", "kgbuild", "serve", "--port", "0", "--graph", graph.directory]
    with Popen(command, stderr=PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.kill()


def _number(text):
    return int(text.replace(",", ""))
