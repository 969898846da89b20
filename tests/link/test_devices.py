import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kgbuild.errors import UsageError
from kgbuild.link.hardware.device_names import device_key, name_parts
from kgbuild.link.hardware.device_sheets import spellings
from kgbuild.link.hardware.devices import DeviceCatalogue
from kgbuild.sheets import read_sheet
from tests.link.hardware_facts import SHIPPED, devices


def names(text, catalogue=None):
    return [match.device.name for match in (catalogue or devices()).find(text)]


def extended(tmp_path, rows):
    path = tmp_path / "hardware.csv"
    path.write_bytes(rows.encode())
    return DeviceCatalogue.load([SHIPPED, path])


def test_the_catalogue_is_large_and_credited():
    assert sum(device.kind != "cpu" for device in devices()) >= 200
    assert sum(device.kind == "cpu" for device in devices()) >= 20
    assert all(row.cells["source"] and row.cells["vendor"] for row in read_sheet(SHIPPED, ["name"]))


def test_no_name_or_alias_stands_twice():
    rows = [row.cells for row in read_sheet(SHIPPED, ["name"])]
    keys = [device_key(name) for row in rows for name in [row["name"], *row["aliases"].split("|")] if name]
    assert len(set(keys)) == len(keys)
    assert len({device.id for device in devices()}) == len(rows)


def test_no_spelling_is_ambiguous():
    """Each must find its own device and no other, with a wrong family word too."""
    for device in devices():
        for spelling in spellings(device):
            swapped = (
                spelling.replace("NVIDIA RTX ", "GeForce GTX ") if "Titan" not in device.name else spelling
            )
            assert (spelling, names(spelling), names(swapped)) == (spelling, [device.name], [device.name])


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(list(devices())), st.sampled_from(["", "-", "_"]), st.sampled_from([str.upper, str.lower])
)
def test_case_and_gaps_do_not_matter(device, gap, case):
    assume(not device.name.endswith("0S"))  # in lower case, a V100S is several V100
    first, *rest = name_parts(device.name.removeprefix(f"{device.vendor} "))
    model = first + gap * (len(first) > 1 and bool(rest)) + gap.join(rest)
    assert names(case(f"on {device.vendor} {model}.")) == [device.name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A10, A10G, A100 and A1000", ["NVIDIA A10", "NVIDIA A10G", "NVIDIA A100"]),
        ("two V100s and a V100S", ["NVIDIA V100", "NVIDIA V100S"]),
        ("two L40s GPUs", ["NVIDIA L40S"]),
        (
            "RTX A6000, RTX 6000 and RTX 6000 Ada",
            ["NVIDIA RTX A6000", "NVIDIA RTX 6000", "NVIDIA RTX 6000 Ada"],
        ),
        ("NVIDIA® GeForce RTX™ 4070Ti", ["NVIDIA RTX 4070 Ti"]),
        ("GeForce 2080 RTX Ti", ["NVIDIA RTX 2080 Ti"]),
        ("Titan V100", ["NVIDIA V100"]),
        ("Tesla V 100", ["NVIDIA V100"]),
        ("Intel (R) Core (TM) i7-9700K CPU", ["Intel Core i7-9700K"]),
        ("Xeon 2.2 GHz", ["Intel Xeon"]),
        ("TPU (v3-8)", ["Google TPU v3"]),
        ("Quadro 8000, 8000 steps and 1.1080", ["NVIDIA RTX 8000"]),
        ("Apple A16, Titanic, OUTPUT, ACAV100M and version v3-8", []),
    ],
)
def test_names(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize("text", ["gtx 2080ti or L40s", "a v3-8 tpu and xeon gold 6248", "no device"])
def test_a_narrowed_catalogue_finds_the_same(text):
    narrowed = devices().narrowed_to(text)
    assert narrowed.find(text) == devices().find(text)
    assert len(narrowed) < 30


def test_a_brand_word_or_a_noun_makes_a_match_certain():
    assert [match.certain for match in devices().find("T4; Tesla T4; T4 16GB GPUs")] == [False, True, True]


@pytest.mark.parametrize(
    "rows",
    [
        "name,vendor,kind,year,memory_gb,aliases\nAcme Z9,Acme,other,2024,32|64,Zed Nine\n"
        "A100,,,,,Big Green\n",
        "Our cards\r\n\r\nName;Memory GB;Aliases;Year;Kind;Vendor;Room\r\n"
        "Acme Z9;64 GB, 32 GB;Zed Nine;2024;Other;Acme;12\r\nnvidia a100;;Big Green;;;Nvidia\r\n",
    ],
)
def test_a_users_file_adds_devices_and_aliases(tmp_path, rows):
    catalogue = extended(tmp_path, rows)
    acme, _, a100 = (match.device for match in catalogue.find("Z9, zed-nine and Big Green"))
    assert (acme.id, acme.kind, acme.year, acme.memory_sizes_gb) == ("acme-z9", "other", 2024, (32, 64))
    assert (a100.name, a100.vendor, a100.memory_sizes_gb) == ("NVIDIA A100", "NVIDIA", (40, 80))
    assert len(catalogue) == len(devices()) + 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("name,aliases\nAcme Z9,A-100", "line 2: 'A-100' already names NVIDIA A100"),
        ("name,kind\nAcme Z9,card", "line 2: the kind is 'card'"),
        ("name,year\nAcme Z9,24", "line 2: the year is '24'"),
        ("name,memory_gb\nAcme Z9,lots", "line 2: memory_gb is 'lots'"),
        ("name,alias\nAcme Z9,Zed", "has a column 'alias'; name it 'aliases'"),
        ("name,vendor\n,Acme", "line 2: a name starts with a letter or digit"),
    ],
)
def test_a_wrong_row_is_reported_with_its_line(tmp_path, rows, message):
    with pytest.raises(UsageError, match=message):
        extended(tmp_path, rows)
