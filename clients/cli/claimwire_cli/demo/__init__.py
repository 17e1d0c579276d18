"""The sample feed and the starter corpus. Both are model-written."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from claimwire_protos import v1

SAMPLE_FEED = Path(__file__).with_name("feed.xml")
STARTER_CORPUS = Path(__file__).with_name("corpus.jsonl")


def starter_documents() -> list["v1.Document"]:
    from claimwire_cli.readers import read_inputs
    from claimwire_protos import v1

    return [item for item in read_inputs([str(STARTER_CORPUS)]) if isinstance(item, v1.Document)]
