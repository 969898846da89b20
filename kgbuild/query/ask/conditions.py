"""What a question can ask of a paper. `str(condition)` says it in words, to follow "papers that"."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple

from kgbuild.link.hardware.devices import Device
from kgbuild.records import DeviceKind

ANY_KIND: frozenset[DeviceKind] = frozenset({"gpu", "tpu", "cpu", "other"})
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_AMOUNT_WORDS = {"=": "{}", "<": "less than {}", "<=": "at most {}", ">": "more than {}", ">=": "at least {}"}
_ORDER_WORDS = {"=": "{}", "<": "before {}", "<=": "{} or earlier", ">": "after {}", ">=": "{} or later"}


class Bound(NamedTuple):
    comparison: str
    number: str  # as text, since the version 2.10 is not 2.1


@dataclass(frozen=True, slots=True)
class Amount:
    """A value is allowed if it keeps every bound of one range. With no range, it must be unknown."""

    ranges: tuple[tuple[Bound, ...], ...]

    @classmethod
    def exactly(cls, number: str) -> "Amount":
        return cls(((Bound("=", number),),))

    @property
    def single(self) -> str | None:
        """The number, if the amount is no more than that."""
        match self.ranges:
            case (((("=", number)),),):
                return number
        return None

    def words(self, *, ordinal: bool = False) -> str:
        templates = _ORDER_WORDS if ordinal else _AMOUNT_WORDS

        def in_words(bounds: tuple[Bound, ...]) -> str:
            if [bound.comparison for bound in bounds] == [">=", "<="]:
                return " to ".join(bound.number for bound in bounds)
            return " and ".join(templates[comparison].format(number) for comparison, number in bounds)

        return " or ".join(map(in_words, self.ranges))


UNKNOWN = Amount(())


@dataclass(frozen=True, slots=True, kw_only=True)
class Hardware:
    """One set-up that has all of these."""

    device: Device | None = None
    family: str | None = None  # a part of the device's name, such as "Xeon" or "RTX"
    vendor: str | None = None
    kinds: frozenset[DeviceKind] = ANY_KIND
    count: Amount | None = None
    memory: Amount | None = None
    purpose: Literal["training", "inference"] | None = None

    @property
    def is_named(self) -> bool:
        return bool(self.device or self.family)

    @property
    def is_detail(self) -> bool:
        """Whether it names no thing at all, as "40GB" does."""
        return not (self.is_named or self.vendor) and self.kinds == ANY_KIND

    @property
    def noun(self) -> str:
        if self.device or self.family:
            return self.device.name if self.device else str(self.family)
        kind = "device" if self.kinds == ANY_KIND else "accelerator"
        if len(self.kinds) == 1 and "other" not in self.kinds:
            kind = min(self.kinds).upper()
        return f"{self.vendor} {kind}" if self.vendor else kind

    def joined(self, other: "Hardware") -> "Hardware | None":
        """One set-up that meets both, or None if they must be two."""
        values = {"kinds": self.kinds & other.kinds}
        for name in (field.name for field in fields(self) if field.name != "kinds"):
            mine, theirs = getattr(self, name), getattr(other, name)
            if mine and theirs and mine != theirs:
                return None
            values[name] = mine or theirs
        if not values["kinds"] or (self.is_named and other.is_named):
            return None
        return replace(self, **values)  # type: ignore[arg-type]

    def __str__(self) -> str:
        details = []
        if self.count:
            details.append(f"count {self.count.words() or 'not given'}")
        if self.memory:
            details.append("size not given" if self.memory == UNKNOWN else f"{self.memory.words()} GB")
        if self.purpose:
            details.append("for inference" if self.purpose == "inference" else "not just for inference")
        noun = self.noun if self.device else f"any {self.noun}"
        return f"ran on {noun} [{', '.join(details)}]" if details else f"ran on {noun}"


@dataclass(frozen=True, slots=True)
class Tool:
    """Software or a platform. With no id, any one will do."""

    label: Literal["Software", "Platform"]
    id: str | None
    name: str
    version: Amount | None = None

    def __str__(self) -> str:
        version = f" [version {self.version.words(ordinal=True) or 'not given'}]" if self.version else ""
        return f"used {self.name}{version}"


@dataclass(frozen=True, slots=True)
class Mentioned:
    """Named, but not used."""

    thing: Hardware | Tool

    def __str__(self) -> str:
        return f"only mention {self.thing.noun if isinstance(self.thing, Hardware) else self.thing.name}"


@dataclass(frozen=True, slots=True)
class Year:
    year: Amount

    def __str__(self) -> str:
        return f"are dated {self.year.words(ordinal=True)}"


@dataclass(frozen=True, slots=True)
class Text:
    phrases: tuple[str, ...]

    def __str__(self) -> str:
        return "say " + " and ".join(f'"{phrase}"' for phrase in self.phrases)


@dataclass(frozen=True, slots=True)
class Not:
    part: "Condition"

    def __str__(self) -> str:
        return f"NOT ({self.part})"


@dataclass(frozen=True, slots=True)
class Joined:
    word: Literal["AND", "OR"]
    parts: tuple["Condition", ...]

    def __str__(self) -> str:
        words = (f"({part})" if isinstance(part, Joined) else str(part) for part in self.parts)
        return f" {self.word} ".join(words)


Leaf = Hardware | Tool | Mentioned | Year | Text
Condition = Leaf | Not | Joined
EVERY_PAPER = Joined("AND", ())


def join(word: Literal["AND", "OR"], parts: Sequence[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else Joined(word, tuple(parts))


def leaves(condition: Condition, *, negated_too: bool = False) -> Iterator[Leaf]:
    if isinstance(condition, Joined):
        for part in condition.parts:
            yield from leaves(part, negated_too=negated_too)
    elif not isinstance(condition, Not):
        yield condition
    elif negated_too:
        yield from leaves(condition.part, negated_too=True)


def rewrite(condition: Condition, change: Callable[[Leaf], Condition]) -> Condition:
    """The condition with `change` applied to each leaf that is not negated."""
    if isinstance(condition, Joined):
        return Joined(condition.word, tuple(rewrite(part, change) for part in condition.parts))
    return condition if isinstance(condition, Not) else change(condition)
