"""What the wording of a line says about whether it is a heading."""

import re

_NUMBER = r"(?:\d{1,2}|[A-Z]|[IVX]{1,4}(?=\.))(?:\.\d{1,2}){0,3}\.?"
_NUMBERED = re.compile(rf"({_NUMBER}) (?:\| )?(?=[A-Z][A-Za-z -]|\d[A-Z] )")
_REFERENCES = (
    r"references?(?: and notes| cited| list)?|(?:\w+ )?bibliography|(?:literature|works) cited"
    r"|(?:bibliographical|supplementary|language resource) references|notes and references"
)
_STANDARD = (
    r"abstract|introduction|background|related works?|(?:materials and )?methods|methodology"
    r"|experiments|experimental (?:set-?up|settings?|details|results|section)|results(?: and discussion)?"
    r"|(?:implementation|training) details|discussion|conclusions?(?: and future work)?|limitations"
    r"|ethics statement|ethical considerations|broader impacts?|acknowledge?ments?|funding|keywords"
    r"|(?:data|code) availability(?: statement)?|author contributions|appendices|appendix"
    r"|supplementa(?:ry|l) (?:materials?|information)|(?:[\w ]{1,30} )?checklist"
)
_REFERENCES_HEADING = re.compile(rf"(?:{_NUMBER} )?(?:{_REFERENCES}) ?[:.]?", re.IGNORECASE)
_STANDARD_HEADING = re.compile(rf"(?:{_NUMBER} )?(?:{_STANDARD}|{_REFERENCES}) ?[:.]?", re.IGNORECASE)
_APPENDIX = re.compile(r"(?:Appendix|APPENDIX) [A-Z\d](?:\.\d)?(?:[.:]? [A-Z][^.]*|[.:]?)")
_CLAUSE = re.compile(r"[,;=@%]|\. |\b(?:[Ww]e|is|are|was|were|GPUs?|TPUs?|CPUs?|GB|NVIDIA)\b|\d{3}")
_LONGEST_HEADING = 120


def is_references(text: str) -> bool:
    return len(text) < _LONGEST_HEADING and _REFERENCES_HEADING.fullmatch(text) is not None


def is_standard(text: str) -> bool:
    """Whether this names a section that many papers have."""
    if len(text) > _LONGEST_HEADING or text[:1].islower():
        return False
    return bool(_STANDARD_HEADING.fullmatch(text) or _APPENDIX.fullmatch(text))


def is_numbered(text: str) -> bool:
    return len(text) < _LONGEST_HEADING and _NUMBERED.match(text) is not None


def reads_as_heading(text: str) -> bool:
    """The test for formats in which nothing but its words sets a heading apart."""
    if is_standard(text):
        return True
    number = _NUMBERED.match(text)
    if not number or len(text) > 70 or text.endswith((".", "-")):
        return False
    words = text[number.end() :]
    return not _CLAUSE.search(words) and words.count(" ") < 8 and sum(map(str.isdigit, words)) < 3
