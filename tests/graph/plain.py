"""What each template should give, worked out from the paper records with no graph and no query engine."""

from collections import Counter, defaultdict
from itertools import combinations, permutations

import pytest

from kgbuild.query.templates import run_template


def used(facts):
    return [fact for fact in facts if fact.role == "used"]


def runs(records):
    """Each used set-up with its paper, by paper and then by the set-up's id, which is text."""
    for record in records:
        for _, setup in sorted(enumerate(record.setups), key=lambda numbered: str(numbered[0])):
            if setup.role == "used":
                yield record, setup


def heading(record):
    return record.id, record.title, record.year, record.source


def proof(*facts):
    return next(
        ((sentence.text, sentence.page) for fact in facts for sentence in fact.evidence), (None, None)
    )


def size(setup):
    return setup.count, setup.count_unit, setup.nominal_memory_gb


def commonest(keys, limit=None):
    rows = [(*key, number) for key, number in Counter(keys).items()]
    return sorted(rows, key=lambda row: (-row[-1], row))[:limit]


def papers_using_device(records, device, memory_gb=None, min_count=None):
    return [
        (*heading(record), setup.device, *size(setup), *proof(setup))
        for record, setup in runs(records)
        if setup.device == device
        and memory_gb in (None, setup.nominal_memory_gb)
        and (setup.count or 0) >= (min_count or 0)
    ]


def papers_using_software(records, software, version=None):
    return [
        (*heading(record), tool.name, tool.version, *proof(tool))
        for record in records
        for tool in used(record.software)
        if tool.name == software and f"{tool.version}.".startswith(f"{version}." if version else "")
    ]


def papers_using_platform(records, platform):
    return [
        (*heading(record), cloud.name, *proof(cloud))
        for record in records
        for cloud in used(record.cloud)
        if cloud.name == platform
    ]


def papers_mentioning_device(records, device):
    named = [(record, [setup for setup in record.setups if setup.device == device]) for record in records]
    return [
        (*heading(record), device, *proof(*setups)) for record, setups in named if setups and not used(setups)
    ]


def top_hardware(records, limit=20):
    uses = {(record.id, setup.device, setup.kind) for record, setup in runs(records) if setup.device}
    return commonest((use[1:] for use in uses), limit)


def top_software(records, limit=20):
    tools = [tool for record in records for tool in used(record.software)]
    versions = Counter(tool.name for tool in tools if tool.version)
    return [(name, n, versions[name]) for name, n in commonest(((tool.name,) for tool in tools), limit)]


def top_platforms(records, limit=20):
    return commonest(((cloud.name,) for record in records for cloud in used(record.cloud)), limit)


def hardware_by_year(records, device=None):
    uses = {(record.id, record.year, setup.device) for record, setup in runs(records) if setup.device}
    counts = Counter(use[1:] for use in uses if device in (None, use[2]))
    return sorted(((*key, n) for key, n in counts.items()), key=lambda row: (row[0] or 0, -row[2], row[1]))


def memory_by_year(records):
    uses = {(record.id, record.year, setup.nominal_memory_gb) for record, setup in runs(records)}
    counts = Counter(use[1:] for use in uses if use[2])
    return sorted(((*key, n) for key, n in counts.items()), key=lambda row: (row[0] or 0, row[1]))


def memory_sizes(records):
    uses = {(record.id, setup.nominal_memory_gb) for record, setup in runs(records) if setup.kind != "cpu"}
    return sorted(Counter(gb for _, gb in uses if gb).items())


def device_counts(records):
    lows = [1, 2, 3, 5, 9, 17, 65, 257]
    highs = dict(zip(lows, [*(low - 1 for low in lows[1:]), None], strict=True))
    uses = {
        (record.id, max(low for low in lows if low <= setup.count))
        for record, setup in runs(records)
        if setup.count and setup.kind != "cpu"
    }
    return [(low, highs[low], n) for low, n in sorted(Counter(low for _, low in uses).items())]


def software_by_year(records, software):
    years = Counter(record.year for record in records)
    using = Counter(year for _, _, year, *_ in papers_using_software(records, software))
    return [(year, using[year], years[year]) for year in sorted(years, key=lambda year: year or 0)]


def software_used_together(records, software=None, limit=20):
    pairs = []
    for record in records:
        names = [tool.name for tool in sorted(used(record.software), key=lambda tool: tool.id)]
        pairs += (
            [p for p in permutations(names, 2) if p[0] == software] if software else combinations(names, 2)
        )
    return commonest(pairs, limit)


