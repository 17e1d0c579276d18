"""Finds each model's bundle, and exports the default ones that are missing."""

import multiprocessing
import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from claimwire_cli import extras
from claimwire_cli.folders import cache_folder
from claimwire_cli.lifetime import end_with
from claimwire_export.cache import cached_bundle
from claimwire_server.errors import SetupError
from claimwire_training.catalog import DEFAULT_CHECKPOINTS


def ready_bundles(
    models: Sequence[str], precision: str, own: Mapping[str, Path], instead: Mapping[str, str] | None = None
) -> dict[str, Path]:
    """`own` names bundles, and `instead` names checkpoints, to take the place of the defaults."""
    checkpoints = {**DEFAULT_CHECKPOINTS, **(instead or {})}
    folders = {
        model: own.get(model) or cached_bundle(cache_folder(), model, checkpoints[model], precision) for model in models
    }
    if missing := [model for model in models if model not in own and not folders[model].exists()]:
        extras.require("checkpoints", f"exporting {', '.join(missing)}")
        _export_all({model: folders[model] for model in missing}, checkpoints, precision)
    return folders


def _export_all(folders: Mapping[str, Path], checkpoints: Mapping[str, str], precision: str) -> None:
    from claimwire_cli.progress import announce, progress_bar

    # In a child, so that PyTorch and its memory never enter the server.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, end_with, (os.getpid(),)) as child, progress_bar() as bar:
        task = bar.add_task("", total=len(folders))
        for model, folder in folders.items():
            announce(bar, task, f"Downloading and exporting {model} in {precision} (only once)")
            try:
                child.submit(_export, model, checkpoints[model], precision, folder).result()
            except BrokenProcessPool as error:
                raise SetupError(f"the export of {model} was killed. It needs about 4 GB of memory.") from error
            bar.advance(task)


def _export(model: str, checkpoint: str, precision: str, folder: Path) -> None:
    os.dup2(2, 1)  # Standard output belongs to the results.
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"  # They would tear the parent's bar.
    from filelock import FileLock

    from claimwire_export.bundling import export_bundle

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        for abandoned in folder.parent.glob(f".{folder.name}-*"):
            shutil.rmtree(abandoned)
        if not folder.exists():
            export_bundle(model, checkpoint, precision, folder)
