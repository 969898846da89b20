"""What to tell someone whose question cannot be read, or finds nothing."""

from difflib import get_close_matches

from kgbuild.errors import UsageError
from kgbuild.link.catalogue import Catalogue
from kgbuild.link.hardware.device_sheets import spellings
from kgbuild.link.spelling import spelling_key
from kgbuild.query.ask.tokens import Token

_WHAT_WORKS = "ask knows devices with count and memory, software with versions, platforms and years"
_NUMBER = "say what it counts or measures, as in '8 GPUs', '40GB', 'PyTorch 2.1' or 'since 2022'"
_NOT_HELD = (
    "ask counts devices only; `kgbuild query` lists run times, and `kgbuild audit` what papers leave out"
)
_REMEDIES = {
    "number": _NUMBER,
    "release": "a version follows its software, as in 'PyTorch 2.1'",
    "version": "give the version, as in 'PyTorch 2.1'; `kgbuild audit` lists papers that give none",
    "memory": "give a size, as in 'at least 40GB'; `kgbuild audit` lists papers that give none",
    "compare": "it compares numbers only, as in 'at least 8 GPUs', 'over 40GB' or 'before 2022'",
    "open_end": "it compares numbers only, as in '8 or more GPUs' or '2022 or later'; list devices with 'or'",
    "counting": _NUMBER,
    "vague": "give a number, as in 'at least 8 GPUs' or 'over 40GB'",
    "measure": _NOT_HELD,
    "unit": _NOT_HELD,
    "unknown": "`kgbuild audit` lists what papers leave out",
    "purpose": "it follows a device, as in 'A100 for inference'",
    "passive_not": "put 'without' before the name to leave out",
    "adjective": "name a device or a vendor, or give a size",
}


def refusal(unplaced: list[Token], catalogue: Catalogue) -> UsageError:
    # A number is often left over only because of a word after it, as in "8 consumer GPUs".
    token = next((token for token in unplaced if token.tag in ("adjective", "unit")), unplaced[0])
    remedy = _REMEDIES.get(token.tag, _WHAT_WORKS)
    if token.tag == "adjective" and (name := near_name(token.text, catalogue)):
        return UsageError(f"'{token.text}' is no known device; did you mean {name}?")
    return UsageError(f"cannot place '{token.text}': {remedy}. Words in double quotes search the text")


def near_name(words: str, catalogue: Catalogue) -> str | None:
    """The catalogued name that these words may be a slip for. It is only ever suggested, never searched."""
    names = {spelling_key(name): device.name for device in catalogue.hardware for name in spellings(device)}
    for entry in (*catalogue.software, *catalogue.platforms):
        names |= dict.fromkeys(map(spelling_key, entry.spellings), entry.name)
    typed = spelling_key(words)
    near = get_close_matches(typed, names, cutoff=0.75)
    # Two swapped letters are the likeliest slip, and difflib rates them below a longer name.
    return names[min(near, key=lambda key: sorted(key) != sorted(typed))] if near else None
