"""Reads a whole question: how "and", "or", "without" and brackets join its conditions.

"Or" binds more tightly than "and". A detail such as "with 40GB" joins the set-up before it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kgbuild.errors import UsageError
from kgbuild.link.catalogue import Catalogue
from kgbuild.link.hardware.quantities import nominal_size
from kgbuild.query.ask.conditions import (
    Amount,
    Condition,
    Hardware,
    Joined,
    Leaf,
    Mentioned,
    Not,
    Tool,
    join,
    leaves,
    rewrite,
)
from kgbuild.query.ask.hints import refusal
from kgbuild.query.ask.phrases import CONDITION_RULES
from kgbuild.query.ask.quantities import QUANTITY_RULES
from kgbuild.query.ask.rules import fold
from kgbuild.query.ask.tokens import Token, tokenize
from kgbuild.query.ask.topics import Corpus, settle_words

MOST_CONDITIONS = 16  # the engine takes seconds to plan many more

_JOINERS = ("or", "and", "but", "comma")
_LINKS = ("link", "topic", "to", "of")
_PLACED = ("condition", "hardware", "not", "mention", "only", "open", "close", *_JOINERS, *_LINKS)
_ASKS_FOR_THINGS = re.compile(
    r"\s*(?:what|which|how many)(?: (?:kinds?|types?) of)? "
    r"(?:[gtc]pus?|devices?|hardware|software|librar\w+|frameworks?|tools?|platforms?|clouds?)\b(?! papers)",
    re.IGNORECASE,
)


@dataclass(slots=True)
class _Item:
    """A condition, and the tags of the words between it and the one before."""

    condition: Condition
    before: list[str]

    @property
    def joiner(self) -> str | None:
        return next((tag for tag in _JOINERS if tag in self.before), None)

    @property
    def starts_clause(self) -> bool:
        """As "using" does in "without PyTorch and using JAX"."""
        return any(tag in ("but", "mention", *_LINKS) for tag in self.before)


@dataclass(slots=True)
class _Choice:
    """Conditions of which one must hold or, if negated, none."""

    options: list[Condition]
    negated: bool
    shared: Hardware = field(default_factory=Hardware)  # "40GB on an A100 or V100"

    @property
    def condition(self) -> Condition:
        either = join("OR", self.options)
        return Not(either) if self.negated else either

    @property
    def sorts(self) -> set[type]:
        return {_sort(option) for option in self.options}


def read_question(question: str, catalogue: Catalogue, corpus: Corpus) -> Condition:
    if not any(map(str.isalnum, question)):
        raise UsageError('the question is empty; try "papers using A100 40GB"')
    if _ASKS_FOR_THINGS.match(question):
        raise UsageError("ask finds papers; for lists and sums of hardware or software, see `kgbuild query`")
    tokens = fold(settle_words(tokenize(question, catalogue), corpus), [*QUANTITY_RULES, *CONDITION_RULES])
    if unplaced := [token for token in tokens if token.tag not in _PLACED]:
        raise refusal(unplaced, catalogue)
    condition = _read(iter(tokens), in_brackets=False)
    if len([*leaves(condition, negated_too=True)]) > MOST_CONDITIONS:
        raise UsageError(f"the question has more than {MOST_CONDITIONS} conditions; split it, or use Cypher")
    _refuse_system_memory(question, condition)
    return condition


def _read(tokens: Iterator[Token], *, in_brackets: bool) -> Condition:
    items = _items(tokens, in_brackets)
    _settle_commas(items)
    _settle_mentions(items)
    choices: list[_Choice] = []
    for item in items:
        if choices and item.joiner == "or":
            _add_option(choices[-1], item)
        elif not _add_detail(choices, item):
            choices.append(_Choice([item.condition], _is_negated(item, choices)))
    _refuse_unclear_or(choices)
    for choice in choices:
        choice.options = [rewrite(option, _with_nominal_size) for option in choice.options]
    return join("AND", [choice.condition for choice in choices])


def _items(tokens: Iterator[Token], in_brackets: bool) -> list[_Item]:
    """The conditions as far as the closing bracket, or the question's end."""
    items: list[_Item] = []
    before: list[str] = []
    closed = False
    for token in tokens:
        if closed := token.tag == "close":
            break
        if token.tag in ("condition", "hardware", "open"):
            condition = _read(tokens, in_brackets=True) if token.tag == "open" else token.value
            items.append(_Item(condition, before))
            before = []
        else:
            before.append(token.tag)
    if closed != in_brackets or (in_brackets and not items):
        raise UsageError("the brackets in the question do not pair up around anything; add or remove one")
    _refuse_loose_words([*(item.before for item in items), [*before, "end"]])
    return items


def _refuse_loose_words(gaps: list[list[str]]) -> None:
    """Each "not", "mention" and "or" needs its condition. A gap holds the tags between two conditions."""
    for gap in gaps:
        tags = " ".join(gap)
        if re.search("not .*(not|or|and|but|comma|end)", tags):
            raise UsageError("cannot tell what the question leaves out; put one 'without' before each name")
        if re.search("mention .*(or|and|but|comma|end)", tags):
            raise UsageError("cannot tell what is to be mentioned; write it as 'papers that mention A100'")
        if "only" in gap and "mention" not in gap:
            raise UsageError("cannot place 'only'; name what to leave out, as in 'CPU without GPU'")
    if "or" in gaps[0] or "or" in gaps[-1]:
        raise UsageError("'or' needs something on each side")


def _sort(condition: Condition) -> type:
    return type(next(leaves(condition, negated_too=True)))


