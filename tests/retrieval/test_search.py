"""Searching Chinese and English, through real SQLite and Whoosh."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchapp import Collection, SearchAppError
from searchapp.retrieval.local import matcher

TEXTS = {
    "cancer": "高血压患者的肺癌筛查",
    "law": "中华人民共和国数据安全法解读",
    "apart": "数据很多，安全第一",
    "amount": "全年数量",
    "needles": "针灸治疗失眠的临床观察",
    "vitamin-c": "维生素C缺乏与骨折",
    "vitamin-d": "维生素D缺乏与骨折",
    "il8": "IL-8 levels in 6 mice",
    "il6": "IL-6 levels",
    "bayes": "naïve Bayes and Müller",
    "traditional": "機器學習在醫療的應用",
    "simplified": "机器学习在医疗的应用",
    "wide": "ＣＯＶＩＤ－１９患者的ＣＴ影像",
    "secret": "东京 会议 保密",
    "minutes": "东京会议纪要",
    "odd": "İ ﬁ… 5㎎ 😀𠮷野家研究糖尿病 <b>x</b>",
    "flutter": "What limits wing flutter",
    "reversed": "flutter of a wing",
}
PAPERS = [
    {
        "id": "p1",
        "title": "Sleep therapy",
        "text": "Quality of life in women",
        "authors": ["Okafor, N."],
        "year": 2018,
        "label": "A",
    },
    {
        "id": "p2",
        "title": "Life quality",
        "text": "Sleeping studies in a woman",
        "year": 2021,
        "label": "A",
        "doi": "10.1000/x",
    },
    {
        "id": "p3",
        "title": "睡眠研究",
        "text": "sleep and memory",
        "journal": "心理学报",
        "year": 2022,
        "label": "A",
    },
    {"id": "p4", "title": "Memory", "text": "sleep 睡眠", "label": "B"},
    {"id": "p5", "title": "Naps", "text": "sleep at noon", "label": "B"},
    {"id": "p6", "title": "Engines", "text": "diesel", "label": "C"},
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    with Collection.open(tmp_path_factory.mktemp("cases"), create=True) as collection:
        collection.add([*({"id": id_, "text": text} for id_, text in TEXTS.items()), *PAPERS])
        yield collection


def ids(page):
    return [hit.id for hit in page.hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("癌", ["cancer"]),
        ("肺", ["cancer"]),
        ("血压", ["cancer"]),
        ("数据安全", ["law", "apart"]),
        ('"数据安全"', ["law"]),
        ("“数据安全”", ["law"]),
        ("请帮我找针灸治疗失眠的论文", ["needles"]),
        ("维生素D", ["vitamin-d", "vitamin-c"]),
        ("IL-6", ["il6", "il8"]),
        ("IL6", ["il6"]),
        ("naive", ["bayes"]),
        ("muller", ["bayes"]),
        ("会议 NOT 保密", ["minutes"]),
        ("what limits (wing flutter?", ["flutter", "reversed"]),
    ],
)
def test_matches_in_order(cases, query, expected):
    assert ids(cases.search(query)) == expected


@pytest.mark.parametrize("whoosh_share", [0, 10**9], ids=["matrix", "whoosh"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("sleep AND memory", "p3 p4"),
        ("sleep NOT memory", "p1 p2 p5"),
        ("diesel OR memory NOT 睡眠", "p6"),
        ("(diesel OR noon) AND (engines OR naps)", "p5 p6"),
        ("levels NOT IL-6", "il8"),
        ('"wing flutter"', "flutter"),
        ('"quality of life"', "p1"),
        ('"sleep study"', "p2"),
        ('"维生素D"', "vitamin-d"),
        ("title:sleep", "p1"),
        ("title:睡眠", "p3"),
        ("text:memory", "p3"),
        ("title:(naps engines)", "p5 p6"),
        ("author:okafor", "p1"),
        ("期刊:心理", "p3"),
        ("doi:10.1000/x", "p2"),
        ("sleep year:2018 OR year:2022", "p1 p3"),
        ("year:2020..", "p2 p3"),
        ("sleep category:b", "p4 p5"),
        ("therapy*", "p1"),
        ("wom?n", "p1 p2"),
        ("title:mem*", "p4"),
        ("针*治疗", "needles"),
    ],
)
def test_the_query_language(cases, monkeypatch, whoosh_share, query, expected):
    monkeypatch.setattr(matcher, "WHOOSH_SHARE", whoosh_share)
    page = cases.search(query)
    assert sorted(ids(page)) == expected.split()
    assert page.total == len(page.hits)


@pytest.mark.parametrize("query", ["机器学习", "機器學習"])
def test_both_scripts_match_and_are_shown_as_written(cases, query):
    assert {hit.id: marked(hit) for hit in cases.search(query).hits} == {
        "traditional": ["機器學習"],
        "simplified": ["机器学习"],
    }


@pytest.mark.parametrize(
    ("query", "document", "expected"),
    [
        ("CT", "wide", ["ＣＴ"]),
        ("covid-19", "wide", ["ＣＯＶＩＤ－１９"]),
        ("血压 OR 高血压", "cancer", ["高血压"]),
        ("糖尿病", "odd", ["糖尿病"]),
        ("muller", "bayes", ["Müller"]),
        ("limit", "flutter", ["limits"]),
    ],
)
def test_highlights_are_on_the_original_text(cases, query, document, expected):
    [hit] = cases.search(query).hits
    assert (hit.snippet, marked(hit)) == (TEXTS[document], expected)


@pytest.mark.parametrize(
    "query",
    [
        "NOT OR sleep",
        "NOT NOT sleep",
        '"sleep',
        "(",
        "*",
        "*a*",
        "year:abc",
        "doi:10.1000/y",
        "isbn:12",
        "the of",
        "的",
        "(" * 500,
    ],
)
def test_an_odd_query_gets_a_page_with_a_hint(cases, query):
    assert cases.search(query).hints


def test_a_query_past_the_limit_is_refused(cases):
    with pytest.raises(SearchAppError, match="10000 characters"):
        cases.search("word " * 10_000)


def test_facet_counts_equal_list_lengths(cases):
    assert cases.search("sleep").facets["category"] == {"A": 3, "B": 2}
    page = cases.search("sleep", category="A")
    assert (page.total, len(page.hits), page.facets["category"]) == (3, 3, {"A": 3, "B": 2})
    assert cases.search("sleep", category="C").hits == []
    assert ids(cases.search(filters={"category": ["A", "C"], "year": [2021]})) == ["p2"]


def test_paging_and_sorting(cases):
    assert ids(cases.search("sleep", 2)) + ids(cases.search("sleep", 9, offset=2)) == ids(
        cases.search("sleep")
    )
    assert ids(cases.search("sleep", 3, sort="year")) == ["p3", "p2", "p1"]


def test_completions_and_corrections(cases):
    assert cases.complete("wing flu") == ["wing flutter"]
    assert cases.search("wing fluter").suggestion == "wing flutter"
    assert cases.search("wing flutter").suggestion is None


def test_a_long_document_is_found_and_quoted_by_its_best_passage(collection):
    filler = "The committee met and discussed the budget. " * 2000
    deep = f"A quince fell. {filler}Quince blight spreads in wet orchards. {filler}"
    collection.add([{"id": "long", "text": deep}, {"id": "short", "text": "Potato blight."}])
    page = collection.search("quince blight orchards")
    assert ids(page) == ["long", "short"]
    assert marked(page.hits[0]) == ["Quince", "blight", "orchards"]


def test_the_user_dictionary_keeps_a_word_whole(collection):
    collection.add([{"id": "drug", "text": "度普利尤单抗的疗效"}, {"id": "other", "text": "普利司通的轮胎"}])
    assert collection.search("度普利尤").total == 2
    collection.configure(dictionary=["度普利尤"])
    assert collection._index.snapshot().analyzer.words("度普利尤单抗")[0] == "度普利尤"
    assert ids(collection.search("度普利尤"))[0] == "drug"


def test_jieba_is_a_recorded_choice(collection):
    assert collection.status().segmenter == "rjieba"
    collection.configure(segmenter="jieba")
    collection.add([{"id": id_, "text": TEXTS[id_]} for id_ in ("law", "apart", "amount")])
    assert collection.status().segmenter == "jieba"
    assert ids(collection.search("数据安全")) == ["law", "apart"]


PIECES = [
    "AND",
    "OR",
    "NOT",
    "(",
    ")",
    '"',
    "*",
    "?",
    "title:",
    "year:",
    "url:",
    "sleep",
    "数据",
    "c++",
    "-6",
    "[",
    "\\",
    " ",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join))
def test_any_query_gets_a_sound_page(cases, query):
    page = cases.search(query)
    assert len(page.hits) == min(page.total, 10)
    assert all(0 <= start < end <= len(hit.snippet) for hit in page.hits for start, end in hit.highlights)


def test_a_value_beyond_a_pages_counts_can_be_found(collection):
    collection.add({"text": "ruling", "id": n, "court": f"Court {n // 2}"} for n in range(2100))
    assert "Court 999" not in collection.search().facets["court"]
    assert collection.facets.values("court", "999") == {"Court 999": 2}
    assert collection.search("court:999").total == 2
