"""What a collection promises, on either back end."""

import io
import json

import pytest

from searchapp import Collection, SearchAppError
from searchapp.errors import NotFoundError
from searchapp.sample import sample_documents
from searchapp.web import create_app

CASES = [
    {"id": "cancer", "text": "高血压患者的肺癌筛查"},
    {"id": "law", "text": "中华人民共和国数据安全法解读"},
    {"id": "apart", "text": "数据很多，安全第一"},
    {"id": "comma", "text": "保护数据，安全至上"},
    {"id": "needles", "text": "針灸可以治療失眠"},
    {"id": "vitamin", "text": "维生素D缺乏与骨折"},
    {"id": "il6", "title": "IL-6 levels", "text": "in ＣＯＶＩＤ－１９"},
    {"id": "il8", "text": "IL-8 levels in 6 mice"},
    {"id": "p1", "title": "Sleep therapy", "text": "Quality of life in women", "authors": ["Okafor, N."],
     "year": 2018, "label": "A", "source": "One*.ris"},
    {"id": "p2", "title": "Life quality", "text": "Sleeping studies in a woman", "year": 2021, "label": "A",
     "doi": "10.1000/x", "url": "https://example.org/zebra", "source": "Ones.ris"},
    {"id": "p3", "title": "睡眠研究", "text": "sleep and memory", "journal": "心理学报",
     "year": 2022, "label": "A"},
    {"id": "p4", "title": "Memory", "text": "sleep 睡眠", "label": "B"},
    {"id": "p5", "title": "Naps", "text": "sleep at noon", "label": "B"},
    {"id": "p6", "title": "Engines", "text": "diesel", "label": "C"},
]  # fmt: skip
PAPERS = """title,abstract,doi,year
Sleep and memory in older adults,Naps helped recall.,10.1000/a,2020
Diesel engines in cold weather,They start slowly.,10.1000/b,2021
"""


@pytest.fixture(scope="module")
def cases(opener, back_end):
    (collection := opener(back_end)).add(CASES)
    return collection


@pytest.fixture(scope="module")
def sample(opener, back_end):
    """Shared, so tests only add sessions to it."""
    (collection := opener(back_end)).add(sample_documents())
    return collection


def ids(page):
    return [hit.id for hit in page.hits]


def read(collection, session, pages):
    shown = []
    for _ in range(pages):
        for hit in session.next_round(10).hits:
            wanted = collection.get(hit.id).label.startswith("Health")
            session.mark(hit.id, "relevant" if wanted else "irrelevant")
            shown.append((hit.id, wanted))
    return shown


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("癌", "cancer"),
        ("血压", "cancer"),
        ("数据安全", "apart comma law"),
        ('"数据安全"', "law"),
        ('"数据 安全"', "comma law"),
        ("针灸", "needles"),
        ("针*治疗", "needles"),
        ("数*安", "law"),
        ('"维生素D"', "vitamin"),
        ("IL6", "il6"),
        ("title:il6", "il6"),
        ("covid-19 AND levels", "il6"),
        ("levels NOT IL-6", "il8"),
        ("sleep AND memory", "p3 p4"),
        ("diesel OR memory NOT 睡眠", "p6"),
        ("(diesel OR noon) AND (engines OR naps)", "p5 p6"),
        ('"quality of life"', "p1"),
        ('"sleep study"', "p2"),
        ('"therapy quality"', ""),
        ('"therapy okafor"', ""),
        ("title:sleep", "p1"),
        ("title:睡眠", "p3"),
        ("text:memory", "p3"),
        ("author:okafor", "p1"),
        ("期刊:心理", "p3"),
        ("doi:10.1000/x", "p2"),
        ("url:zebra", "p2"),
        ("zebra", ""),
        ("year:2020..", "p2 p3"),
        ("sleep category:b", "p4 p5"),
        ("source:one", "p1 p2"),
        ("source:one*", "p1"),
        ("wom?n", "p1 p2"),
        ("title:mem*", "p4"),
        ('{"match_all":{}} _id:* /.*/', ""),
    ],
)
def test_the_query_language(cases, query, expected):
    page = cases.search(query)
    assert (sorted(ids(page)), page.total) == (expected.split(), len(expected.split()))


