"""What the ranker promises, judged by what the pages hold."""

import random
from itertools import product

import pytest

ANIMAL, CARS = "s014", ["s066", "s300"]


def test_a_boosted_cluster_fills_half_the_page_with_its_own_subject(sample):
    def animals():
        return sum(hit.category == "Nature 自然" for hit in session.next_round().hits)

    session = sample.start_session("jaguar")
    session.next_round(24)
    session.mark_many(dict.fromkeys([*CARS, ANIMAL], "relevant"))
    for _ in range(2):  # the cars do well, and the animal's own results badly
        cars = [hit.id for hit in session.next_round(4).hits if hit.category == "Cars 汽车"]
        session.mark_many(dict.fromkeys(cars, "relevant"))
    before = animals()
    session.boost_cluster(ANIMAL)
    assert animals() >= max(5, before)
    session.boost_cluster(ANIMAL, False)
    session.boost_cluster(CARS[0])
    assert animals() <= 5


def test_a_highly_relevant_example_counts_for_more(sample):
    def scores(mark):
        session = sample.start_session(relevant=[ANIMAL, CARS[0]])
        session.merge_clusters([ANIMAL, CARS[0]])
        session.mark(ANIMAL, mark)
        return sum(hit.category == "Nature 自然" for hit in session.next_round().hits)

    assert scores("highly_relevant") > scores("relevant")


@pytest.mark.parametrize("seed", range(3))
def test_records_without_an_abstract_are_not_buried(collection, seed):
    """The texts are random, so nothing but their length tells any two records apart."""
    draw = random.Random(seed)
    vocabulary = ["".join(letters) for letters in product("bcdfgh", "aeiou", "klmnp", "tz")]

    def words(count):
        return " ".join(draw.choices(vocabulary, k=count))

    collection.add({"id": n, "title": words(8), "text": words(100) if n % 4 else ""} for n in range(300))
    session = collection.start_session(relevant=[1, 2, 3, 5, 6], irrelevant=[7, 9, 10])
    bare = sum(int(id_) % 4 == 0 for id_ in session.next_ids(140))
    assert 15 <= bare <= 50  # by chance there would be 36


def test_a_query_for_an_author_still_counts_after_marks(collection):
    subjects = ["owls hunt voles", "bread dough rises", "rivers flood plains", "stars burn helium"]
    collection.add(
        {"id": n, "title": f"{subjects[n % 4]} {'abcdefghij'[n % 10] * (3 + n // 10)}", "authors": [author]}
        for n, author in enumerate(["Northfield Group"] * 12 + ["Southgate Unit"] * 48)
    )
    session = collection.start_session("northfield", relevant=[0, 1, 2, 3])
    assert {int(id_) for id_ in session.next_ids(8)} == set(range(4, 12))
