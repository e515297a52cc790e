"""CNKI's custom export, which names each field in English and in Chinese."""

from searchapp.formats.tagged import Dialect

CNKI = Dialect(
    line=r"(DataType|DOI|[A-Za-z]+-(?:[\u4e00-\u9fff/]{1,8}|DOI|ISSN|CN))\s*[:：](.*)",
    opening=r"DataType: *\d|(?:SrcDatabase-来源库|Title-题名)\s*[:：]",
    named=True,
    roles={},
)
