"""Records that the graph's tests share."""

from dataclasses import replace
from pathlib import Path

from kgbuild.records import Duration, PaperRecord
from tests.fakes import paper, platform, sentence, setup, software
from tests.generated import generated_records

MANUAL = Path(__file__).parents[2] / "docs/graph.md"
AWKWARD = (
    '=SUM(A1) "double" \'single\' """ back\\slash \\n \\" line\nbreak\r\nand\rreturn \t tab '
    "\x00\x01\x1b[31m\x7f\x85\u2028 <b>&amp;</b> ]]> <!-- {x} $id `tick` , ; é 図 🚀\\"
)


def awkward_paper(text=AWKWARD):
    """`text` stands wherever a paper's own words do."""
    return paper(
        'doi:10.1000/a<b>"c" d#e?f%g\\',
        setup("NVIDIA A100", 8, 40, evidence=sentence(text, section=text), surface_forms=(text,)),
        software(text, text, id="awkward"),
        title=text,
        venue=text,
        source=text,
        authors=(text,),
        doi='10.1000/a<b>"c" d#e?f%g\\',
    )


# Between them, these have every property and edge of the schema.
FULL = paper(
    "arxiv:2401.00001",
    setup("NVIDIA V100", 512, role="mentioned"),
    setup(
        "NVIDIA L40",
        8,
        46,
        nominal_memory_gb=48,
        count_min=1,
        purpose="training",
        hours=1.5,
        device_hours=12,
        device_year=2022,
        surface_forms=("L40s", "NVIDIA L40"),
        evidence=sentence("We trained on up to eight L40s.", 6) + sentence("Each L40 has 46 GB.", 12, None),
    ),
    setup(None, 4),
    software("PyTorch", "2.1", kind="framework", surface_forms=("Pytorch",)),
    software("JAX", role="mentioned"),
    platform("Google Colab", kind="notebook"),
    platform("Kaggle", role="mentioned"),
    Duration(hours=1.5, unit="wall", setup=1, evidence=sentence("It took 90 minutes.")),
    title="A Full Stack",
    year=2024,
    venue="ACL",
    doi="10.5555/full",
    arxiv_id="2401.00001",
    acl_id="2024.acl-long.1",
    authors=("A. Placeholder",),
    aliases=("text:abc",),
    extractor="tiny",
)
SECOND = paper(
    "text:second", software("PyTorch", kind="framework", evidence=sentence("PyTorch, once more.", None))
)
BARE = paper("text:without-facts", title=None)
UNREADABLE = PaperRecord(id="file:broken", source="broken.pdf", status="failed", error="the file is empty")
RECORDS = [FULL, UNREADABLE, SECOND, BARE]


def mixed_records():
    """Generated papers, and the rare cases that they lack."""
    return [
        *generated_records(120),
        replace(FULL, cloud=(platform("Google Colab"),), software=(software("PyTorch", "2.1"),)),
        BARE,
        paper(
            "text:twin-1", setup("Intel Xeon", 2, kind="cpu"), software("Ray"), platform("Ray"), title="Twin"
        ),
        paper("text:twin-2", setup("Google TPU v3", 8, count_unit="core", device_hours=1 / 3), title="Twin"),
    ]
