"""Field names in 【】, as CSSCI, VIP, SinoMed and the Renmin reprints write them."""

from searchapp.formats.tagged import Dialect

CSSCI = Dialect(
    # An abstract's own headings are no tags, and SinoMed numbers its records.
    line=r"(?:\[?\d+[\].、])?\s*【(?!目的|方法|结果|结论)([^】]{1,12})】\s*[:：]?(.*)",
    # A notice with a 【标题】 and no journal is only prose.
    opening=r"\s*【\s*(?:(?:来源篇名|原文出处|流水号|期\s*刊|刊\s*名|文\s*摘)\s*】|出\s*处】.*\d{4}.*[(（期])",
    end=r"-{20,}\s*$",
    named=True,
    roles={
        "year": "年代卷期 年 年份 原刊期号 出处 刊名",
        "journal": "期刊 刊名 原文出处 出处",
        "translated_title": "英文篇名",
    },
    separators={"keywords": "/", "authors": "/"},
)