def test_ranking_paging_and_sorting(cases):
    assert ids(cases.search("数据安全"))[0] == "law"
    assert ids(cases.search("IL-6")) == ["il6", "il8"]
    assert ids(cases.search("sleep", 2)) + ids(cases.search("sleep", 9, offset=2)) == ids(
        cases.search("sleep")
    )
    assert ids(cases.search("sleep", 3, sort="year")) == ["p3", "p2", "p1"]
    assert cases.matching_ids() == [case["id"] for case in CASES]


def test_each_facet_obeys_every_filter_but_its_own(cases):
    page = cases.search("sleep", category="B")
    assert (page.total, page.facets) == (2, {"category": {"A": 3, "B": 2}, "year": {}, "source": {}})
    assert list(cases.search("sleep").facets["year"]) == ["2022", "2021", "2018"]
    assert ids(cases.search(filters={"category": ["A", "C"], "year": [2021, "soon"]})) == ["p2"]
    assert cases.search(category="uncategorised").total == 8
    assert cases.search(category="\ud800").total == 0


def test_completions_and_corrections(cases):
    assert cases.complete("big die") == ["big diesel"]
    assert "高血压" in cases.complete("高")
    assert (cases.search("diesal").suggestion, cases.search("diesel").suggestion) == ("diesel", None)


def test_an_empty_collection_answers(collection):
    page = collection.search("anything")
    assert (len(collection), page.total, collection.status().passages) == (0, 0, 0)
    assert collection.start_session("anything").next_round().hits == []


def test_documents_are_added_replaced_labelled_and_deleted(collection):
    long_id = "长" * 1000
    collection.add([{"id": "a", "text": "apples", "n": {"x": [1]}}, {"id": long_id, "text": "pears"}])
    assert collection.search().facets["category"] == {}
    collection.add([{"id": "a", "text": "quinces", "n": "other"}, {"id": "c", "title": "plums"}])
    assert [d.id for d in collection.documents()] == ["a", long_id, "c"]
    assert (ids(collection.search("apples")), collection.get("a").metadata) == ([], {"n": "other"})
    collection.set_label("a", "Fruit")
    assert collection.search().facets["category"] == {"uncategorised": 2, "Fruit": 1}
    with pytest.raises(NotFoundError):
        collection.delete(["a", "nobody"])
    with pytest.raises(SearchAppError):
        collection.add([{"id": "d", "text": "figs"}, {"id": "e"}])
    assert collection.delete([long_id]) == 1
    collection.rebuild()
    with Collection.open(collection.folder) as again:
        assert (len(again), ids(again.search("quince pear fig"))) == (2, ["a"])


def test_a_long_document_matches_as_a_whole_and_is_quoted_by_its_best_passage(collection):
    filler = "The committee met and discussed the budget. " * 400
    deep = f"A walnut fell. {filler}Quince blight spreads in wet orchards. {filler}"
    collection.add([{"id": "long", "text": deep}, {"id": "short", "text": "Potato blight."}])
    assert ids(collection.search("walnut AND orchards")) == ["long"]
    for page in (collection.search("quince blight"), collection.start_session("quince blight").next_round()):
        assert ids(page) == ["long", "short"]
        assert "Quince blight" in page.hits[0].snippet
    assert ids(collection.start_session(relevant=["long"]).next_round()) == ["short"]


def test_the_dictionary_changes_the_analysis(collection):
    collection.add([{"id": "drug", "text": "度普利尤单抗的疗效"}, {"id": "other", "text": "普利司通的轮胎"}])
    collection.configure(dictionary=["度普利尤"])
    assert (collection.status().dictionary_words, ids(collection.search("度普利尤"))[0]) == (1, "drug")


