"""How many duplicates does an import find, and how many distinct works does it hide?

    python -m benchmarks.duplicates DATA/duplicates
    python -m benchmarks.duplicates DATA/duplicates --without doi abstract
    python -m benchmarks.duplicates DATA/duplicates --restyled

The folder holds *.csv.gz files of records. Those with the same `work` are duplicates of each other.
"""

import argparse
import csv
import gzip
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.house_styles import STYLES, Row
from searchapp import Collection
from searchapp.evaluation.markdown import Table

COLUMNS = ["set", "records", "duplicates", "found", "false merges", "queue", "duplicates in queue"]


def read(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def restyled(rows: list[Row]) -> Iterator[Row]:
    """Each fully cited work twice, in the styles of two databases."""
    draw = Random(0)
    for row in {row["work"]: row for row in rows}.values():
        if (
            all(row[name] for name in ("title", "year", "journal", "volume", "pages"))
            and "," in row["authors"]
        ):
            yield from (style(row, draw) for style in draw.sample(STYLES, 2))


def measure(rows: list[Row], without: list[str]) -> list[int]:
    """The figures that COLUMNS names."""
    columns = [name for name in rows[0] if name not in ("work", *without)]
    with TemporaryDirectory() as folder, Collection.open(Path(folder, "index"), create=True) as collection:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--without", nargs="+", default=[], metavar="COLUMN", help="leave these out")
    parser.add_argument("--restyled", action="store_true", help="make the duplicates by rewriting records")
    args = parser.parse_args()
    sets = {path.name.partition(".")[0]: read(path) for path in sorted(args.folder.glob("*.csv.gz"))}
    if args.restyled:
        sets = {name: list(restyled(rows)) for name, rows in sets.items()}
    results = {name: measure(rows, args.without) for name, rows in sets.items() if rows}
    results["all"] = [sum(column) for column in zip(*results.values(), strict=True)]
    print(Table("Duplicates", COLUMNS, [[name, *map("{:,}".format, row)] for name, row in results.items()]))


if __name__ == "__main__":
    main()
