"""The documents' own columns as facets and query fields, on either back end."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from searchapp import SearchAppError
from searchapp.web import create_app

LAWS = ["民法典", "民法典", "民法典时间效力规定", "刑法"]
RULINGS = [
    {"id": f"r{n}", "text": f"contract 合同 number {n}", "law": LAWS[n % 4],
     "法院": "上海高院" if n < 3 else "北京高院",
     "Document Type": "Review; Early Access" if n < 2 else "Book Review", "page": f"side {n % 2}",
     "topic": ["tort", "debt"][n % 2], "Case No": f"A-{n}", "publisher": "The Court", "3": "1",
     "期刊": f"公报 {n}"}
    for n in range(8)
]  # fmt: skip
PAPERS = "title,abstract,Language\n" + "".join(
    f"{title},On {title},{language}\n"
    for title, language in [("Owls", "English"), ("Geese", "English"), ("Hiboux", "French")]
)


@pytest.fixture(scope="module")
def rulings(opener, back_end):
    (collection := opener(back_end)).add(RULINGS)
    return collection


def found(collection, query="", **filters):
    return sorted(int(hit.id[1:]) for hit in collection.search(query, filters=filters).hits)


def test_columns_that_divide_the_collection_are_facets(rulings):
    facets = rulings.search(filters={"law": "民法典"}).facets
    assert facets["law"] == {"民法典": 4, "刑法": 2, "民法典时间效力规定": 2}
    assert facets["法院"] == {"上海高院": 2, "北京高院": 2}
    assert facets["Document Type"] == {"Book Review": 2, "Early Access": 2, "Review": 2}
    assert facets["topic (column)"] == {"debt": 2, "tort": 2}
    assert facets.keys().isdisjoint(["Case No", "publisher"])


def test_any_column_can_be_filtered_by(rulings):
    assert found(rulings, **{"Case No": ["A-1", "A-2"], "law": "民法典"}) == [1]
    with pytest.raises(SearchAppError, match="no facet or column called “colour”"):
        found(rulings, colour="red")


def test_a_filter_forgives_case_and_width_but_needs_the_whole_value(rulings):
    assert found(rulings, **{"Document Type": ["early\u3000 ACCESS"], "Case No": ["ａ-１", "A-2"]}) == [1]
    assert found(rulings, law="民法") == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("law:民法典", [0, 1, 4, 5]),
        ("法规:民法典", [0, 1, 4, 5]),
        ("出版者：court law:刑法", [3, 7]),
        ("LAW:時間效力", [2, 6]),
        ("law:民法典*", [0, 1, 2, 4, 5, 6]),
        ("law:(刑法 时间效力)", [2, 3, 6, 7]),
        ("law:宪法", []),
        ("合同 法院：上海 NOT law:民法典", [2]),
        ('"Document Type":"early access"', [0, 1]),
        ("document_type:review", [0, 1]),
        ("contract Document Type:Review topic:debt", [1]),
        ("case_no:a-7", [7]),
        ('期刊:("公报 1" "公报 2")', [1, 2]),
        ("law: 5", [5]),
        ("法院：合同是否有效", list(range(8))),
        ("3:2", [2, 3]),
        ("unknown:6", [6]),
    ],
)
def test_a_column_is_a_field_and_other_colons_are_words(rulings, query, expected):
    assert found(rulings, query) == expected


def test_a_session_keeps_to_its_columns(rulings):
    session = rulings.start_session("contract law:民法典", filters={"法院": ["北京高院"]})
    assert {hit.id for hit in session.next_round().hits} == {"r4", "r5"}
    session.mark("r4", "relevant")
    assert session.next_round().facets["法院"] == {"上海高院": 2, "北京高院": 1}
    assert session.facet_values("法院", "北京") == {"北京高院": 1}


def test_a_column_named_like_a_parameter_does_no_harm(rulings):
    client = create_app(rulings).test_client()
    page = LexborHTMLParser(client.get("/?q=contract&column.page=side+1&page=1").text)
    assert len(page.css(".hit")) == 4
    assert [box.attributes["name"] for box in page.css(".facet [checked]")] == ["column.page"]
    assert client.get("/api/search?law=刑法&column.page=side+1").json["total"] == 2


def test_facets_follow_the_documents_and_the_users_choice(collection, write):
    collection.add_files(write("papers.csv", PAPERS))
    assert collection.search().facets["Language"] == {"English": 2, "French": 1}
    page = LexborHTMLParser(create_app(collection).test_client().get("/?q=").text)
    assert {box.attributes["name"] for box in page.css(".facet input")} == {"column.Language"}  # one source
    collection.facets.hide("Language")
    collection.add({"text": f"note {n}", "court": f"Court {n // 2}"} for n in range(24))
    assert "Language" not in collection.search().facets
    assert collection.search("language:french").total == 1
    assert collection.facets.values("court", "1 COURT") == {"Court 1": 2, "Court 10": 2, "Court 11": 2}
    assert collection.facets.values("court", "1", query="23") == {"Court 11": 1}
    collection.delete_source("papers.csv")
    assert "Language" not in [facet.name for facet in collection.facets.list()]
