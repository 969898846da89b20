import csv
import io
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.query.ask.answer import ask
from kgbuild.query.filters import FILTERS
from kgbuild.query.sparql import Limits
from kgbuild.records import Evidence
from kgbuild.web.links import paper_url
from kgbuild.web.query_pages import EXAMPLES
from kgbuild.web.responses import PAGE_SIZE
from tests.fakes import FakePapers, paper, platform, setup, software
from tests.generated import generated_records
from tests.graph.samples import FULL
from tests.web.pages import MARKUP, client_of, marked_up_paper, n_results, read, texts

MARKED = Evidence("We used 8 A100 cards with JAX.", 4, "Set-up", ((8, 9), (10, 14)))
RECORDS = [
    FULL,
    paper(
        "a",
        setup("NVIDIA A100", 8, 40, evidence=(MARKED,), surface_forms=("A100",)),
        software("JAX", evidence=(Evidence(MARKED.text, 4, "Set-up", ((26, 29),)),)),
        year=2023,
        title="=Tides",
    ),
    paper("b", setup("NVIDIA A100", 1, 80), setup("NVIDIA V100", 8, 32), platform("Google Colab"), year=2021),
    paper("c", setup("NVIDIA A100"), software("PyTorch"), software("JAX"), title="Sorting birdsong"),
    paper("d", setup("Intel Xeon", 8, kind="cpu"), year=2021),
]


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    return FakePapers(tmp_path_factory.mktemp("graph"), RECORDS)


@pytest.fixture(scope="module")
def client(papers):
    return client_of(papers)


def found(page):
    return [url.removeprefix("/papers/") for url in page.xpath("//ol/li/h3/a/@href")]


def alert(page):
    [message] = texts(page, "//*[@role='alert']")
    return message


def downloaded(client, path, page):
    response = client.get(path + page.xpath("//a[. = 'Download CSV']/@href")[0])
    assert response.headers["content-disposition"].startswith("attachment")
    return list(csv.reader(io.StringIO(response.text)))


def crawl(client):
    """Every page that links lead to from the overview, by its address."""
    pages, waiting = {}, ["/"]
    while waiting:
        if (url := waiting.pop()) not in pages:
            pages[url] = read(client, url)
            waiting += [link for link in pages[url].xpath("//a/@href") if link.startswith("/")]
    return pages


@pytest.mark.parametrize(
    "question", ["papers using A100 40GB", "JAX or PyTorch", "about birdsong", "A100 since 2022"]
)
def test_a_question_gets_the_answer_of_ask(client, papers, question):
    page, answer = read(client, "/papers", q=question), ask(papers, question)
    assert found(page) == [row["id"] for row in answer] != []
    assert texts(page, "//blockquote/p") == [row["evidence"] for row in answer]
    assert texts(page, "//p[@class='reading'] | //ul[@class='notes']/li") == [
        f"{answer.notes[0]} Clear",
        *answer.notes[1:],
    ]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("", [FULL.id, "a", "b", "d", "c"]),
        ("q=+&device=&memory=&role=&audit=&utm_source=x", [FULL.id, "a", "b", "d", "c"]),
        ("device=a100", ["a", "b", "c"]),
        ("device=Tesla+V100+GPUs", ["b"]),
        ("device=a100&count=8", ["a"]),
        ("q=A100&count=8", ["a"]),
        ("q=8+GPUs&device=a100", ["a"]),
        ("q=A100&device=v100", ["b"]),
        ("count=8", [FULL.id, "a", "b"]),
        ("memory=40+GB", ["a"]),
        ("memory=48%2B", [FULL.id, "b"]),
        ("memory=48+to+40", [FULL.id, "a"]),
        ("software=jax&software=torch", ["c"]),
        ("platform=colab&year=2020–2022", ["b"]),
        ("year=None", ["c"]),
        ("device=v100&role=mentioned", [FULL.id]),
        ("audit=no-memory", ["c"]),
        ("audit=complete&q=L40+or+V100", [FULL.id]),
        ("device=a10", []),
    ],
)
def test_filters_narrow_a_search(client, query, ids):
    page = read(client, f"/papers?{query}")
    assert (found(page), n_results(page)) == (ids, len(ids))
    assert bool(page.find_class("empty")) == (not ids)


