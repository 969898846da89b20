"""What makes two spellings one name, and the ids that follow from it."""

import re
import unicodedata

# Letters and digits are separate words, so that a glued footnote mark or version leaves the name whole.
# The s of a possessive is no word.
WORD = re.compile(r"([^\W\d_](?<!['’]s)[^\W\d_]*|\d+|\+\+)")


def spelling_key(name: str) -> str:
    """The name without case, spaces, punctuation or a possessive.

    >>> spelling_key("Hugging Face’s Transformers") == spelling_key("huggingface/transformers")
    True
    """
    return "".join(WORD.findall(unicodedata.normalize("NFKC", name))).casefold()


def uncatalogued_id(name: str) -> str:
    """The id of a name that is in no catalogue, the same for each of its spellings."""
    return spelling_key(name).replace("++", "pp")


def slug(name: str) -> str:
    """The id of a catalogue's entry: `scikit-learn`, `weights-biases`, `gizapp`."""
    return "-".join(
        re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold().replace("++", "pp"))
    )