def software_on_device(records, device, limit=20):
    on_device = {record.id: record for record, setup in runs(records) if setup.device == device}
    return commonest(((tool.name,) for record in on_device.values() for tool in used(record.software)), limit)


def largest_runs(records, limit=20):
    counted = [(record, setup) for record, setup in runs(records) if setup.count]
    return [
        (*heading(record)[:3], setup.device, setup.kind, *size(setup), *proof(setup))
        for record, setup in sorted(counted, key=lambda run: (-run[1].count, f"{run[0].id}:"))[:limit]
    ]


def device_hours(records):
    hours, papers = Counter(), defaultdict(set)
    for record, setup in runs(records):
        if setup.device_hours is not None:
            key = setup.device, setup.kind, setup.count_unit
            hours[key] += setup.device_hours
            papers[key].add(record.id)
    keys = sorted(hours, key=lambda key: (-round(hours[key], 2), key[0] or "", key[1:]))
    return [(*key, pytest.approx(hours[key], abs=0.00501), len(papers[key])) for key in keys]


def underspecified_papers(records):
    rows = []
    for record in records:
        setups = [setup for setup in used(record.setups) if setup.kind != "cpu"]
        given = [
            any(getattr(setup, field) for setup in setups)
            for field in ("device", "count", "nominal_memory_gb")
        ]
        given.append(bool(used(record.durations)))
        if setups and not all(given):
            rows.append((*heading(record)[:3], *given))
    return rows


def paper_stack(records, paper):
    [record] = [record for record in records if record.id == paper]
    return [
        ("hardware", setup.device, setup.kind, None, *size(setup), setup.hours, *proof(setup))
        for _, setup in runs([record])
    ] + [
        (fact, thing.name, thing.kind, getattr(thing, "version", None), None, None, None, None, *proof(thing))
        for fact, things in (("platform", record.cloud), ("software", record.software))
        for thing in sorted(used(things), key=lambda thing: thing.id)
    ]


def cases(records):
    """Parameters for every template, taken from the records so that each case has rows."""
    device = top_hardware(records)[0][0]
    sized = next(
        setup for _, setup in runs(records) if setup.device and setup.count and setup.nominal_memory_gb
    )
    versioned = next(tool for record in records for tool in used(record.software) if tool.version)
    tool = top_software(records)[0][0]
    devices = sorted({setup.device for record in records for setup in record.setups if setup.device})
    fullest = max(records, key=lambda r: (bool(used(r.cloud)), len(used(r.setups)) * len(used(r.software))))
    return [
        ("device-counts", {}),
        ("device-hours", {}),
        ("hardware-by-year", {}),
        ("hardware-by-year", {"device": device}),
        ("largest-runs", {}),
        ("largest-runs", {"limit": 3}),
        ("memory-by-year", {}),
        ("memory-sizes", {}),
        ("paper-stack", {"paper": fullest.id}),
        (
            "papers-mentioning-device",
            {"device": max(devices, key=lambda d: len(papers_mentioning_device(records, d)))},
        ),
        ("papers-using-device", {"device": device}),
        (
            "papers-using-device",
            {"device": sized.device, "memory_gb": sized.nominal_memory_gb, "min_count": sized.count},
        ),
        ("papers-using-platform", {"platform": top_platforms(records)[0][0]}),
        ("papers-using-software", {"software": tool}),
        (
            "papers-using-software",
            {"software": versioned.name, "version": versioned.version.partition(".")[0]},
        ),
        ("software-by-year", {"software": tool}),
        ("software-on-device", {"device": device}),
        ("software-used-together", {}),
        ("software-used-together", {"software": tool, "limit": 1000}),
        ("top-hardware", {}),
        ("top-platforms", {}),
        ("top-software", {"limit": 1000}),
        ("underspecified-papers", {}),
    ]


def assert_templates_agree(papers, engines):
    """Each engine gives the plain calculation's rows, in its order."""
    with papers.snapshot() as snapshot:
        records = list(snapshot.records)
    for name, parameters in cases(records):
        expected = globals()[name.replace("-", "_")](records, **parameters)
        assert expected, (name, parameters)
        tables = [run_template(papers, name, parameters, engine=engine) for engine in engines]
        for engine, table in zip(engines, tables, strict=True):
            assert [tuple(row.values()) for row in table] == expected, (name, parameters, engine)
            assert (table.columns, table.rows) == (tables[0].columns, tables[0].rows), (
                name,
                parameters,
                engine,
            )
