import pytest

from kgbuild.link.hardware.quantities import find_memory_sizes, nominal_size, read_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,024", (1024, 1024)),
        ("Sixty-four", (64, 64)),
        ("seventeen", (17, 17)),
        ("two dozen", (24, 24)),
        ("one thousand", (1000, 1000)),
        ("a single", (1, 1)),
        ("between two and 8", (2, 8)),
        ("1.5", None),
        ("someone often", None),
    ],
)
def test_counts(text, expected):
    assert read_count(text) == expected


def test_memory_sizes_are_ints_where_whole_and_leave_out_rates():
    text = "40G, 80.0 GB, 11.7 GiB, 24-gigabyte, 900 GB/s, 100Gbps, 2.4 GHz, 8 GPUs"
    assert repr([size.gigabytes for size in find_memory_sizes(text)]) == "[40, 80, 11.7, 24]"


@pytest.mark.parametrize(("stated", "nominal"), [(46, 48), (49, 48), (41, 40), (60, 60)])
def test_the_nominal_size_is_the_nearest_real_one_within_15_percent(stated, nominal):
    assert nominal_size(stated, [40, 48]) == nominal
