"""The rows of a hardware catalogue: a device, its facts and its aliases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import cast, get_args

from kgbuild.errors import UsageError
from kgbuild.link.columns import read_rows
from kgbuild.link.hardware.device_names import VENDOR_OF_BRAND, device_key
from kgbuild.link.hardware.quantities import number_value
from kgbuild.link.spelling import slug
from kgbuild.records import DeviceKind

_COLUMNS = ("name", "vendor", "kind", "year", "memory_gb", "aliases", "source")
_LONGEST_NAME = 80
_slug = lru_cache(maxsize=4096)(slug)  # linking a paper asks every device for its id


@dataclass(frozen=True, slots=True, kw_only=True)
class Device:
    name: str
    kind: DeviceKind
    vendor: str | None = None
    year: int | None = None
    memory_sizes_gb: tuple[float, ...] = ()
    aliases: tuple[str, ...] = ()
    catalogued: bool = True

    @property
    def id(self) -> str:
        return _slug(self.name)


def read_devices(files: Sequence[Path]) -> dict[str, Device]:
    """Each device by the key of each of its spellings. A row that repeats a known name amends that device."""
    devices: list[Device] = []
    index_of: dict[str, int] = {}
    for path in files:
        for line, cells in read_rows(path, _COLUMNS):
            try:
                _add_row(cells, devices, index_of)
            except ValueError as error:
                raise UsageError(f"{path}, line {line}: {error}") from None
    return {key: devices[index] for key, index in index_of.items()}


def spellings(device: Device) -> list[str]:
    """The name and the aliases, each with and without the vendor."""
    names = [device.name, *device.aliases]
    if not device.vendor:
        return names
    models = [re.sub(rf"(?i)^{re.escape(device.vendor)} ", "", name) for name in names]
    return [*models, *(f"{device.vendor} {model}" for model in models)]


def _add_row(cells: dict[str, str], devices: list[Device], index_of: dict[str, int]) -> None:
    index = index_of.get(device_key(cells["name"]), len(devices))
    if index == len(devices):
        devices.append(_new_device(" ".join(cells["name"].split())))
    device = devices[index] = _amended(devices[index], cells)
    for spelling in spellings(device):
        if not re.match(r"[^\W_]", spelling) or len(spelling) > _LONGEST_NAME:
            raise ValueError(
                f"a name starts with a letter or digit and has at most {_LONGEST_NAME} characters"
            )
        if (owner := index_of.setdefault(device_key(spelling), index)) != index:
            raise ValueError(
                f"'{spelling}' already names {devices[owner].name}, so it cannot name {device.name}"
            )


def _new_device(name: str) -> Device:
    brand = name.partition(" ")[0].lower()
    return Device(name=name, kind="gpu", vendor=VENDOR_OF_BRAND.get(brand))


def _amended(device: Device, cells: dict[str, str]) -> Device:
    """The device with what the row says of it: aliases are added, and other cells replace."""
    kind, year = cells["kind"].lower() or device.kind, cells["year"]
    if kind not in get_args(DeviceKind):
        raise ValueError(f"the kind is '{kind}'; write one of {', '.join(get_args(DeviceKind))}")
    if year and not re.fullmatch(r"\d{4}(\.0)?", year):
        raise ValueError(f"the year is '{year}'; write four digits")
    vendor = cells["vendor"]
    aliases = (" ".join(alias.split()) for alias in re.split(r"[|;,\n]", cells["aliases"]))
    return Device(
        name=device.name,
        kind=cast(DeviceKind, kind),
        vendor=VENDOR_OF_BRAND.get(vendor.lower(), vendor) or device.vendor,
        year=int(year[:4]) if year else device.year,
        memory_sizes_gb=_memory_sizes(cells["memory_gb"]) or device.memory_sizes_gb,
        aliases=tuple(dict.fromkeys((*device.aliases, *filter(None, aliases)))),
    )


def _memory_sizes(cell: str) -> tuple[float, ...]:
    sizes = re.sub(r"(?i)gi?b|[|;]|, ", " ", cell).split()
    if not all(re.fullmatch(r"\d{1,5}(\.\d{1,4})?", size) for size in sizes):
        raise ValueError(f"memory_gb is '{cell}'; write sizes in GB, such as 1.5 or 40|80")
    return tuple(sorted({number_value(size) for size in sizes}))
