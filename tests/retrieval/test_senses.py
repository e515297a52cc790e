"""An ambiguous query's first page, when one sense repeats the word more often than the other."""

import pytest

SENSES = {
    "river": "mud reeds heron flood water willow otter stream",
    "money": "loan credit interest deposit teller savings mortgage cash",
}


@pytest.fixture(scope="module", params=["local", "opensearch"])
def banks(request, opener):
    collection = opener(request.param)
    for (sense, words), repeats in zip(SENSES.items(), (4, 3), strict=True):
        texts = (
            " ".join(["bank"] * repeats + (words.split() * 2)[n % 8 :][: 10 - repeats]) for n in range(15)
        )
        collection.add(
            {"id": f"{sense}{n}", "text": f"{text} item{sense}{n}"} for n, text in enumerate(texts)
        )
    return collection


def test_both_senses_are_on_the_first_page_and_in_the_first_round(banks):
    for page in (banks.search("bank"), banks.start_session("bank").next_round()):
        assert 3 <= sum(hit.id.startswith("money") for hit in page.hits) <= 7


def test_pages_of_any_size_have_one_order(banks):
    paged = [hit.id for offset in range(0, 30, 7) for hit in banks.search("bank", 7, offset=offset).hits]
    assert paged == banks.matching_ids("bank")
    assert len(set(paged)) == 30


def test_a_query_that_names_its_sense_stays_best_first(banks):
    hits = banks.search("bank heron").hits
    assert all(hit.id.startswith("river") for hit in hits)
