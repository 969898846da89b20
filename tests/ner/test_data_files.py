import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild import UsageError
from kgbuild.ner.labelled.data_files import read_examples
from kgbuild.ner.labelled.examples import Example, Label

WANTED = [
    Example("We ran Deep Pear on Plum .", (Label(7, 16, "Tool"), Label(20, 24, "Chip")), "1"),
    Example("Fig Kiwi failed .", (Label(0, 3, "Tool"), Label(4, 8, "Tool")), "1"),
    Example("Nothing ( else ) ran .", (), "2"),
]
SCHEMES = {
    "bio": "O O B-Tool I-Tool O B-Chip O B-Tool B-Tool O O",
    "iob1": "O O I-Tool I-Tool O I-Chip O I-Tool B-Tool O O",
    "bioes": "O O B-Tool E-Tool O S-Chip O S-Tool S-Tool O O",
    "bilou": "o o b-Tool l-Tool o u-Chip o u-Tool u-Tool o o",
}
PUBTATOR = (
    "1|t|We ran Deep Pear on Plum .\n1|a|Fig Kiwi failed .\n"
    "1\t7\t16\tDeep Pear\tTool\tT1\n1\t20\t24\tPlum\tChip\t-1\n"
    "1\t27\t30\tFig\tTool\n1\t31\t35\tKiwi\tTool\t\n"
    "1\tCID\tT1\tC2\n1\tRuns_On\t17\t18\tNovel\n\n2|t|Nothing ( else ) ran .\n2|a|\n"
)
DYGIE = [
    {
        "doc_key": "1",
        "sentences": [WANTED[0].text.split(), WANTED[1].text.split()],
        "ner": [[[2, 3, "Tool"], [5, 5, "Chip"]], [[7, 7, "Tool"], [8, 8, "Tool"]]],
    },
    {"doc_key": 2, "sentences": [["Nothing", "-LRB-", "else", "-RRB-", "ran", "."]], "ner": [[]]},
]
DOCCANO = [{"text": e.text, "label": e.labels, "Comments": {"paper_id": e.paper_id}} for e in WANTED]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def conll(scheme, separator=" "):
    tags = iter(SCHEMES[scheme].split())
    a, b, c = ("".join(f"{w}{separator}{next(tags, 'O')}\n" for w in e.text.split()) for e in WANTED)
    return f"-DOCSTART- -X- -X- O\n\n# sent_id = 1\n{a}\n{b}-DOCSTART-\n{c}"


FILES = {
    **{scheme: conll(scheme) for scheme in SCHEMES},
    "tabs": conll("bio", "\t"),
    "four columns": conll("iob1", " NN I-NP "),
    "pubtator": PUBTATOR,
    "dygie": json_lines(DYGIE),
    "doccano": json_lines(DOCCANO),
}


def read(folder, text):
    (folder / "labels.txt").write_bytes(text.encode())
    return read_examples(folder / "labels.txt")


def names(examples):
    return [(e.text[start:end], kind) for e in examples for start, end, kind in e.labels]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sentences(tmp_path, name, line_end):
    assert read(tmp_path, f"\ufeff\n{FILES[name]}\n \n".replace("\n", line_end)) == WANTED


def test_conll_words_may_look_like_syntax_and_tags_may_have_no_type(tmp_path):
    examples = read(tmp_path, "{ O\n# O\nDeep B\nPear I\n")
    assert examples == [Example("{ # Deep Pear", (Label(4, 13, "Entity"),))]


def test_nested_labels_stay(tmp_path):
    wanted = [("Deep Pear", "Tool"), ("Pear", "Fruit")]
    row = {"sentences": [["Deep", "Pear"]], "ner": [[[0, 1, "Tool"], [1, 1, "Fruit"]]]}
    assert names(read(tmp_path, json_lines([row]))) == wanted
    assert names(read(tmp_path, "1|t|Deep Pear\n1\t0\t9\tDeep Pear\tTool\n1\t5\t9\tPear\tFruit")) == wanted


def test_pubtator_is_cut_into_sentences(tmp_path):
    sentences = ["No full stop", "Pears (e.g. Bosc) beat J. Plum at 2.5 kg.", "Why?", '"Nobody knows."']
    text = f"9|t|{sentences[0]}\n9|a|{'  '.join(sentences[1:])}\n"
    assert [example.text for example in read(tmp_path, text)] == sentences


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["Pear.", "Fig", "plum?", "", "(Kiwi)", "é"]), min_size=1), st.data())
def test_no_sentence_break_cuts_or_loses_a_label(tmp_path_factory, words, data):
    text = f"A title. {' '.join(words)}"
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = [(a, b) for a, b in data.draw(st.lists(offsets, max_size=4)) if text[a:b].strip()]
    mentions = "".join(f"1\t{a}\t{b}\t{text[a:b]}\tX\n" for a, b in spans)
    examples = read(tmp_path_factory.getbasetemp(), f"1|t|{text[:8]}\n1|a|{text[9:]}\n{mentions}")
    assert sorted(names(examples)) == sorted((text[a:b], "X") for a, b in spans)
    assert " ".join(example.text for example in examples).split() == text.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a O\nb Tool", "line 2: 'b Tool' is no CoNLL line"),
        ("a O\nb B-", "line 2: 'b B-' is no CoNLL line"),
        ("a,O\n", "line 1: 'a,O' is no CoNLL line"),
        ("a DT B-NP O\n\nb NN I-NP", "line 3: 3 columns"),
        ("1 a O\n2 b O", "line 1: the first column numbers the words"),
        ("1|t|a b\n1\t2\t9\tb\tX", "line 2: 2 to 9 is no span"),
        ("1|t|a b\n1\t0\t1\tb\tX", "line 2: the text from 0 to 1 is 'a'"),
        ("1|t|a b\n1\tx\t1\ta\tX", "line 2: no PubTator line"),
        ("1|t|a b\n1\t0\t1\ta", "line 2: no PubTator line"),
        ("1|t|a b\n1 0 1 a X", "line 2: no PubTator line"),
        ("1|t|a b\n2\t0\t1\ta\tX", "line 2: this line does not stand under its title"),
        ('\n{"sentences": [["a"], ["b"]], "ner": [[], [[0, 0, "X"]]]}', "line 2: the label [0, 0, 'X']"),
        ('{"sentences": [["a"], ["b"]], "ner": [[]]}', 'line 1: "ner" has 1 lists for 2'),
        ('{"sentences": [["a"]]}', "line 1: no DyGIE document"),
        ('{"text": "a", "label": [[0, 1, ""]]}', "line 1: the label [0, 1, ''] has no type"),
        ('[{"text": "a", "label": []}]', "line 1: not a JSON object; give one object a line"),
    ],
)
def test_a_bad_label_names_its_file_and_line(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(f"labels.txt, {message}")):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("content", "message"), [(b" \n", "is empty"), ("a O\né O".encode("cp1252"), "line 2: not UTF-8")]
)
def test_an_unreadable_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "labels").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_examples(tmp_path / "labels")


@pytest.mark.extended
@pytest.mark.parametrize(
    ("name", "n_documents", "n_labels"),
    [("cdr/train.txt", 500, 9385), ("ncbi-disease/train.txt", 592, 5145), ("scierc/train.jsonl", 350, 5598)],
)
def test_real_data_sets_keep_every_label(shared, name, n_documents, n_labels):
    examples = read_examples(shared / "datasets" / name)
    assert len({example.paper_id for example in examples}) == n_documents
    assert len(names(examples)) == n_labels
