"""A set-up in a few words, as `ask` and `fits` show it."""

from functools import lru_cache

from kgbuild.records import Setup

_UNNAMED = {"gpu": "GPU", "tpu": "TPU", "cpu": "CPU", "other": "accelerator"}


def describe_setup(setup: Setup) -> str:
    device = setup.device or setup.kind
    return setup_in_words(device, setup.count_min, setup.count, setup.count_unit, setup.nominal_memory_gb)


@lru_cache(maxsize=4096)
def setup_in_words(
    device: str, least: int | None, most: int | None, unit: str, memory_gb: float | None
) -> str:
    """`device` is a name or, for a device with none, a kind.

    >>> setup_in_words("NVIDIA A100", 4, 8, "device", 40.0), setup_in_words("tpu", 8, 8, "core", None)
    ('4–8× NVIDIA A100 40 GB', '8 cores of TPU')
    """
    count = f"{most}" if least in (None, most) else f"{least}–{most}"
    words = [
        most and (f"{count} cores of" if unit == "core" else f"{count}×"),
        _UNNAMED.get(device, device),
        memory_gb and f"{memory_gb:g} GB",
    ]
    return " ".join(str(word) for word in words if word)
