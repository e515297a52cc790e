"""The plain text of Ovid and Embase: a field's name on one line, and its value indented below."""

from searchapp.formats.tagged import Dialect

OVID = Dialect(
    line=r"([A-Z][A-Za-z/()&, -]{1,50})()$",
    opening=r"(?:RECORD \d+|<\d+>)$",
    end=r"(?:RECORD \d+|<\d+>)$",
    named=True,
    listed=("Authors",),
    roles={"journal": "SOURCE Source", "year": "PUBLICATIONYEAR YearofPublication SOURCE Source"},
)
