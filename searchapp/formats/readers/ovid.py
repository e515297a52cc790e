"""The plain text of Ovid and Embase: a field's name on one line, and its value indented below."""

import re

from searchapp.formats.tagged import Dialect

OVID = Dialect(
    line=re.compile(r"([A-Z][A-Za-z/()&, -]{1,50})()$"),
    opening=re.compile(r"(?:RECORD \d+|<\d+>)$"),
    end=re.compile(r"(?:RECORD \d+|<\d+>)$"),
    named=True,
    listed=("Authors",),
    roles={"journal": "SOURCE Source", "year": "PUBLICATIONYEAR YearofPublication SOURCE Source"},
)