def test_the_form_of_a_linked_search_finds_the_same_papers_again(client):
    page = read(client, "/papers?device=nvidia-a100&software=jax&software=pytorch&year=none&audit=no-count")
    fields = page.forms[0].form_values()
    assert ("device", "NVIDIA A100") in fields
    again = read(client, "/papers?" + "&".join(f"{name}={value}" for name, value in fields))
    assert found(again) == found(page) == ["c"]
    assert texts(again, "//p[@class='reading']") == [
        "Read as: papers that ran on NVIDIA A100 AND used JAX AND used PyTorch AND have no year "
        "AND omit device count. Clear"
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("q=faster+than+a+V100", "faster"),
        ("memory=lots", "a size in GB such as 40"),
        ("count=2.5", "a number of devices"),
        ("year=2020&year=2021", "one year"),
        ("software=pytorhc", "did you mean 'PyTorch'"),
        ("audit=x", "no-memory"),
        ("role=x", "used or mentioned"),
        ("role=mentioned&device=v100&count=8", "no memory or count"),
        ("&".join(f"software=jax{'-' * n}" for n in range(17)), "at most 16 filters"),
        (f"device={'a' * 201}", "at most 200 characters"),
    ],
)
def test_a_search_that_cannot_be_read_says_why_and_keeps_the_form(client, query, cause):
    page = read(client, f"/papers?{query}", 400)
    assert cause in alert(page) and page.forms


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.dictionaries(st.sampled_from([*FILTERS, "page"]), st.text("0189+-. \0²٣aé%", max_size=22), max_size=2)
)
def test_no_typing_breaks_a_search(client, typed):
    assert client.get("/papers", params=typed).status_code in (200, 400)


def test_a_hit_marks_what_matched_and_no_other_fact(client):
    assert texts(read(client, "/papers", q="A100 40GB"), "//mark") == ["8", "A100"]
    assert texts(read(client, "/papers", q="about birdsong"), "//mark") == ["birdsong"]


def test_results_download_as_the_rows_of_ask_and_run_in_no_spreadsheet(client):
    assert downloaded(client, "/papers", read(client, "/papers", q="A100", memory="40")) == [
        ["id", "title", "year", "matched", "evidence", "page", "source"],
        ["a", "'=Tides", "2023", "8× NVIDIA A100 40 GB", MARKED.text, "4", "papers/a.pdf"],
    ]


@pytest.mark.parametrize(
    "path", ["/papers", "/papers?q=GPUs", "/software/pytorch", "/templates/top-software?p.limit=60"]
)
def test_a_long_list_is_paged_and_downloads_whole(many, path):
    place, cells = urlsplit(path).path, "//ol/li/h3/a/@href | //tbody/tr/td[1]/text()"
    pages = [read(many, path)]
    while following := pages[-1].xpath("//a[@rel='next']/@href"):
        pages.append(read(many, place + following[0]))
    shown = [cell.removeprefix("/papers/") for page in pages for cell in page.xpath(cells)]
    assert len(pages[0].xpath(cells)) == PAGE_SIZE < len(set(shown)) == n_results(pages[0])
    assert shown == [row[0] for row in downloaded(many, place, pages[-1])[1:]]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return client_of(FakePapers(tmp_path_factory.mktemp("graph"), generated_records(200)))


def test_a_papers_page_has_each_fact_with_its_role_sentence_and_page(client):
    page = read(client, paper_url(FULL.id))
    assert texts(page, "//ul[@class='facts']/li/h3") == [
        "1–8× NVIDIA L40 48 GB used for training · stated as 46 GB",
        "4× GPU used",
        "512× NVIDIA V100 only mentioned",
        "PyTorch 2.1 used",
        "JAX only mentioned",
        "Google Colab used",
        "Kaggle only mentioned",
        "1.5 hours used on 1–8× NVIDIA L40 48 GB",
    ]
    assert texts(page, "//blockquote")[:2] == [
        "We trained on up to eight L40s. page 6 · Experiments",
        "Each L40 has 46 GB. page 12",
    ]


def test_a_papers_page_marks_the_spans_and_shows_the_audit(client):
    page = read(client, "/papers/a")
    assert texts(page, "//mark") == ["8", "A100", "JAX"]
    assert texts(page, "//li[span = 'missing']") == ["Run time missing", "Software versions missing"]
    assert len(texts(read(client, "/papers/d"), "//li[span = 'does not apply']")) == 2


