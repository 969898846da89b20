"""One spelling for the characters that typesetting varies."""

import re
import unicodedata

from kgbuild.errors import UnreadableError

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u2060-\u2064\ud800-\uf8ff\ufeff]"
)
# Ligatures, full-width forms and mathematical letters. NFKC on everything would make "A102" of "A10²".
_STYLED = re.compile("[\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]+")
_LOST_LIGATURE = re.compile(
    r"(?P<ffl>(?<=[Ss]hu)\0|(?<=\b[Oo])\0(?=ine|oad))"
    r"|(?P<ffi>(?<=[A-Za-z])\0(?=cien|cul|cac|cial(?<=o.cial)|ce\b)|(?<=tra)\0|(?<=\b[Aa])\0(?=n))"
    r"|(?P<ff>(?<=[A-Za-z])\0(?=er|ort|us|ord)|(?<=\b[EeAa])\0(?=ect)|(?<=\bo)\0)"
    r"|(?P<fl>\0(?=o[a-z]|u[a-z]|a[a-z]|e[xc]|i[a-z]|y))"
    r"|(?P<fi>\0(?=[a-z]{2})|(?<=[a-z]{2})\0(?=[a-z]))"
)
_HYPHEN = re.compile("[\u2010\u2011]")
# Older TeX sets an accent as a glyph of its own, before its letter or somewhere after the word.
_LOOSE_ACCENT = re.compile(r"([´¨ˇ˘¸])([aeiouıycnrszgAEIOUCSZ]?)")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹]+")
# One search for all of the above. What is invisible is not printable either.
_RESPELLED = re.compile("[\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff\u2010\u2011´¨ˇ˘¸⁰¹²³⁴-⁹]")
_BASE_OF_POWER = re.compile(r"(?<![\w.])(?:\d{1,2}|[^\W\d]|[cdkmnµμ]m)$")


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableError("the file is not UTF-8 text; save it as UTF-8") from None


def clean(text: str) -> str:
    """Single-spaced text, with no ligatures, invisible characters or footnote marks."""
    text = text.replace("\ufffe", "-")  # PDFium's line-end hyphen
    if text.isprintable() and (text.isascii() or _is_spelled_plainly(text)):
        return " ".join(text.split()) if "  " in text else text.strip()
    text = _STYLED.sub(lambda styled: unicodedata.normalize("NFKC", styled[0]), text)
    text = _LOOSE_ACCENT.sub(_accented_letter, text)
    text = _SUPERSCRIPT.sub(_power_or_nothing, text)
    text = unicodedata.normalize("NFC", _HYPHEN.sub("-", _INVISIBLE.sub("", text)))
    return " ".join(text.split())


def restore_ligatures(text: str) -> str:
    """Spell out the ligatures that a font gave no letters for, and that came as NUL: "Tensor\\0ow"."""
    return _LOST_LIGATURE.sub(lambda lost: lost.lastgroup or "", text)


def superscript(before: str, raised: str) -> str:
    """How to write text that is raised after `before`: a power as '^4', a footnote mark not at all."""
    raised = raised.strip()
    if raised in ("st", "nd", "rd", "th", "®", "™", "+"):
        return raised
    is_power = _BASE_OF_POWER.search(before[-4:]) and raised.strip("*∗†‡§¶⋆, ")
    return f"^{raised}" if is_power or raised.startswith(("-", "−")) else ""


def squash(text: str) -> str:
    """Letters and digits alone, for comparing titles."""
    return "".join(filter(str.isalnum, text.casefold()))


def _is_spelled_plainly(text: str) -> bool:
    return not _RESPELLED.search(text) and unicodedata.is_normalized("NFC", text)


def _accented_letter(loose: re.Match[str]) -> str:
    accent, letter = loose.groups()
    is_apostrophe = (
        accent == "´" and letter == "s" and not loose.string[loose.end() : loose.end() + 1].isalpha()
    )
    if is_apostrophe:
        return "’s"
    return letter.replace("ı", "i") + unicodedata.normalize("NFKD", accent)[1:] if letter else ""


def _power_or_nothing(raised: re.Match[str]) -> str:
    before = raised.string[max(0, raised.start() - 4) : raised.start()]
    return raised[0] if before.endswith("⁻") or _BASE_OF_POWER.search(before) else ""
