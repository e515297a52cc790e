"""The ways in which real exports depart from their formats, and the guard for those that we do not know."""

import json

import pytest

from .samples import workbook

PAPER = {"authors": ["Li, Wei", "Ma, Jo"], "year": 2020, "journal": "Night Studies"}
PLACE = {"volume": "4", "issue": "2", "pages": "1990-1995"}
CHINESE = {"authors": ["李伟", "马乔"], "year": 2020, "journal": "夜行学报"}


def holds(document, expected):
    return {name: document.metadata.get(name) for name in expected} == expected


# Each is a record with places for its number. Only some records have the part in brackets.
RECORDS = {
    "type after title": "%T Owls {n}\n[%0 Journal Article\n]%A Li {n}\n%X Naps {n}\n\n",
    "type after title, no gaps": "%T Owls {n}\n[%0 Journal Article\n]%A Li {n}\n%X Naps {n}\n",
    "authors first": "[%0 Journal Article\n]%A Li {n}\n%T Owls {n}\n%X Naps {n}\n\n",
    "VIP's EndNote": "%0 Journal Article \n%A Li {n}\n%+:某大学\n%T Owls {n}\n%X Naps {n}\n\n",
    "ERIC": "OWN - ERIC\nTI  - Owls {n}\nAU  - Li {n}\nAB  - Naps {n}\nISSN - ISSN-1234-5678\n\n",
    "RIS, tag after the end": "{n}.\nTY  - JOUR\nT1  - Owls {n}\nA1  - Li {n}\nN2  - Naps {n}\n"
    "ER  -\nNL  - Night\n\n",
    "RIS, no ends": "{n}.\nTY  - JOUR\nT1  - Owls {n}\nA1  - Li {n}\nN2  - Naps {n}\n\n",
    "RIS, no types": "AU  - Li {n}\nTI  - Owls {n}\nAB  - Naps {n}\n\n",
    "RIS, bare ends": "TY  -JOUR\nTI  -Owls {n}\nKW  - a\nER\nAU  - Li {n}\nAB  - Naps {n}\nER\n",
    "RIS, double spaced": "TY  - JOUR\n\nTI  - Owls {n}\n\nAU  - Li {n}\n\nAB  - Naps {n}\n\nER  - \n\n",
    "SinoMed": "{n}.\n[【流水号】: {n}\n]【标题】: Owls {n}\n【作者】: Li {n}\n"
    "【出处】: 夜行学报 2020; 4(2) : 1-5\n【摘要】: Naps {n}\n\n",
    "BibTeX, odd keys": "@article{{[Van Li{{2020}} ,]\n title={{Owls {n}}}, "
    "author={{Li {n}}}, abstract={{Naps {n}}}}}\n",
}


@pytest.mark.parametrize("having", ["abc", "a", "b", "ac"])
@pytest.mark.parametrize("dialect", RECORDS)
def test_records_neither_fuse_nor_split(read, dialect, having):
    before, _, rest = RECORDS[dialect].partition("[")
    optional, _, after = rest.partition("]")
    records = ((before + optional * (n in having) + after).replace("{n}.", "1.").format(n=n) for n in "abc")
    found = read("a.txt", "".join(records))
    assert [(d.title, d.text, d.metadata["authors"]) for d in found.documents] == [
        (f"Owls {n}", f"Naps {n}", [f"Li {n}"]) for n in "abc"
    ]
    assert not found.faults


@pytest.mark.parametrize(
    "source",
    [
        "Night Studies (2020) 4:2 (1990-1995). Date of Publication: 1 Dec 2020",
        "Night Studies. 4(2):1990-1995, 2020 Dec.",
        "Night Studies. 4(2) (pp 1990-1995), 2020. Date of Publication: 2020.",
        "Night Studies. Vol.4(2), 2020, pp. 1990-1995.",
        "Night Studies. 2020 Dec 1;4(2):1990-1995.",
        "Night Studies2020 4(2):1990-1995",
        "Night Studies.2020,4(2).-1990-1995",
        "《Night Studies》2020年第4卷第2期 1990-1995页",
    ],
)
def test_a_source_gives_its_journal_year_and_place(read, source):
    [paper] = read(
        "a.csv", f'Title,Author Names,Source,Abstract\nOwls,"Li, Wei; Ma, Jo","{source}",Naps\n'
    ).documents
    assert holds(paper, PAPER | PLACE)


