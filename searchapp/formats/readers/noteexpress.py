"""NoteExpress's tagged format, which CNKI and Wanfang export."""

import re

from searchapp.formats.tagged import Dialect

NOTEEXPRESS = Dialect(
    line=re.compile(r"\{([\w /]+)\}:(.*)"),
    opening=re.compile(r"\{Reference Type\}:"),
    starts=("Reference Type",),
    named=True,
    roles={
        "type": "ReferenceType",
        "translated_title": "TranslatedTitle",
        "translated_abstract": "TranslatedAbstract",
        "keywords": "Keywords TranslatedKeywords",
    },
)