def test_files_are_mirrored_and_their_duplicates_grouped(collection, tmp_path):
    (tmp_path / "a.csv").write_text(PAPERS)
    (tmp_path / "b.csv").write_text(PAPERS.replace("Diesel", "Petrol").replace("/b", "/c"))
    report = collection.add_files(tmp_path)
    assert (report.added, report.duplicates, collection.add_files(tmp_path).unchanged) == (4, 1, 4)
    [hit] = collection.search("naps").hits
    assert (hit.sources, collection.search().facets["source"]) == (
        ["a.csv", "b.csv"],
        {"a.csv": 2, "b.csv": 2},
    )
    [[first, second]] = map(collection.duplicates.records, collection.duplicates.groups())

    session = collection.start_session("naps", relevant=[second.id])
    prisma = collection.review(session.id).report().prisma
    assert (prisma.identified, prisma.duplicates, prisma.included, prisma.unread) == (4, 1, 1, 2)
    assert collection.export_session(session.id, output := io.BytesIO(), ".jsonl") == 4
    assert [json.loads(line)["title"] for line in output.getvalue().splitlines()[:2]] == [first.title] * 2

    (tmp_path / "a.csv").write_text(PAPERS.replace("slowly", "badly"))
    assert (collection.add_files(tmp_path).updated, collection.search("badly").total) == (1, 1)
    (tmp_path / "a.csv").unlink()
    assert collection.add_files(tmp_path).removed == 2
    assert ids(collection.search("naps")) == [second.id]


def test_a_separated_duplicate_stays_apart(collection, tmp_path):
    (tmp_path / "a.csv").write_text(PAPERS)
    (tmp_path / "b.csv").write_text(PAPERS)
    collection.add_files(tmp_path)
    collection.duplicates.separate(collection.duplicates.groups()[0][1])
    (tmp_path / "b.csv").write_text(PAPERS.replace("2020", "2021"))
    collection.add_files(tmp_path)
    assert (collection.search("naps").total, collection.search("diesel").total) == (2, 1)


def test_feedback_finds_a_subject_and_names_its_clusters(sample):
    session = sample.start_session("virus 病毒")
    shown = read(sample, session, 4)
    assert len(dict(shown)) == 40
    assert sum(wanted for _, wanted in shown) >= 25
    page = session.next_round()
    assert page.total == len(sample) - 40 == sum(page.facets["category"].values())
    assert all(cluster.keywords for cluster in page.clusters)
    assert all([page.clusters, page.words_for, page.hits[0].why.words])
    session.strike_word(page.words_for[0])
    assert page.words_for[0] not in session.next_round().words_for


def test_rounds_keep_to_the_filters_and_fill_their_pages_to_the_end(cases):
    session = cases.start_session("diesel NOT naps", filters={"category": ["A", "B", "C"]})
    first = ids(session.next_round(3))
    session.mark_many(dict.fromkeys(first, "irrelevant"))
    assert (first[0], len(first)) == ("p6", 3)
    assert sorted(first + ids(session.next_round(3))) == ["p1", "p2", "p3", "p4", "p6"]


def test_a_review_counts_samples_and_draws(sample):
    session = sample.start_session("virus 病毒")
    found = sum(wanted for _, wanted in read(sample, session, 2))
    review = sample.review(session.id)
    stopping = review.stopping()
    assert (stopping.counted, stopping.found, stopping.unread) == (20, found, len(sample) - 20)
    drawn = review.draw_sample(30)
    assert len(set(drawn) - session.marks.keys()) == 30
    earlier, drawn = drawn, review.draw_sample(30)
    assert drawn != earlier
    for document_id in drawn:
        review.mark_sampled(document_id, "irrelevant")
    assert review.sample_check().estimate.left == 0
    assert len(review.map().points) == 50


