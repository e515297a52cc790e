"""Which column of a table has which role: by its usual name, or by the user's choice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from searchapp.errors import SearchAppError
from searchapp.formats.fields import ROLES, as_text, role_of
from searchapp.text.fields import name_key

CONTENT = ("title", "abstract", "text")
# Names that have a role only in one database's tables, and the columns by which those are known.
_OWN_NAMES = {
    ("TI", "UT"): {"ID": "Keywords Plus"},
    ("NCT Number",): {"Conditions": "keywords", "Interventions": "keywords", "Start Date": "date"},
    ("TrialID",): {
        **dict.fromkeys(("Scientific title", "Intervention", "Primary outcome"), "text"),
        "Condition": "keywords",
        "Date registration": "date",
    },
    ("plink",): {"subjects": "keywords", "contributors": "authors"},
    ("PLink",): {"Subjects": "keywords"},
    ("Volume", "Number", "Pages"): {"Number": "issue"},
    ("container-title",): {"page": "pages"},
    ("issued", "type"): {"page": "pages"},
}


def _usual_names(names: Sequence[str]) -> Sequence[str]:
    """With the usual name for each column whose role depends on the others."""
    for known_by, renamed in _OWN_NAMES.items():
        if set(known_by) <= set(names):
            names = [renamed.get(name, name) for name in names]
    roles = {role for role, _ in filter(None, map(role_of, names))}
    if "authors" in roles and "journal" not in roles and roles & {"abstract", "doi", "volume", "issue"}:
        return ["journal" if name_key(name) in ("source", "来源") else name for name in names]
    return names


def unique_names(names: Sequence[str]) -> list[str]:
    """A name for every column, even one whose header is blank or repeated."""
    unique: dict[str, None] = {}
    for place, given in enumerate(names, 1):
        name = as_text(given) or f"column {place}"
        while name in unique:
            name = f"{name} ({place})"
        unique[name] = None
    return list(unique)


def place_of(name: str, names: Sequence[str]) -> int | None:
    """Case and punctuation count only where they tell two columns apart."""
    unique = unique_names(names)
    if name in unique:
        return unique.index(name)
    key = name_key(name)
    return next((place for place, other in enumerate(unique) if key and name_key(other) == key), None)


@dataclass(frozen=True)
class Choice:
    """The user's choice for one table.

    `roles` names the column for a role, or holds "" where no column is to have it. Other roles go by the
    usual names. If `header` is False, every row is a record and the columns are named "1", "2" and so on.
    """

    roles: Mapping[str, str] = field(default_factory=dict)
    header: bool | None = None

    def __post_init__(self) -> None:
        for role in self.roles.keys() - set(ROLES):
            raise SearchAppError(
                "A column cannot be the %(role)s. It can be one of: %(roles)s.",
                role=role,
                roles=", ".join(ROLES),
            )

    @property
    def numbered(self) -> bool:
        """Whether it names its columns by numbers alone."""
        return "".join(self.roles.values()).isdigit()

    def suits(self, names: Sequence[str]) -> bool:
        return all(place_of(name, names) is not None for name in self.roles.values() if name)

    def places(self, names: Sequence[str]) -> dict[str, list[int]]:
        """The places of each role's columns, best first."""
        places: dict[str, list[int]] = {}
        for role, name in self.roles.items():
            if name and (place := place_of(name, names)) is not None:
                places[role] = [place]
        taken = set(chain(*places.values()))
        settled = {role for role, name in self.roles.items() if role in places or not name}
        ranks = map(role_of, _usual_names(names))
        for (role, _), place in sorted((rank, place) for place, rank in enumerate(ranks) if rank):
            if role not in settled and place not in taken:
                places.setdefault(role, []).append(place)
        return places


USUAL = Choice()


@dataclass(frozen=True)
class Columns:
    """How to read a file's tables.

    `chosen` is for every table that has all its columns, and `tables` holds the choice for one table by its
    name. A table is read only if it has one of the `needed` roles.
    """

    chosen: Mapping[str, str] = field(default_factory=dict)
    needed: Sequence[str] = CONTENT
    tables: Mapping[str, Choice] = field(default_factory=dict)

    def __post_init__(self) -> None:
        Choice(self.chosen)  # refuses an unknown role

    def choices(self, table: str) -> Iterator[Choice]:
        """Those that may apply to a table, strongest first."""
        own = self.tables.get(table)
        if self.chosen and own:
            taken = {name_key(name) for name in self.chosen.values() if name}
            kept = {role: name for role, name in own.roles.items() if name_key(name) not in taken}
            yield Choice({**kept, **self.chosen}, own.header)
        if self.chosen:
            yield Choice(self.chosen)
        if own:
            yield own

    def last_resort(self, names: Sequence[str]) -> Choice | None:
        """The part of `chosen` that these columns have, for a table that nothing else can read."""
        part = {role: name for role, name in self.chosen.items() if place_of(name, names) is not None}
        return Choice(part) if part and self.suffice(Choice(part).places(names)) else None

    def suffice(self, roles: Mapping[str, object]) -> bool:
        return any(role in roles for role in self.needed)

    def roles(self, names: Sequence[str], table: str = "") -> dict[str, list[int]]:
        """Every role that these names may have. A number proves nothing, as any record may hold one."""
        roles = USUAL.places(names)
        for choice in self.choices(table):
            if not choice.numbered and choice.suits(names):
                roles |= choice.places(names)
        return roles

    def fit(self, names: Sequence[str], table: str = "") -> int:
        """How much these look like the names of columns. 0 if a needed one is missing."""
        roles = self.roles(names, table)
        return len(roles) if self.suffice(roles) else 0
