"""NoteExpress's tagged format, which CNKI and Wanfang export."""

from searchapp.formats.tagged import Dialect

NOTEEXPRESS = Dialect(
    line=r"\{([\w /]+)\}:(.*)",
    opening=r"\{Reference Type\}:",
    starts=("ReferenceType",),
    named=True,
    roles={
        "type": "ReferenceType",
        "translated_title": "TranslatedTitle",
        "translated_abstract": "TranslatedAbstract",
        "keywords": "Keywords TranslatedKeywords",
    },
)
