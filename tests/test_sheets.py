import pytest

from kgbuild import UsageError
from kgbuild.sheets import read_sheet


def read(tmp_path, content):
    (tmp_path / "sheet.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(tmp_path / "sheet.csv", ["name"])


@pytest.mark.parametrize(
    "content",
    [
        'name,home_page\n"Ab, c",x\nD\n',
        "\ufeffName;Home Page\r\nAb, c;x\r\nD;\r\n",
        "My tools\t\n\nNAME\thome-page\n\t\nAb, c\tx\n# a remark\nD\n",
        'name, home_page\r"Ab, c", x\rD',
    ],
)
def test_a_sheet_reads_alike_however_it_was_saved(tmp_path, content):
    rows = [row.cells for row in read(tmp_path, content)]
    assert rows == [{"name": "Ab, c", "home_page": "x"}, {"name": "D", "home_page": ""}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("tool,kind\na,b", "needs a column named name"),
        ("name,kind\n\na,b,c", "line 3: more cells"),
        ("name,Name\na,b", "'name' stands twice"),
        ('name,kind\na,"b\nc,d\n', "line 2: .* quote"),
        ("name\né".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unclear_sheet_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)
