"""A table of results, as Markdown that also reads well in a terminal."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size


@dataclass(frozen=True)
class Table:
    """The first column names the rows, and the others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        widths = [max(3, *map(cell_len, column)) for column in zip(self.header, *self.rows, strict=True)]

        def line(cells: list[str]) -> str:
            name, *figures = cells
            flush_right = (" " * (w - cell_len(f)) + f for f, w in zip(figures, widths[1:], strict=True))
            return f"| {' | '.join([set_cell_size(name, widths[0]), *flush_right])} |"

        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        return "\n".join([self.title, "", *map(line, [self.header, rule, *self.rows])])
