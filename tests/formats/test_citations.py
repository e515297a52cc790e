"""Exports of bibliographic databases."""

from pathlib import Path

import pytest

TITLE, ABSTRACT = "Sleep and memory in owls", "Owls that nap recall more."
EXPORTS = {
    "ris": """1.
TY  - JOUR
T1  - Sleep and <i>memory</i>
  in owls
A1  - Li, Wei
A1  - Müller, Jo
Y1  - 2020//
JF  - Night Studies
N2  - Owls that nap recall more.
KW  - sleep
owls
DO  - https://doi.org/10.1000/owl
ER  -

Link to the Ovid Full Text or citation: http://example.org/1

""",
    "ovid without types": """<1>
UI  - 7
TI  - Sleep and memory in owls
AU  - Li, Wei
AU  - Müller, Jo
SO  - Night Studies
YR  - 2020
AB  - Owls that nap recall more.
MH  - sleep
MH  - owls
DO  - 10.1000/owl

""",
    "embase text": """RECORD 1
TITLE
  Sleep and memory in owls
AUTHOR NAMES
  Li, Wei;  Müller, Jo
SOURCE
  Night Studies
PUBLICATION YEAR
  2020
AUTHOR KEYWORDS
  sleep;  owls
ABSTRACT
  Owls that nap recall more.
DOI
  10.1000/owl

""",
    "medline": """PMID- 7
DP  - 2020 Nov 15
TI  - Sleep and memory
      in owls
LID - S01(17)9 [pii]
LID - 10.1000/owl [doi]
AB  - Owls that nap
      recall more.
FAU - Li, Wei
AU  - Li W
FAU - Müller, Jo
AU  - Müller J
JT  - Night Studies
OT  - sleep
MH  - owls

""",
    "web of science": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Li, W
   Müller, J
AF Li, Wei
   Müller, Jo
TI Sleep and memory
   in owls
SO Night Studies
DE sleep;
   owls
AB Owls that nap recall more.
PY 2020
DI 10.1000/owl
ER

EF
""",
    "endnote": """%0 Journal Article
%A Li, Wei
%A Müller, Jo
%T Sleep and memory in owls
%J Night Studies
%D 2020
%K sleep
owls
%X Owls that nap recall more.
%R 10.1000/owl
""",
    "refworks": """RT Journal Article
SR 1
A1 Li, Wei;Müller, Jo
T1 Sleep and memory in owls
JF Night Studies
YR 2020
vo 3
K1 sleep;owls
AB Owls that nap recall more.
DO 10.1000/owl

""",
    "cochrane": """Record #1 of 2
ID: CN-00000007
AU: Li, Wei
AU: Müller, Jo
TI: Sleep and memory in owls
SO: Night Studies
YR: 2020
KY: sleep; owls
DOI: 10.1000/owl
AB: Owls that nap recall more.

""",
    "noteexpress": """{Reference Type}: Journal Article
{Title}: Sleep and memory in owls
{Author}: Li, Wei
{Author}: Müller, Jo
{Author Address}: Somewhere
{Journal}: Night Studies
{Year}: 2020
{Keywords}: sleep;;owls
{Abstract}: Owls that nap recall more.
{DOI}: 10.1000/owl

""",
    "cnki": """DataType: 1
Title-题名: Sleep and memory in owls
Author-作者: Li, Wei;Müller, Jo;
Source-刊名: Night Studies
PubTime-出版时间: 2020-01-15 16:54
Keyword-关键词: sleep;owls
Summary-摘要: <正>Owls that nap recall more.
DOI-DOI: 10.1000/owl
""",
    "cssci": """【来源篇名】Sleep and memory in owls
【来源作者】Li, Wei/Müller, Jo
【期    刊】Night Studies
【年代卷期】2020,42(1):69-79
【关 键 词】sleep/owls
【文　摘】Owls that nap recall more.
【DOI】10.1000/owl
【参考文献】
1.某某.猫头鹰.2010
-----------------------------------------------------------------------
""",
    "bibtex": r"""@ARTICLE{Li2020,
Author={Li, Wei and M{\"u}ller, Jo},
title={Sleep and {memory}
  in owls},
journal="Night Studies", year=2020, doi={10.1000/owl},
funding={one}, funding={two},
author_keywords={sleep;  owls}, abstract={Owls that \emph{nap} recall more.},
}
""",
}
ONE_FILE = {
    "wos.txt": "PT\tAU\tTI\tSO\tDE\tID\tAB\tPY\tDI\tUT\n"
    f"J\tLi, Wei; Müller, Jo\t{TITLE}\tNight Studies\tsleep\towls\t{ABSTRACT}\t2020\t10.1000/owl\tWOS:1\t\n",
    "zotero.csv": "Key,Publication Year,Author,Title,Publication Title,DOI,Abstract Note,Manual Tags\n"
    f'K1,2020,"Li, Wei; Müller, Jo",{TITLE},Night Studies,10.1000/owl,{ABSTRACT},sleep; owls\n',
    "embase.csv": f'TITLE,{TITLE}\nAUTHOR NAMES,"Li, Wei","Müller, Jo"\nSOURCE TITLE,Night Studies\n'
    f"PUBLICATION YEAR,2020\nAUTHOR KEYWORDS,sleep,owls\nABSTRACT,{ABSTRACT}\nDOI,10.1000/owl\n",
    "cnki.xls": "<html><table><tr><td>Title-题名<td>Author-作者<td>Source-文献来源<td>Keyword-关键词"
    f"<td>Summary-摘要<td>Year-年<td>DOI-DOI<tr><td>{TITLE}<td>Li, Wei;Müller, Jo;<td>Night Studies"
    f"<td>sleep;;owls<td>{ABSTRACT}<td>2020<td>10.1000/owl</table>",
    "csl.json": f"""[{{"title": "{TITLE}", "abstract": "{ABSTRACT}", "container-title": "Night Studies",
    "author": [{{"family": "Li", "given": "Wei"}}, {{"family": "Müller", "given": "Jo"}}],
    "issued": {{"date-parts": [[2020, 3]]}}, "DOI": "10.1000/owl", "keyword": "sleep, owls"}}]""",
    "endnote.xml": f"""<?xml version="1.0"?><xml><records><record><contributors><authors>
    <author><style>Li, Wei</style></author><author>Müller, Jo</author></authors></contributors>
    <titles><title><style>{TITLE}</style></title><secondary-title>Night Studies</secondary-title></titles>
    <keywords><keyword>sleep</keyword><keyword>owls</keyword></keywords><dates><year>2020</year></dates>
    <abstract>{ABSTRACT}</abstract><electronic-resource-num>10.1000/owl</electronic-resource-num>
    </record></records></xml>""",
    "pubmed.xml": f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal>
    <JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Night Studies</Title></Journal>
    <ArticleTitle>Sleep and <i>memory</i> in owls</ArticleTitle>
    <Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract><AuthorList>
    <Author><LastName>Li</LastName><ForeName>Wei</ForeName></Author>
    <Author><LastName>Müller</LastName><ForeName>Jo</ForeName></Author></AuthorList></Article>
    <KeywordList><Keyword>sleep</Keyword><Keyword>owls</Keyword></KeywordList></MedlineCitation>
    <PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/owl</ArticleId></ArticleIdList></PubmedData>
    </PubmedArticle></PubmedArticleSet>""",
}


def assert_is_the_owl_paper(document):
    assert (document.title, document.text) == (TITLE, ABSTRACT)
    shown = [document.metadata[name] for name in ("authors", "year", "journal", "keywords", "doi")]
    assert shown == [["Li, Wei", "Müller, Jo"], 2020, "Night Studies", ["sleep", "owls"], "10.1000/owl"]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_two_exports_joined_end_to_end_are_recognised_by_content(read, name, encoding, newline):
    found = read("export.txt", EXPORTS[name].replace("\n", newline).encode(encoding) * 2)
    assert (len(found.documents), found.faults) == (2, [])
    for document in found.documents:
        assert_is_the_owl_paper(document)


@pytest.mark.parametrize("name", ONE_FILE)
def test_tables_json_and_xml_give_the_same_record(read, name):
    [document] = read(name, ONE_FILE[name]).documents
    assert_is_the_owl_paper(document)


def test_an_empty_tag_does_not_join_the_title(read):
    assert read("a.ris", "TY  - JOUR\nTI  - Sleep\nAB  -\nPY  - 2020\nER  - ").pairs == [("Sleep", "")]


def test_tags_survive_a_word_processor(read):
    assert read("a.txt", "PMID- 1\nOWN - NLM\nTI  – Sleep\nAB\xa0 -\xa0Owls").pairs == [("Sleep", "Owls")]


def test_an_empty_record_is_reported_with_its_line_and_the_last_needs_no_end(write, load):
    records = [
        f"TY  - JOUR\n{'PY  - 2020' if n == 57 else f'TI  - Paper {n}'}\nER  - \n" for n in range(1, 101)
    ]
    report = load(write("a.ris", "".join(records).removesuffix("ER  - \n")))
    assert (report.added, report.rejected) == (99, 1)
    assert [(problem.file, problem.line) for problem in report.problems] == [("a.ris", 56 * 3 + 1)]


def test_bibtex_keeps_percent_signs_and_survives_a_broken_entry(read):
    found = read(
        "a.bib",
        "@article{a, title={Caf\\'e R&D}, abstract={50% of \\textit{all} paid $5}}\n"
        "@article{b, title={Unclosed}\n@article{a, title={Same key}}",
    )
    assert found.pairs == [("Café R&D", "50% of all paid $5"), ("Same key", "")]
    assert [fault.line for fault in found.faults] == [2]


def test_wrapped_chinese_joins_without_a_space(read):
    article = "【原文出处】图书评论\n【 标  题 】装帧\n【 正  文 】\n    图书的形\n式因素。\n【案情】第二段\n"
    assert read("a.txt", article).pairs == [("装帧", "图书的形式因素。 【案情】第二段")]


@pytest.mark.parametrize(
    "text",
    [
        "【标题】放假通知\n【发文单位】办公室\n全体同事：明日放假。",
        "Notes on citing\nAlways give the title, author, year and journal.\nThat is all.",
        "【期刊】推荐\n【摘要】略\n正文在此。",
        "PT S\nis what the physiotherapist wrote.",
    ],
)
def test_prose_that_looks_a_little_like_records_stays_whole(read, text):
    assert [document.text for document in read("note.txt", text).documents] == [text]


def test_a_page_of_errors_saved_as_ris_is_refused(read):
    found = read("a.ris", "Your session has expired.")
    assert not found.documents
    assert "no tagged records" in found.faults[0].message


REAL = Path(__file__).parents[3] / "shared" / "files"
REAL_COUNTS = {
    **dict.fromkeys(("big5.html", "gbk.html", "fudan-gbk.txt"), 1),
    **dict.fromkeys(("scopus.ris", "scopus.bib", "pubmed.txt"), 3),
    **dict.fromkeys(("ovid.ris", "wos.txt"), 4),
    **dict.fromkeys(("wos-bom.txt", "ieee.csv"), 10),
    **dict.fromkeys(("cnki-custom.txt", "wanfang.NET"), 20),
    "cnki-noteexpress.net": 12,
    "gbk-folders": 30,
    "scopus.csv": 58,
    "cssci.txt": 318,
}


@pytest.mark.skipif(not REAL.is_dir(), reason="publishers' own exports are not distributed")
@pytest.mark.parametrize(("name", "count"), REAL_COUNTS.items())
def test_real_files(load, store, name, count):
    report = load(REAL / name)
    assert (report.added, report.duplicates, report.problems) == (count, 0, [])
    assert all(document.title and "\n" not in document.title for document in store.documents)