def _settle_commas(items: list[_Item]) -> None:
    """In "A100, V100 or H100" the comma means "or"."""
    for index in range(len(items) - 2, 0, -1):
        previous, item, following = items[index - 1 : index + 2]
        in_list = item.before == ["comma"] and following.joiner == "or"
        if in_list and _sort(previous.condition) == _sort(item.condition):
            item.before = ["or"]


def _settle_mentions(items: list[_Item]) -> None:
    """To mention a thing is to name it, used or not. The verb reaches as far as the next verb."""
    verb: list[str] = []
    for item in items:
        verb = item.before if item.starts_clause else verb
        if "mention" in verb:
            item.condition = rewrite(item.condition, _only_named if "only" in verb else _named)


def _named(leaf: Leaf) -> Condition:
    has_details = isinstance(leaf, Hardware) and (leaf.count or leaf.memory or leaf.purpose)
    if has_details or not isinstance(leaf, Hardware | Tool) or (isinstance(leaf, Tool) and leaf.version):
        return leaf
    return Joined("OR", (leaf, Mentioned(leaf)))


def _only_named(leaf: Leaf) -> Condition:
    named = _named(leaf)
    if not isinstance(named, Joined):
        raise UsageError("'only mention' takes a plain name: the graph keeps no details of what is not used")
    return named.parts[1]


def _is_negated(item: _Item, choices: list[_Choice]) -> bool:
    """A negation reaches over a list, as in "without PyTorch, JAX and Keras"."""
    if "not" in item.before:
        return True
    if not (choices and choices[-1].negated and item.joiner) or item.starts_clause:
        return False
    return item.joiner == "and" or _sort(item.condition) in choices[-1].sorts


def _add_option(choice: _Choice, item: _Item) -> None:
    option, last = item.condition, choice.options[-1]
    if isinstance(option, Hardware):
        if (
            option.is_detail and isinstance(last, Hardware) and not last.joined(option)
        ):  # "A100 with 40GB or with 80GB"
            option = _varied(last, option)
        option = option.joined(choice.shared) or option
    if "not" in item.before:
        choice.options, choice.negated = [choice.condition, Not(option)], False
    elif choice.negated and item.starts_clause and _sort(option) not in choice.sorts:
        raise UsageError("cannot tell how far 'without' reaches; add brackets")
    else:
        choice.options.append(option)


def _varied(setup: Hardware, detail: Hardware) -> Hardware:
    return replace(
        setup,
        count=detail.count or setup.count,
        memory=detail.memory or setup.memory,
        purpose=detail.purpose or setup.purpose,
    )


def _add_detail(choices: list[_Choice], item: _Item) -> bool:
    """Join hardware to the set-up before it, if the two can be one."""
    detail = item.condition
    choice = next((choice for choice in reversed(choices) if Hardware in choice.sorts), None)
    if not (choice and isinstance(detail, Hardware)):
        return False
    last = choice.options[-1]
    if choice.negated and not (detail.is_detail and choice is choices[-1] and not item.joiner):
        return False

    if "not" not in item.before:
        refined = [_refined(option, detail) for option in choice.options]
        if refined[-1]:
            choice.options = [*filter(None, refined)] if all(refined) else [*choice.options[:-1], refined[-1]]
            if isinstance(last, Hardware) and not last.is_named and detail.is_named:
                choice.shared = last
            return True
    if detail.is_detail:  # "A100 40GB and 80GB", "A100 but not 80GB"
        setups = [leaf for leaf in leaves(join("OR", choice.options)) if isinstance(leaf, Hardware)]
        item.condition = join("OR", [_varied(setup, detail) for setup in setups] or [detail])
    return False


def _refined(option: Condition, detail: Hardware) -> Condition | None:
    if isinstance(option, Hardware):
        return option.joined(detail)
    if isinstance(option, Joined) and option.word == "OR":
        parts = [_refined(part, detail) for part in option.parts if not isinstance(part, Mentioned)]
        return join("OR", [*filter(None, parts)]) if parts and all(parts) else None
    return None


def _with_nominal_size(leaf: Leaf) -> Leaf:
    """A "46GB" L40 is stored as the 48 GB card that it is."""
    if isinstance(leaf, Hardware) and leaf.device and leaf.memory and leaf.memory.single:
        size = nominal_size(float(leaf.memory.single), leaf.device.memory_sizes_gb)
        return replace(leaf, memory=Amount.exactly(f"{size:g}"))
    return leaf


def _refuse_unclear_or(choices: list[_Choice]) -> None:
    """Whoever asks for "A100 with PyTorch or TPU with JAX" hardly means A100 and (PyTorch or TPU) and JAX."""
    for index, choice in enumerate(choices):
        before = choices[index - 1].sorts if index else set()
        after = choices[index + 1].sorts if index + 1 < len(choices) else set()
        is_mixed = len(choice.sorts) > 1 and choice.sorts & (before | after)
        if is_mixed or (len(choice.options) > 1 and (before & after) - choice.sorts and not choice.negated):
            raise UsageError("cannot tell how far 'or' reaches; add brackets, as in '(A100 and JAX) or TPU'")


def _refuse_system_memory(question: str, condition: Condition) -> None:
    sized = [
        leaf for leaf in leaves(condition, negated_too=True) if isinstance(leaf, Hardware) and leaf.memory
    ]
    says_ram = re.search(r"(?<!gpu )(?<!video )\bram\b", question, re.IGNORECASE)
    if any(setup.kinds == {"cpu"} or (says_ram and "cpu" in setup.kinds) for setup in sized):
        raise UsageError("the graph has the memory of accelerators, not system RAM; try 'GPUs with 24GB'")