def test_things_are_listed_and_each_has_its_papers_and_spellings(client):
    assert texts(read(client, "/hardware"), "//tbody/tr[1]/td") == ["NVIDIA A100", "gpu", "3", "0"]
    assert texts(read(client, "/hardware", name="CPU"), "//tbody//td[1]") == ["Intel Xeon"]
    assert texts(read(client, "/hardware/nvidia-l40"), "//li/bdi") == ["L40s", "NVIDIA L40"]
    assert found(read(client, "/software/jax")) == ["a", "c"]
    assert texts(read(client, "/platforms/kaggle"), "//*[@id='results']/h2") == ["1 paper only mentioned it"]


def test_a_name_that_was_merged_away_still_leads_to_its_papers(tmp_path):
    merged = software("Quibbler", kind="parser", catalogued=False, surface_forms=("QBLR",))
    client = client_of(FakePapers(tmp_path, [paper("a", merged)]))
    assert found(read(client, "/software/qblr")) == found(read(client, "/papers", software="Qblr")) == ["a"]
    read(client, "/software/parser", 404)


def test_a_template_is_a_form(client):
    path = "/templates/papers-using-device"
    blank = read(client, path)
    assert list(blank.forms[0].fields) == ["p.device", "p.memory_gb", "p.min_count"] and not blank.xpath(
        "//table"
    )
    assert texts(read(client, f"{path}?p.device=a100&p.min_count=2"), "//td/a") == ["=Tides"]
    assert "whole number" in alert(read(client, f"{path}?p.device=a100&p.min_count=x", 400))


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_sparql_example_gives_rows(many, example):
    assert n_results(read(many, "/query", query=EXAMPLES[example])) > 0


def test_the_sparql_page_has_the_endpoints_guards(papers):
    client = client_of(papers, Limits(result_mb=0.001))
    assert "read-only" in alert(read(client, "/query", 400, query="CLEAR ALL"))
    page = read(client, "/query", 422, query="SELECT * { ?s ?p ?o }")
    assert "larger than the limit" in alert(page) and texts(page, "//textarea") == ["SELECT * { ?s ?p ?o }"]


@pytest.mark.parametrize(
    "path", ["/cypher?query=RETURN+1", "/papers/nothing", "/papers/%00", "/hardware/x", "/templates/..%2Fx"]
)
def test_what_is_not_there_gets_a_page_that_says_so(client, path):
    assert "no" in alert(read(client, path, 404)).lower().split()


def test_markup_from_a_paper_or_a_visitor_stays_text_on_every_page(tmp_path):
    hostile = marked_up_paper()
    client = client_of(FakePapers(tmp_path, [hostile]))
    pages = crawl(client) | {
        "search": read(client, "/papers", 400, q="GPUs", software=f"{MARKUP}s", year=MARKUP),
        "names": read(client, "/software", name=MARKUP),
        "sparql": read(client, "/query", 400, query=MARKUP),
    }
    assert {"/hardware", "/software/tool", "/templates/largest-runs", "/method"} < pages.keys()
    for url, page in pages.items():
        assert not page.xpath("//img | //script | //*[@onerror]"), url
    own = pages[paper_url(hostile.id)]
    assert own.findtext("head/title").startswith(MARKUP)
    assert set(texts(own, "//h1 | //blockquote/p")) == {MARKUP}
    assert (
        pages["sparql"].forms[0].fields["query"].strip() == pages["names"].forms[0].fields["name"] == MARKUP
    )


def test_a_page_may_load_nothing_and_run_nothing(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_an_empty_graph_has_every_page_and_a_new_paper_shows_with_no_restart(tmp_path):
    papers = FakePapers(tmp_path)
    client = client_of(papers)
    assert "kgbuild ingest" in crawl(client)["/"].text_content()
    papers.replace([paper("bare", title=None)])
    assert "Nothing to draw" in read(client, "/").text_content() and found(read(client, "/papers")) == [
        "bare"
    ]
    papers.being_written = True
    papers.replace([])
    assert "being written" in read(client, "/papers").text_content()


def test_no_page_walks_the_graph(client, papers, monkeypatch):
    read(client, "/papers", q="A100")
    monkeypatch.setattr(papers, "snapshot", None)
    for path in ("/", "/papers?q=JAX&audit=no-time", "/papers/a", "/hardware", "/software/jax", "/method"):
        read(client, path)
