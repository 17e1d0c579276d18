"""Where the bundles of the default checkpoints are kept. Importing this needs no PyTorch."""

import hashlib
from pathlib import Path

from claimwire_training.catalog import checkpoint_files

# Raise this when a change makes the same checkpoint export to a different graph.
EXPORTER_VERSION = 3


def cached_bundle(home: Path, model: str, checkpoint: str, precision: str) -> Path:
    """The name changes with the checkpoint, its adapter, the precision and the exporter."""
    key = hashlib.sha256(f"{checkpoint} {EXPORTER_VERSION}".encode())
    for path in checkpoint_files(checkpoint):
        key.update(path.read_bytes())
    return home / "bundles" / f"{model}-{precision}-{key.hexdigest()[:12]}"