def test_marks_say_nothing_of_later_imports_or_of_a_wider_scope(collection):
    collection.add(CASES)
    session = collection.start_session("sleep", filters={"category": ["A"]})
    session.mark_many(dict.fromkeys(ids(session.next_round(2)), "irrelevant"))
    review = collection.review(session.id)
    assert review.stopping().counted == 2
    session.set_filters({})
    assert review.stopping().counted == 0
    collection.add([{"id": "new", "text": "sleep", "source": "late.ris"}])
    arrivals = review.new_since_import()
    assert (arrivals.documents, arrivals.sources, review.stopping().late) == (
        ["new"],
        {"late.ris": 1},
        ["new"],
    )


def test_the_classifier_categorises_what_has_no_label(collection):
    documents = list(sample_documents())
    held_out = {document["id"]: document.pop("label") for document in documents[::5]}
    collection.add(documents[1:])
    assert collection.train(min_confidence=0).documents == len(documents) - len(held_out)
    collection.add(documents[:1])
    categories = {hit.id: hit.category for hit in collection.search(limit=1000).hits}
    assert "uncategorised" not in categories.values()
    assert sum(categories[id_] == label for id_, label in held_out.items()) > 0.6 * len(held_out)
    assert len(collection.categories.least_certain(3)) == 3


def test_a_classifier_counts_its_outdated_documents_and_can_be_cleared(collection):
    words = {"birds": "owl heron nest", "baking": "yeast flour oven"}
    collection.add(
        {"id": f"{k}{n}", "text": f"{v} {n}", "label": k} for k, v in words.items() for n in range(4)
    )
    collection.add([{"id": "new", "text": "a heron and an owl"}])
    collection.train(min_confidence=0)
    assert (collection.status().categories["birds"], collection.categories.count_outdated()) == (5, 0)
    collection.delete(["birds0"])
    collection.set_label("birds1", "baking")
    collection.set_label("baking0", "birds")
    collection.add([{"id": "baking1", "text": "rye", "label": "baking"}])
    assert collection.categories.count_outdated() == 4

    answer = create_app(collection).test_client().delete("/api/classifier")
    assert answer.json["categories"] == {"birds": 3, "baking": 4, "uncategorised": 1}
    assert (collection.categories.report(), collection.categories.least_certain(5)) == (None, [])
    collection.add([{"id": "later", "text": "owl nest"}])
    assert collection.status().categories["uncategorised"] == 2
    with pytest.raises(SearchAppError, match="no classifier"):
        collection.classify(["owl"])


def test_the_pages_open(sample):
    client = create_app(sample).test_client()
    session = client.post("/api/sessions", json={"query": "virus"}).json["id"]
    hit = client.post(f"/api/sessions/{session}/rounds", json={"limit": 5}).json["hits"][0]["id"]
    assert client.put(f"/api/sessions/{session}/marks/{hit}", json={"mark": "relevant"}).status_code == 200
    rules = (rule for rule in client.application.url_map.iter_rules() if "GET" in rule.methods)
    paths = [r.rule.replace("<session_id>", session) for r in rules if r.arguments <= {"session_id"}]
    answers = {path: client.get(path, query_string={"q": "virus", "id": hit}).status_code for path in paths}
    assert len(answers) > 15
    assert {path: status for path, status in answers.items() if status >= 500} == {}
    assert client.get(f"/sessions/{session}", follow_redirects=True).status_code == answers["/"] == 200


def test_a_backup_brings_the_sessions_back(cases, tmp_path):
    session = cases.start_session("sleep", relevant=["p1"])
    cases.backup(tmp_path / "backup")
    with Collection.restore(tmp_path / "backup", tmp_path / "restored") as restored:
        assert restored.session(session.id).marks == {"p1": "relevant"}
        assert ids(restored.session(session.id).next_round(3)) == ids(session.next_round(3))


def test_an_added_document_is_labelled_and_replaced(collection):
    collection.add([{"id": "owl", "title": "Barn owls hunt voles by ear"}])
    collection.set_label("owl", "birds")
    collection.add([{"id": "owl", "title": "Barn owls hunt mice by ear"}])
    assert (collection.get("owl").label, collection.matching_ids("mice")) == ("birds", ["owl"])
