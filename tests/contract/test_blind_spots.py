"""Relevant documents that resemble no find are found, or else named, before any rule says stop."""

import random

import pytest

ENGLISH = [f"{a}{b}{c}" for a in ("ba", "ko", "mi", "tu", "ze") for b in "lmnrst" for c in ("an", "ix", "um")]
CHINESE = ["市场", "价格", "铁路", "天气", "音乐", "学校", "法律", "汽车", "电影", "农业", "银行", "历史"]


def records(prefix, words, size, subject="", wanted=0, **fields):
    """The first few are `wanted`, and have the words of the `subject`."""
    draw = random.Random(prefix)
    for n in range(size):
        text = " ".join(draw.choices(words, k=14)) + f" {subject}" * (n < wanted)
        yield {"id": f"{'wanted' if n < wanted else 'other'}-{prefix}-{n}", "text": text, **fields}


def screening(collection, *hidden):
    """The statement before each page of a session about owls, and that page, until it says stop."""
    documents = [*records("en", ENGLISH, 300, "owl talons night", 40, source="main.ris"), *hidden]
    random.Random(0).shuffle(documents)
    collection.add(documents)
    session = collection.start_session("owl")
    while not (stopping := collection.review(session.id).stopping()).can_stop:
        hits = session.next_round(25).hits
        yield session, stopping, hits
        session.mark_many({hit.id: "relevant" if "wanted" in hit.id else "irrelevant" for hit in hits})


def test_the_other_language_is_named_and_read_long_before_the_end(collection):
    pages = list(screening(collection, *records("zh", CHINESE, 60, "猫头鹰 夜间 捕食", 5)))
    session, early, first_hits = pages[1]
    [spot] = early.blind_spots
    assert (spot.kind, spot.name, spot.unread) == ("language", "zh", 60)
    assert "query in Chinese" in spot.statement
    assert not any(hit.exploring for hit in first_hits)
    explored = [hit.id for _, stopping, hits in pages[:5] for hit in hits if hit.exploring]
    assert explored
    assert all("-zh-" in id_ for id_ in explored)
    stopping = collection.review(session.id).stopping()
    assert (stopping.found, stopping.blind_spots) == (45, [])
    assert stopping.unread > 50
    assert "no proof" in stopping.statement
    assert not collection.review(session.id).stopping(strict=True).can_stop


@pytest.mark.parametrize(
    ("kind", "hidden"),
    [
        (
            "no_abstract",
            [{"id": f"other-{n}", "title": f"Notice {n}: {word}"} for n, word in enumerate(ENGLISH)],
        ),
        ("source", list(records("law", [f"lex{word}" for word in ENGLISH], 90, source="law.ris"))),
        ("region", list(records("law", [f"lex{word}" for word in ENGLISH[:12]], 90, source="main.ris"))),
    ],
    ids=["no_abstract", "source", "region"],
)
def test_neither_rule_passes_a_part_that_nobody_has_looked_into(collection, kind, hidden):
    collection.add([*records("en", ENGLISH, 300, "owl talons night", 100, source="main.ris"), *hidden])
    session = collection.start_session("owl")
    review, part = collection.review(session.id), {record["id"] for record in hidden}
    review.aim(0.8)
    # Rejections that teach the ranker to bury the part.
    session.mark_many(dict.fromkeys(sorted(part)[:5], "irrelevant"))
    named = set()
    while not (stopping := review.stopping()).can_stop:
        named |= {spot.kind for spot in stopping.blind_spots}
        hits = session.next_round(20).hits
        session.mark_many({hit.id: "relevant" if "wanted" in hit.id else "irrelevant" for hit in hits})
        strict = review.stopping(strict=True)
        assert not (strict.can_stop and strict.blind_spots)
    assert kind in named
    assert 12 < len(part & session.marks.keys()) < 60


def test_a_small_subject_runs_dry_without_a_claim_of_recall(collection):
    collection.add(records("en", ENGLISH, 1000, "owl talons night", 7))
    session = collection.start_session("owl")
    review, dry = collection.review(session.id), []
    for _ in range(4):
        hits = session.next_round(30).hits
        session.mark_many({hit.id: "relevant" if "wanted" in hit.id else "irrelevant" for hit in hits})
        dry.append((stopping := review.stopping()).dry)
    assert (dry[0], dry[-1], stopping.can_stop, stopping.found) == (False, True, False, 7)
    assert "unlikely to pay" in stopping.statement
    assert "%" not in stopping.statement
    assert stopping.outlook.startswith("The next 100 should bring")
    session.mark("other-en-999" if "other-en-999" not in session.marks else "other-en-998", "relevant")
    assert not review.stopping().dry


def test_finds_do_not_run_dry_until_the_other_language_has_had_a_query(collection):
    collection.add([*records("en", ENGLISH, 900, "owl talons night", 8), *records("zh", CHINESE, 400)])
    session = collection.start_session("owl")
    review = collection.review(session)

    def dry_after(pages):
        for _ in range(pages):
            session.mark_many(
                {i: "relevant" if "wanted" in i else "irrelevant" for i in session.next_ids(20)}
            )
        return review.stopping().dry

    assert not dry_after(10)
    assert review.stopping().outlook is None
    session.add_query("猫头鹰")
    assert dry_after(1)
