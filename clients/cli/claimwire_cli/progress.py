"""Progress, on standard error."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn


def progress_bar() -> Progress:
    """Drawn on a terminal only, and gone when the work is done."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)


def announce(bar: Progress, task: TaskID, step: str) -> None:
    """For a slow step, which a log should show too."""
    bar.update(task, description=step)
    if bar.disable:
        bar.console.print(step, markup=False, highlight=False, soft_wrap=True)
