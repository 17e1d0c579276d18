import gzip

from claimwire_protos import v1
from tests import documents


def test_pubmed_xml_gives_abstracts_and_skips_what_is_no_evidence(read):
    records = (
        documents.pubmed_record(1),
        documents.pubmed_record(2, abstract=""),
        documents.pubmed_record(3, kind="Retracted Publication"),
    )
    abstract, *skipped = read("a.xml.gz", gzip.compress(documents.pubmed(records)))
    assert abstract == v1.Document(
        id="pubmed:1",
        title="On CO2 & ice",
        text="Ice was studied.\n\nIt lost 10^6 tonnes in study 1.",
        url="https://pubmed.ncbi.nlm.nih.gov/1/",
        source="Journal of Ice",
        published="2019-03-04",
    )
    assert [(item.is_skipped, item.reason) for item in skipped] == [
        (True, "pubmed:2 has no abstract"),
        (True, "pubmed:3 was retracted"),
    ]
