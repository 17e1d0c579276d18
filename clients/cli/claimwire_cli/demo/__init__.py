"""The sample feed and the starter corpus. Both are model-written."""

from pathlib import Path

SAMPLE_FEED = Path(__file__).with_name("feed.xml")
STARTER_CORPUS = Path(__file__).with_name("corpus.jsonl")
