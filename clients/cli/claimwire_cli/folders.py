"""Where claimwire keeps things. CLAIMWIRE_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs

from claimwire_server.errors import InputError

DEMO_CORPUS = "demo"


def cache_folder() -> Path:
    """For what can be made again."""
    return Path(os.environ.get("CLAIMWIRE_HOME") or platformdirs.user_cache_dir("claimwire"))


def corpus_folder(given: str | None) -> Path:
    """The default corpus is the user's work, so it is not kept where caches are cleaned."""
    if given is None:
        return Path(os.environ.get("CLAIMWIRE_HOME") or platformdirs.user_data_dir("claimwire"), "corpus")
    folder = Path(given).expanduser()
    if not given or folder.is_file():
        raise InputError(f"--corpus takes a folder, and {given!r} is not one. Files go in with `claimwire corpus add`.")
    return folder
