"""Changes to one paper's facts that keep them consistent: a time still points at its set-up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from kgbuild.link.corrections import Correction
from kgbuild.link.hardware.quantities import nominal_size
from kgbuild.link.nodes import Node, Nodes, NoEffectError
from kgbuild.link.spelling import spelling_key
from kgbuild.records import Duration, Facts, Platform, Setup, Software

Fact = TypeVar("Fact", Setup, Software, Platform, Duration)

_FIXABLE: dict[type, tuple[str, ...]] = {
    Setup: ("role", "device", "count", "memory_gb", "purpose"),
    Software: ("role", "version"),
    Platform: ("role",),
    Duration: ("role", "hours", "unit"),
}


def with_setups(facts: Facts, setups: Sequence[Setup | None]) -> Facts:
    """The facts with each set-up replaced, or removed for None. Set-ups that became equal become one."""
    if tuple(setups) == facts.setups:
        return facts
    kept: dict[tuple[Any, ...], Setup] = {}
    for setup in filter(None, setups):
        if twin := kept.get(_identity(setup)):
            setup = replace(
                twin,
                hours=twin.hours or setup.hours,
                device_hours=twin.device_hours or setup.device_hours,
                surface_forms=tuple(dict.fromkeys(twin.surface_forms + setup.surface_forms)),
                evidence=tuple(dict.fromkeys(twin.evidence + setup.evidence)),
            )
        kept[_identity(setup)] = setup
    indexes = [list(kept).index(_identity(setup)) if setup else None for setup in setups]
    durations = (replace(d, setup=None if d.setup is None else indexes[d.setup]) for d in facts.durations)
    return replace(facts, setups=tuple(kept.values()), durations=tuple(durations))


def _identity(setup: Setup) -> tuple[Any, ...]:
    return (
        setup.device_id,
        setup.kind,
        setup.count,
        setup.count_unit,
        setup.memory_gb,
        setup.purpose,
        setup.role,
    )


def on_device(setup: Setup, node: Node) -> Setup:
    """The set-up on another device, or on the same one under another name."""
    device = node.device
    if device is None or node.id == setup.device_id:
        return replace(setup, device=node.name)
    moved = replace(
        setup,
        device=node.name,
        device_id=node.id,
        kind=device.kind,
        vendor=device.vendor,
        device_year=device.year,
        catalogued=device.catalogued,
    )
    return _with_memory(moved, setup.memory_gb if setup.memory_source == "stated" else None, node)


def _with_memory(setup: Setup, stated_gb: float | None, node: Node | None) -> Setup:
    sizes = node.device.memory_sizes_gb if node and node.device else ()
    if stated_gb:
        nominal = nominal_size(stated_gb, sizes)
        return replace(setup, memory_gb=stated_gb, memory_source="stated", nominal_memory_gb=nominal)
    if len(sizes) == 1:
        return replace(setup, memory_gb=sizes[0], memory_source="catalogue", nominal_memory_gb=sizes[0])
    return replace(setup, memory_gb=None, memory_source=None, nominal_memory_gb=None)


def apply_to_paper(correction: Correction, facts: Facts, nodes: Nodes) -> Facts:
    """Reject or fix the facts that a correction names. Raises NoEffectError if it cannot."""
    node, word = nodes.named(correction.name), spelling_key(correction.name)
    if word == "time":
        durations = _amend(facts.durations, lambda _: True, correction, nodes)
        return _with_hours_again(facts, replace(facts, durations=tuple(filter(None, durations))))
    if word in ("gpu", "gpus") or (node and node.device):
        device_id = node.id if node and node.device else None
        setups = _amend(facts.setups, lambda setup: setup.device_id == device_id, correction, nodes)
        return with_setups(facts, setups)
    if node is None:
        raise NoEffectError(f"nothing is named '{correction.name}'")
    if any(platform.id == node.id for platform in facts.cloud):
        cloud = _amend(facts.cloud, lambda platform: platform.id == node.id, correction, nodes)
        return replace(facts, cloud=tuple(filter(None, cloud)))
    software = _amend(facts.software, lambda tool: tool.id == node.id, correction, nodes)
    return replace(facts, software=tuple(filter(None, software)))


def _amend(
    facts: Sequence[Fact], is_named: Callable[[Fact], bool], correction: Correction, nodes: Nodes
) -> list[Fact | None]:
    picked = [fact for fact in facts if is_named(fact)]
    if not picked:
        raise NoEffectError(f"{correction.paper} has no fact about '{correction.name}'")
    fixable: tuple[str, ...] = _FIXABLE[type(picked[0])]
    if strays := sorted({*correction.which, *correction.changes} - {*fixable}):
        raise NoEffectError(f"'{correction.name}' has no {strays[0]}; its fields are {', '.join(fixable)}")
    picked = [fact for fact in picked if all(getattr(fact, k) == v for k, v in correction.which.items())]
    if not picked:
        raise NoEffectError(f"no fact about '{correction.name}' in {correction.paper} fits the 'which' cell")
    if correction.action == "reject":
        return [None if fact in picked else fact for fact in facts]
    if len(picked) > 1:
        raise NoEffectError(f"{correction.paper} has {len(picked)} such facts; pick one under 'which'")
    return [_fixed(fact, dict(correction.changes), nodes) if fact in picked else fact for fact in facts]


def _fixed(fact: Fact, changes: dict[str, Any], nodes: Nodes) -> Fact:
    if isinstance(fact, Setup):
        return _fixed_setup(fact, changes, nodes)
    if isinstance(fact, Duration):
        return replace(fact, **changes)
    return replace(fact, **changes, found_by="correction")


def _fixed_setup(setup: Setup, changes: dict[str, Any], nodes: Nodes) -> Setup:
    node = nodes.named(changes.get("device") or setup.device or "")
    if name := changes.pop("device", None):
        if not node or not node.device:
            raise NoEffectError(f"no device is named '{name}'; add it to a hardware catalogue")
        setup = on_device(setup, node)
    if "memory_gb" in changes:
        setup = _with_memory(setup, changes.pop("memory_gb"), node)
    if "count" in changes:
        count = changes["count_min"] = changes["count"]
        if setup.hours:
            changes["device_hours"] = count and setup.hours * count
    return replace(setup, **changes, found_by="correction")


def _with_hours_again(before: Facts, after: Facts) -> Facts:
    """A set-up whose times changed takes its hours from those that are left."""
    setups = list(after.setups)
    for index in {time.setup for time in {*before.durations} ^ {*after.durations} if time.setup is not None}:
        times = [time for time in after.durations if time.setup == index and time.role == "used"]
        hours, device_hours = (
            max((t.hours for t in times if t.unit == u), default=None) for u in ("wall", "device")
        )
        count = setups[index].count
        setups[index] = replace(
            setups[index], hours=hours, device_hours=device_hours or (hours and count and hours * count)
        )
    return replace(after, setups=tuple(setups))