@pytest.mark.parametrize(
    "name", ["Owls 2020: 3rd Night Workshop", "NIGHT 2020 (1)", "Night Studies. Series 2"]
)
def test_a_year_in_a_journals_name_stays_there(read, name):
    assert holds(read("a.csv", f"title,journal\nOwls,{name}\n").documents[0], {"journal": name, "year": None})


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Li, W., Ma, J.K., & Wu, A.", ["Li, W.", "Ma, J.K.", "Wu, A."]),
        ("Li, Wei 1,2;  Ma, Jo 2", ["Li, Wei", "Ma, Jo"]),
        ("李伟[1];马乔[1,2]", ["李伟", "马乔"]),
        ("Li, W.\n and Ma, J.\n", ["Li, W.", "Ma, J."]),
        ("李, 伟", ["李, 伟"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
    ],
)
def test_authors(read, written, names):
    assert read("a.csv", f'title,authors\nOwls,"{written}"\n').documents[0].metadata["authors"] == names


OPENALEX = {
    "id": "W1",
    "title": "Owls",
    "publication_year": 2020,
    "authorships": [{"author": {"display_name": name}} for name in PAPER["authors"]],
    "primary_location": {"source": {"display_name": "Night Studies"}},
    "concepts": [{"display_name": "Biology"}],
    "abstract_inverted_index": {"nap": [1], "They": [0]},
}
FILES = {
    "openalex.json": (json.dumps({"meta": {}, "results": [OPENALEX]}), PAPER),
    "one openalex.json": (json.dumps(OPENALEX), PAPER),
    "openalex.csv": (
        "abstract,authorships.author.display_name,display_name,primary_location.source.display_name,"
        'publication_year,ids.pmid\nThey nap,"Li, Wei|Ma, Jo",Owls,Night Studies,2020,https://example.org/7\n',
        PAPER | {"pmid": "7"},
    ),
    "covidence.csv": (
        'Title,Authors,Abstract,Published Year,Journal\nOwls,"Li, Wei; Ma, Jo",They nap,2020,Night Studies\n',
        PAPER,
    ),
    "ebsco.csv": (
        "title,publicationDate,contributors,plink,abstract,source,subjects\n"
        'Owls,20200101,"Li, Wei ; Ma, Jo",https://example.org/1,They nap,Night Studies,a ; b\n',
        PAPER | {"keywords": ["a", "b"], "url": "https://example.org/1"},
    ),
    "embase.csv": (
        'Title,Abstract,Emtree Medical Index Terms\nOwls,They nap,"owl, insomnia (diagnosis, therapy)"\n',
        {"keywords": ["owl", "insomnia (diagnosis, therapy)"]},
    ),
    "trials.csv": (
        "NCT Number,Study Title,Study URL,Brief Summary,Conditions,Start Date\n"
        "NCT1,Owls,https://example.org/1,They nap,Insomnia|Jet lag,2020-03\n",
        {"url": "https://example.org/1", "keywords": ["Insomnia", "Jet lag"], "year": 2020},
    ),
    "trials.json": (
        '{"studies": [{"protocolSection": {"identificationModule": {"briefTitle": "Owls"},'
        '"descriptionModule": {"briefSummary": "They nap"},'
        ' "conditionsModule": {"conditions": ["Jet lag"]}}}]}',
        {"keywords": ["Jet lag"]},
    ),
    "merged.csv": (
        "Title,Authors,Abstract,Source\nOwls,Li,They nap,PubMed\n",
        {"journal": None, "database": "PubMed"},
    ),
    "days.xlsx": (
        workbook(A=[("title", "text", "date"), ("Owls", "They nap", 43900)]),
        {"date": "2020-03-10"},
    ),
    "feed.csv": ('title,text,date\nOwls,They nap,"3 Jan 2020 10:30:00"\n', {"year": 2020, "pages": None}),
    "csl.json": (
        '[{"title": "Owls", "abstract": "They nap", "container-title": "Night", "page": "1-5", "author":'
        '[{"family": "Li", "non-dropping-particle": "van", "given": "Wei"},'
        '{"literal": "Owl and Bat Club"}]}]',
        {"pages": "1-5", "authors": ["van Li, Wei", "Owl and Bat Club"]},
    ),
    "strings.bib": (
        '@string{ns = "Night"}\n@article{a, title = "Ow" # {ls}, abstract={They nap}, '
        'journal = ns # " Studies",'
        "note = {#1}, author = {{Owl and Bat Club} and Li, Wei and others}}",
        {"authors": ["Owl and Bat Club", "Li, Wei"], "journal": "Night Studies", "notes": "#1", "id": "a"},
    ),
    "club.bib": (
        "@book{a, title={Owls}, abstract={They nap}, author={{Owl and Bat Club}}}",
        {"authors": ["Owl and Bat Club"]},
    ),
    "vip.txt": (
        "〖检索结果〗选中1篇\n【序  号】1/1\n【题　名】Owls\n【作　者】李伟;马乔\n"
        "【刊　名】夜行学报2020 4(2):1990-1995\n【文　摘】They nap\n",
        CHINESE | PLACE,
    ),
    "thesis.txt": ("RT Dissertation/Thesis\nA1李伟\nA3 马乔\nT1 Owls\nAB They nap\n", {"authors": ["李伟"]}),
    "ovid.txt": (
        "<1>\nTitle\n  Owls\nAbstract\n  They nap\nDOI Number\n  10.1000/owl\n",
        {"doi": "10.1000/owl"},
    ),
    "embase.ris": (
        "TY  - JOUR\nT1  - Owls\nN2  - They nap\nC5  - 12345678\nDB  - Embase\nER  - ",
        {"pmid": "12345678"},
    ),
    "cochrane.ris": (
        "TY  -  JOUR\nT1  -  Owls\nN2  -  They nap\nC3  -  PUBMED 7,EMBASE 8\n"
        "UR  -  https://example.org/1 https://example.org/2\nL1  -  https://doi.org/10.1000/owl\nER  -  ",
        {"pmid": "7", "url": "https://example.org/1", "doi": "10.1000/owl"},
    ),
    "abstrackr.csv": ("pubmed id,abstract,title\n0,They nap,Owls\n", {"pmid": None}),
    "notefirst.xml": (
        "<Bibliographies><Bibliography><PrimaryTitle><Title><![CDATA[Owls]]></Title></PrimaryTitle>"
        "<Authors><Author>"
        "<Info><FullName>李伟;马乔</FullName></Info></Author></Authors><Medium><Media>夜行学报</Media></Medium>"
        "<Year>2020</Year>"
        "<Abstracts><Abstract>They nap</Abstract></Abstracts></Bibliography></Bibliographies>",
        CHINESE,
    ),
    "pubmed.xml": (
        "<PubmedBookArticle><ArticleTitle>[Not Available].</ArticleTitle>"
        "<VernacularTitle>Owls</VernacularTitle>"
        '<AuthorList Type="editors"><Author><LastName>Ma</LastName></Author></AuthorList><AuthorList><Author>'
        "<CollectiveName>The <i>Strix</i> Group</CollectiveName></Author></AuthorList>"
        "<OtherAbstract><AbstractText>They nap</AbstractText></OtherAbstract></PubmedBookArticle>",
        {"authors": ["The Strix Group"]},
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_each_databases_fields_take_their_roles(read, name):
    content, expected = FILES[name]
    found = read(name, content)
    assert (found.pairs, found.faults) == ([("Owls", "They nap")], [])
    assert holds(found.documents[0], expected), found.documents[0].metadata


def test_cnkis_subscripts_are_read_and_ranges_are_left(read):
    found = read("a.txt", "RT Journal Article\nT1 PM_(2.5)、CO_2与Ca~(2+)\nAB 每m~2用5mg~10mg，共10~(3)次\n")
    assert found.pairs == [("PM2.5、CO2与Ca2+", "每m2用5mg~10mg，共10~(3)次")]


def test_a_flaw_in_xml_costs_one_record_at_most(read):
    titles = ["Bene\x0cts&#11;", "R&D at p < 0.05", "<b>Unclosed", "Caf&eacute; &amp; &#233;"]
    records = "".join(f"<record><titles><title>{title}</title></titles></record>" for title in titles)
    found = read("a.xml", f"<xml><records>{records}</records></xml>")
    assert [document.title for document in found.documents] == ["Bene ts", "R&D at p < 0.05", "Café & é"]
    assert [(fault.line, fault.lost) for fault in found.faults] == [(3, True)]


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("a.csv", "Titel,Abstract\nEulen,They nap\nMäuse,They run\n", "If Titel holds them, choose it"),
        ("a.ris", "TY  - JOUR\nXT  - Owls\nAB  - They nap\nER  - \n", "No record has a title. Export"),
        ("a.ris", "TY  - JOUR\nT1  - Owls\nT1  - Mice\nER  - \n", "second title, which was left out: Mice"),
        ("a.net", "{Reference Type}: Book\n{Title}: Owls\n{Title}: Mice\n", "second title"),
        ("a.txt", "Title: Owls\nAuthor: Li\n\nTitle: Mice\nAuthor: Ma\n", "it has 2 titles"),
        ("a.rdf", "<rdf:RDF><bib:Article><dc:title>Owls</dc:title></bib:Article></rdf:RDF>", "Export RIS"),
    ],
)
def test_an_unknown_dialect_is_reported_with_a_remedy(read, name, content, remedy):
    [fault] = read(name, content).faults
    assert remedy in fault.message


def test_texts_that_simply_have_no_titles_raise_no_doubt(read):
    assert not read("a.csv", "text,desk,stars\nThey nap,night life,4\nThey run,night life,5\n").faults
