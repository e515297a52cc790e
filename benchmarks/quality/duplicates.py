"""How many duplicates does an import find, and how many distinct works does it hide?"""

import csv
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.quality.house_styles import STYLES, Row
from searchapp import SearchAppError
from searchapp.evaluation.corpus import temporary_collection
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.trec import read_text

COLUMNS = ["set", "records", "duplicates", "found", "false merges", "queue", "duplicates in queue"]


def read(path: Path) -> list[Row]:
    """Records with the same `work` are duplicates of each other."""
    return list(csv.DictReader(StringIO(read_text(path), newline="")))


def restyled(rows: list[Row]) -> Iterator[Row]:
    """Each fully cited work twice, in the styles of two databases."""
    draw = Random(0)
    for row in {row["work"]: row for row in rows}.values():
        if (
            all(row[name] for name in ("title", "year", "journal", "volume", "pages"))
            and "," in row["authors"]
        ):
            yield from (style(row, draw) for style in draw.sample(STYLES, 2))


def measure(rows: list[Row], without: Sequence[str]) -> list[int]:
    """The figures that COLUMNS names."""
    columns = [name for name in rows[0] if name not in ("work", *without)]
    with TemporaryDirectory() as folder, temporary_collection() as collection:
        with (path := Path(folder, "records.csv")).open("w", encoding="utf-8", newline="") as out:
            writer = csv.DictWriter(out, ["row", *columns], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(row | {"row": number} for number, row in enumerate(rows))
        collection.add_files([path])
        groups, queue = collection.duplicates.groups(), collection.duplicates.possible()

        def works(ids: list[str]) -> int:
            return len({rows[int(d.metadata["row"])]["work"] for d in collection.duplicates.records(ids)})

        return [
            len(rows),
            len(rows) - len({row["work"] for row in rows}),
            sum(len(group) - works(group) for group in groups),
            sum(works(group) - 1 for group in groups),
            len(queue),
            sum(works(list(pair)) == 1 for pair in queue),
        ]


def table(folder: Path, without: Sequence[str], *, restyle: bool) -> Table:
    if not (sets := {path.name.partition(".")[0]: read(path) for path in sorted(folder.glob("*.csv*"))}):
        raise SearchAppError("%(folder)s holds no CSV file.", folder=folder)
    if restyle:
        sets = {name: list(restyled(rows)) for name, rows in sets.items()}
    results = {name: measure(rows, without) for name, rows in sets.items() if rows}
    results["**all**"] = [sum(column) for column in zip(*results.values(), strict=True)]
    return Table("Duplicates", COLUMNS, [[name, *map("{:,}".format, row)] for name, row in results.items()])
