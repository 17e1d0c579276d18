"""What a benchmark or an evaluation hands back."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """The 95% interval, by resampling the items."""


Cell = str | int | float | Estimate | None


@dataclass
class Table:
    title: str
    rows: list[dict[str, Cell]] = field(default_factory=list)
    note: str = ""
    digits: int = 2

    def markdown(self) -> str:
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        lines = [columns, *([self._text(row.get(column)) for column in columns] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
        return "\n\n".join(filter(None, (f"## {self.title}", body, self.note))) + "\n"

    def _text(self, cell: Cell) -> str:
        if isinstance(cell, Estimate):
            return "{} ({}–{})".format(*map(self._text, cell))
        return f"{cell:,.{self.digits}f}" if isinstance(cell, float) else "" if cell is None else str(cell)
