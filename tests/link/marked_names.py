"""Papers with the model's mentions marked: «name», or «name|cloud=0.3,software=0.1,program=0.8»."""

import re
from functools import cache

from kgbuild.link.catalogue import load_catalogue
from kgbuild.link.corpus import link_corpus
from kgbuild.link.paper import link_paper
from kgbuild.read.text import read_text
from kgbuild.records import CLOUD, DEVICE, SOFTWARE, Mention, PaperRecord

TYPES = {"software": SOFTWARE, "cloud": CLOUD, "device": DEVICE}
MARK = re.compile(r"«([^|»]+)(?:\|([^»]+))?»")

shipped = cache(load_catalogue)


def link(marked, catalogue=None, judge=None):
    document = read_text("Experiments\n\n" + MARK.sub(r"\1", marked))
    mentions, position = [], 0
    for mark in MARK.finditer(marked):
        start = document.text.index(mark[1], position)
        position = start + len(mark[1])
        shares = {name: float(share) for name, share in re.findall(r"(\w+)=([\d.]+)", mark[2] or "")}
        program = shares.pop("program", None)
        probabilities = {TYPES[name]: share for name, share in shares.items()} or {SOFTWARE: 0.9}
        likeliest = max(probabilities, key=probabilities.get)
        accepted = probabilities[likeliest] >= 0.5
        mentions.append(Mention(start, position, likeliest, probabilities, accepted, program))
    return link_paper(
        document, judge.judge(document, mentions) if judge else mentions, catalogue or shipped()
    )


def settle(texts, corrections=(), joins=()):
    """The corpus of these papers, and their records, whose ids are arxiv:2401.00000, arxiv:2401.00001…"""
    papers = [link(text) for text in texts]
    corpus = link_corpus(papers, shipped(), corrections, joins)
    records = []
    for number, paper in enumerate(papers):
        facts = corpus.facts([paper_id(number)], paper)
        fields = {name: getattr(facts, name) for name in ("setups", "software", "cloud", "durations")}
        records.append(PaperRecord(id=paper_id(number), source=f"{number}.txt", **fields))
    return corpus, records


def paper_id(number):
    return f"arxiv:2401.{number:05}"


def used(facts):
    return sorted(fact.name for fact in facts if fact.role == "used")
