"""The grammar of a device's name: brand words, a model number, a form factor and a noun."""

import re
from collections.abc import Iterable

from kgbuild.link.passages import any_of, lower_case

_BRAND_WORDS = {
    "NVIDIA": "nvidia nividia navidia nivida nvida nvdia nvidea tesla telsa geforce quadro rtx gtx dgx hgx "
    "titan jetson kepler maxwell pascal volta turing ampere hopper blackwell",
    "AMD": "amd instinct radeon epyc ryzen threadripper opteron",
    "Intel": "intel xeon habana",
    "Apple": "apple macbook",
    "Huawei": "huawei",
    "Qualcomm": "qualcomm snapdragon",
    "Samsung": "samsung galaxy",
    "Arm": "cortex mali",
}
VENDOR_OF_BRAND = {word: vendor for vendor, words in _BRAND_WORDS.items() for word in words.split()}
BRAND = rf"(?:{'|'.join(VENDOR_OF_BRAND)})"

ACCELERATOR_NOUN = (
    r"(?:gp?gpu|gpu|npu|ipu|(?:ai )?accelerator|graphic(?:s|al)?[ -](?:card|processing unit|processor)"
    r"|video card)"
)
DEVICE_NOUN = rf"(?:{ACCELERATOR_NOUN}|cpu|tpu|fpga|card|(?:ai |super)?chip|(?:ai )?processor)"
NODE_NOUN = any_of(
    "node, machine, server, host, instance, workstation, computer, system, station, pod, slice, vm, box"
)
FORM_FACTOR = r"(?:s[xm]{2}[- ]?\d?(?!\d)|pci[- ]?e?|nvlink|dgxs|oam|hbm\de?|tensor[- ]cores?|max-q)"

# Between the parts of a name: nothing, a space, a hyphen, or a trade mark.
GAP = r"(?: ?\( ?(?:r|tm) ?\)| ?[®™])?(?:[_‐‑–-] ?| [-–]? ?)?"

# "A-100" and "Tesla V 100" are names, but "a 100" is an article and a number.
_GAP_AFTER_LETTER = r"(?:[‐‑-]|(?<=(?:esla|idia) .) )?"

_PART = re.compile(r"[^\W\d_]+|\d+|[^\w\s‐‑–-]")
TRADE_MARK = re.compile(r"\( ?(?:r|tm) ?\)|[®™]", re.IGNORECASE)


def name_parts(name: str) -> list[str]:
    return _PART.findall(TRADE_MARK.sub("", lower_case(name)))


def device_key(name: str) -> str:
    """What all spellings of a name share.

    >>> device_key("RTX-2080 Ti") == device_key("rtx™ 2080ti")
    True
    """
    return "".join(name_parts(name))


def spellings_pattern(spellings: Iterable[str]) -> str:
    """A pattern for all the names in lower case, with any gap between their parts.

    It is a trie that prefers the longest name, so a scan of a paper costs no more for a larger catalogue.
    """
    return _trie_pattern({_symbols(spelling) for spelling in spellings})


def _symbols(spelling: str) -> tuple[str, ...]:
    parts = name_parts(spelling)
    symbols = _characters(parts[0])
    for index, part in enumerate(parts[1:]):
        symbols.append(_GAP_AFTER_LETTER if index == 0 and len(parts[0]) == 1 else GAP)
        symbols.extend(_characters(part))
    return tuple(symbols)


def _characters(part: str) -> list[str]:
    """A word in capitals keeps its hyphen when a line ends in it: TI-TAN."""
    is_word = part.isalpha() and len(part) >= 5
    return [("-?" if is_word and index > 1 else "") + re.escape(letter) for index, letter in enumerate(part)]


def _trie_pattern(words: set[tuple[str, ...]]) -> str:
    tails: dict[str, set[tuple[str, ...]]] = {}
    for word in sorted(words - {()}):
        tails.setdefault(word[0], set()).add(word[1:])
    branches = [symbol + _trie_pattern(rest) for symbol, rest in tails.items()]
    if () in words:
        branches.append("")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
