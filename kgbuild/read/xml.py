"""An XML file is GROBID's TEI or a publisher's JATS, as its root element says."""

from kgbuild.errors import UnreadableError
from kgbuild.read import jats, tei
from kgbuild.read.trees import name_of, parse_xml
from kgbuild.records import Document


def read(content: bytes) -> Document:
    root = parse_xml(content)
    if name_of(root) == "TEI":
        return tei.read_tree(root)
    # PubMed Central's download services wrap the article in elements of their own.
    articles = [article for article in root.iter("{*}article") if article.find("{*}front") is not None]
    if len(articles) > 1:
        raise UnreadableError(f"the XML holds {len(articles)} articles; save each as a file of its own")
    if not articles:
        raise UnreadableError(
            f"the XML is neither TEI nor JATS (its root is <{name_of(root)}>); give the PDF"
        )
    return jats.read_tree(articles[0])
