"""Records that are gone from an indexed folder. A few were deleted, but many may be an accident."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

# An unmounted drive or an unfinished copy loses more than this of a folder, or of a file's records.
_FEW, _SMALL_SHARE = 3, 0.2


def is_under(location: str, folders: Iterable[str]) -> bool:
    return any(f"{location}/".startswith(f"{folder}/") for folder in folders)


def few_lost(lost: Mapping[str, int], kept: Mapping[str, int], folders: Iterable[str]) -> set[str]:
    """Of the locations that have `lost` records, those where each folder around them `kept` nearly all."""

    def surroundings(location: str) -> Iterator[str]:
        yield from [location] if location in kept else []
        yield from (
            str(folder) for folder in PurePosixPath(location).parents if is_under(str(folder), folders)
        )

    lost_in, kept_in = Counter[str](), Counter[str]()
    for totals, counts in ((lost_in, lost), (kept_in, kept if lost else {})):
        for location, count in counts.items():
            totals.update(dict.fromkeys(surroundings(location), count))
    return {
        location
        for location in lost
        if is_under(location, folders)
        and all(
            lost_in[place] <= min(max(_FEW, _SMALL_SHARE * (lost_in[place] + kept_in[place])), kept_in[place])
            for place in surroundings(location)
        )
    }
