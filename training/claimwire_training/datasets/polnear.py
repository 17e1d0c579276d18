"""PolNeAR: political news with attributions in brat's format, as a tar archive."""

import re
import tarfile
from pathlib import Path, PurePosixPath

from claimwire_server.text.sentences import Range
from claimwire_training.datasets.records import AttributedText

_SOURCE = re.compile(r"^T\d+\tSource (\d+) (\d+)", re.MULTILINE)


def read(path: Path) -> list[AttributedText]:
    """The training part, with one annotator's sources for each article."""
    texts, sources = {}, {}
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            if "train" not in name.parts or not (file := archive.extractfile(member)):
                continue
            content = file.read().decode("utf-8")
            if name.suffix == ".txt":
                texts[name.stem] = content
            elif name.suffix == ".ann":
                found = {Range(int(start), int(end)) for start, end in _SOURCE.findall(content)}
                sources[name.stem.rpartition("_")[0]] = sorted(found)
    return [AttributedText(texts[name], sources[name]) for name in sorted(texts.keys() & sources.keys())]
