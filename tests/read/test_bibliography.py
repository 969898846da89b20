import pytest

from kgbuild.errors import UsageError
from kgbuild.read.bibliography import Entry, read_bibliography
from kgbuild.records import Metadata

CSV = "file,title,year,doi\npapers/boats.pdf,Counting Boats,2021,https://doi.org/10.1000/OWN\n"
BOATS = Metadata(title="Counting Boats", year=2021, doi="10.1000/own")


def entries(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_bibliography(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [CSV, "\ufeff" + CSV.replace("\n", "\r\n"), CSV.replace(",", ";"), "My papers\n\n" + CSV + ",,,\n"],
    ids=["plain", "windows", "semicolons", "title and empty rows"],
)
def test_csv_as_people_save_it(tmp_path, text):
    (entry,) = entries(tmp_path, "a.csv", text)
    assert (entry.file_names, entry.metadata) == (("papers/boats.pdf",), BOATS)


def test_zoteros_csv(tmp_path):
    text = (
        '"Key","Publication Year","Author","Title","Publication Title","DOI","Url","Date",'
        '"File Attachments"\n'
        '"K1","2021","Author, First; van Author, Second B.","Counting Boats","Harbour Letters","",'
        '"http://arxiv.org/abs/2105.00001","2021-05-02",'
        '"C:\\Zotero\\K1\\Boats, a count.pdf; /zotero/K2/b.html"\n'
    )
    authors = ("First Author", "Second B. van Author")
    metadata = Metadata("Counting Boats", 2021, "Harbour Letters", arxiv_id="2105.00001", authors=authors)
    assert entries(tmp_path, "a.csv", text) == [
        Entry(2, ("/Zotero/K1/Boats, a count.pdf", "/zotero/K2/b.html"), metadata)
    ]


def test_bibtex(tmp_path):
    text = r"""@string{letters = "Harbour Letters"}

@article{boats,
  Title = {Counting {Boats} \& 50% of {B}uoys},
  author = {van Author, First B. and S\'econd Author and others},
  journal = letters, year = 2021, doi = {10.1000/own\_1},
  file = {Full Text PDF:files/12/Boats.pdf:application/pdf;Snapshot:C\:\\files\\b.html:text/html},
}
@misc{boats, title = {Fog}, journal = {arXiv preprint arXiv:2105.00001}}
"""
    boats, fog = entries(tmp_path, "a.BIB", "\ufeff" + text.replace("\n", "\r\n"))
    authors = ("First B. van Author", "Sécond Author")
    metadata = Metadata(
        "Counting Boats & 50% of Buoys", 2021, "Harbour Letters", "10.1000/own_1", authors=authors
    )
    assert boats == Entry(3, ("files/12/Boats.pdf", "/files/b.html"), metadata)
    assert fog == Entry(9, (), Metadata(title="Fog", arxiv_id="2105.00001"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "name,when\nboats,2021\n", "no header row"),
        ("a.csv", "title,year\nBoats,21\n", "line 2: '21' has no year"),
        ("a.csv", "arxiv_id\n2402.1681\n", "line 2: '2402.1681' is no arXiv id"),
        ("a.csv", "doi\nnot yet 10.1\n", "line 2: 'not yet 10.1' is no DOI"),
        ("a.bib", "@misc{a, title={Boats}}\n@misc{b, title={Fog\n", "line 2: the entry is broken"),
        ("a.bib", "title,year\n", "no BibTeX entries"),
    ],
)
def test_a_faulty_file_names_the_cause(tmp_path, name, text, message):
    with pytest.raises(UsageError, match=message):
        entries(tmp_path, name, text)
