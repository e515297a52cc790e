"""What the pages hold, without a browser."""

import io
import re
from pathlib import Path

import pytest

from searchapp.web import create_app


def texts(tree, selector):
    return [node.text().strip() for node in tree.css(selector)]


def finished(client, address):
    """The page that a job leads to."""
    client.application.extensions["searchapp"].jobs.get(address.rpartition("/")[2]).ended.wait()
    return client.get(address, follow_redirects=True)


def upload(client, files, **fields):
    sent = [(io.BytesIO(content), name) for name, content in files]
    return client.post("/imports", data={"files": sent, **fields}).json["report"]


def test_looking_starts_no_session(client, sample, read):
    assert len(read(client.get("/?q=苹果")).css(".hit")) == 10
    assert sample.sessions() == []


@pytest.mark.parametrize("query", ["NOT OR sleep", "NOT NOT sleep", '"sleep', "(", "*", "year:abc", "the of"])
def test_a_bad_query_gets_a_hint(client, read, query):
    assert texts(read(client.get("/", query_string={"q": query})), ".reading .notice")


def test_text_stays_text_everywhere(client, sample, read):
    odd = "\"'><b id=odd>x</b>"
    text = f"İ ﬁ… 5㎎ 😀𠮷野家研究糖尿病 {odd}"
    metadata = {"authors": [odd], "journal": odd, "source": odd, "url": "javascript:void(0)", odd: {odd: 1}}
    sample.add([{"id": odd, "title": odd, "text": text, "label": odd, **metadata}])
    found = read(client.get("/", query_string={"q": '"野家研究" OR 糖尿病', "category": odd}))
    assert (texts(found, ".snippet"), texts(found, ".snippet mark")) == ([text], ["野家研究糖尿病"])

    session = sample.start_session(odd, [odd], name=odd)
    session.rename_cluster(odd, odd)
    session.note(odd, f"</textarea>{odd}")
    session.set_highlight_words([odd], ["x"])
    session.strike_word(odd)
    session.next_round()
    parts = ("", "/history", "/progress", "/pictures", "/report", "/manage")
    pages = ["/", "/sessions", "/collection", "/categories", "/categories/confirming", "/document"]
    for path in pages + [f"/sessions/{session.id}{part}" for part in parts]:
        arguments = {"id": odd, "q": odd, "round": 1, "endpoint": "x", "_method": "x"}
        tree = read(client.get(path, query_string=arguments))
        assert not tree.css("#odd, [href^=javascript], [style], script:not([src])"), path


def test_web_addresses_and_dois_become_links(client, sample, read):
    sample.add([{"id": "a", "text": "x", "url": "https://example.org/a", "doi": "10.1000/a#b"}])
    links = [link.attributes["href"] for link in read(client.get("/document?id=a")).css(".stacked a")]
    assert links == ["https://doi.org/10.1000/a%23b", "https://example.org/a"]


def test_facet_counts_equal_list_lengths(client, read):
    labels = read(client.get("/?q=病毒")).css(".facet label:has([name=category])")
    counts = {node.css_first("input").attributes["value"]: int(texts(node, ".count")[0]) for node in labels}
    for chosen in [*([label] for label in counts), list(counts)[:2], ["no such"]]:
        tree = read(client.get("/", query_string={"q": "病毒", "category": chosen}))
        total = sum(counts.get(label, 0) for label in chosen)
        assert (texts(tree, "h1")[0].split()[0], len(tree.css(".hit"))) == (str(total), min(total, 10))
        assert len(tree.css(".facet [checked]")) == len(chosen)


def test_paging_sorting_and_respelling(client, read):
    first = read(client.get("/?q=&sort=year"))
    second = read(client.get(first.css_first("[rel=next]").attributes["href"]))
    years = [int(year) for tree in (first, second) for year in texts(tree, ".byline span:first-child")]
    assert years == sorted(years, reverse=True)
    assert len(set(texts(first, ".hit h2") + texts(second, ".hit h2"))) == 20
    assert texts(read(client.get("/?q=jaguer")), ".respelling a") == ["jaguar"]


def test_filters_and_exclusions_hold_through_rounds(client, sample, read):
    answer = client.post("/rounds", data={"q": "苹果 NOT 果园", "category": "Food 饮食", "after": 0})
    [summary] = sample.sessions()
    for _ in range(2):
        assert "category=Food" in answer.location
        tree = read(client.get(answer.location))
        assert set(texts(tree, ".byline .tag")) == {"Food 饮食"}
        assert "果园" not in "".join(texts(tree, ".hit .snippet"))
        form = {n.attributes["name"]: n.attributes["value"] for n in tree.css("#next-round input")}
        answer = client.post("/rounds", data=form)
    session = sample.session(summary.id)
    first, second = ({hit.id for hit in session.page(number).hits} for number in (1, 2))
    assert not first & second, "moving on without marking shows other documents"


@pytest.mark.parametrize("count", [1, 1000])
def test_every_page_copes_with_one_or_identical_documents(collection, read, count):
    collection.add({"id": str(n), "text": "the same words"} for n in range(count))
    client, session = create_app(collection).test_client(), collection.start_session("words", ["0"])
    client.post("/rounds", data={"session": session.id})
    for part in ("?round=1", "/history", "/progress", "/pictures", "/report", "/new"):
        assert not re.search(r"\bnan\b", read(client.get(f"/sessions/{session.id}{part}")).html, re.I)


def test_history_finds_any_mark(client, session, read):
    skipped, noted = (hit.id for hit in session.page().hits[:2])
    session.mark(skipped, "skip")
    session.note(noted, "Ask about Zanzibar")

    def listed(**arguments):
        tree = read(client.get(f"/sessions/{session.id}/history", query_string=arguments))
        return [hit.attributes["data-id"].strip('"') for hit in tree.css(".hit")]

    assert listed(show="skip") == [skipped]
    assert listed(show="note") == listed(find="zanzibar") == [noted]
    assert len(listed()) + len(listed(page=2)) == 22
    left = [hit.id for hit in session.page().hits[1:]]
    session.next_round(fresh=True)
    assert listed(show="passed") == left
    assert set(listed(cluster=session.clusters[0].id)) == set(session.clusters[0].members)


def test_a_mistake_in_a_form_is_said_on_its_page(client, session, read):
    manage = f"/sessions/{session.id}/manage"
    answer = client.post(f"/sessions/{session.id}/name", data={"name": " "}, headers={"Referer": manage})
    assert answer.location == manage
    assert texts(read(client.get(manage)), "div > .problem") == ["A session's name cannot be empty."]
    assert client.get("/document?id=none").status_code == 404


def test_the_report_adds_up_and_imported_marks_are_no_run(client, sample, read):
    session = sample.start_session("jaguar")
    session.mark(session.next_round().hits[0].id, "relevant")
    unmarked = [document.id for document in sample.documents() if document.id not in session.marks][:100]
    earlier = sample.start_session("", irrelevant=unmarked)
    exported = client.get(f"/api/sessions/{earlier.id}/export").data
    answer = client.post(f"/sessions/{session.id}/marks", data={"files": (io.BytesIO(exported), "旧.csv")})
    assert "Imported: 100" in answer.text
    tree = read(client.get(f"/sessions/{session.id}/report?review=true"))
    counts = {"Databases and registers": 300, "Not screened": 199, "Reports sought for retrieval": 1}
    assert {f"{name} (n = {count})" for name, count in counts.items()} <= set(texts(tree, ".prisma text"))
    assert "imported (n = 100)" in tree.css_first("#methods").text()
    stopping = client.get(f"/api/sessions/{session.id}/report").json["stopping"]
    assert (stopping["counted"], stopping["can_stop"]) == (1, False)


def test_the_report_of_a_search_is_its_finds_until_it_has_criteria(collection, read):
    collection.add(
        [{"id": "1", "title": "合同法 第一条", "text": "押金应当退还。"}, {"id": "2", "text": "其他"}]
    )
    session, client = collection.start_session("押金", relevant=["1"]), create_app(collection).test_client()
    session.note("1", "见附件")
    tree = read(client.get(address := f"/sessions/{session.id}/report"))
    assert texts(tree, "main :is(h2, .title, .opening, .said)") == [
        "The finds 1",
        "合同法 第一条",
        "押金应当退还。",
        "见附件",
    ]
    assert "PRISMA" not in tree.text()
    session.set_criteria("有关押金")
    review = read(client.get(address)).text()
    assert ("PRISMA 2020" in review, "Covariance" in review, "segmenter" in review) == (True, False, False)


def test_what_is_new_since_an_import(client, sample, session, read):
    sample.add([{"id": "new", "title": "新品种苹果", "text": "苹果"}])
    assert read(client.get(f"/sessions/{session.id}?round=3")).css_first(".notice [href$='/new']")
    assert texts(read(client.get(f"/sessions/{session.id}/new")), ".hit h2") == ["新品种苹果"]


def test_training_predicting_and_correcting(client, sample, read):
    original = sample.get("s002")
    sample.set_label("s002", None)
    tree = read(finished(client, client.post("/categories/training").location))
    assert len(tree.css(".confusion tbody tr")) == len(tree.css(".telling")) >= 6
    assert texts(tree, ".doubtful .title") == [original.title]
    sample.add([{"id": "twin", "title": "Twin", "text": sample.get("s001").text}])
    assert texts(read(client.get("/?q=title:twin")), ".predicted")[0].startswith("Health 健康 predicted")
    client.post("/document/label", data={"id": "twin", "label": "Mine"})
    assert texts(read(client.get("/?q=title:twin")), ".byline .tag:not(.predicted)") == ["Mine"]


def test_training_without_labels_says_why(collection, read):
    collection.add([{"text": "no label"}])
    client = create_app(collection).test_client()
    [problem] = texts(read(finished(client, client.post("/categories/training").location)), "div > .problem")
    assert "label" in problem


def test_uploads_keep_their_names_and_folders_and_stay_inside(collection, read, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    client = create_app(collection).test_client()
    files = [
        ("导出.csv", "题名,摘要\n针灸,失眠\n".encode()),
        ("导出.csv", "题名,摘要\n推拿,颈椎\n".encode()),
        ("/news/sport/a.txt", b"A goal"),
        ("../../outside.txt", b"Stays in"),
        ("broken.pdf", b"not a PDF"),
    ]
    tree = read(finished(client, upload(client, files)))
    assert texts(tree, ".figures dd") == ["4", "0", "0", "0", "1"]
    assert texts(tree, ".problems b") == ["broken.pdf"]
    assert [report.file_count for report in collection.imports.list()] == [5]
    assert [document.label for document in collection.documents()] == [None, None, "sport", None]
    assert [*scratch.iterdir(), *Path(tmp_path).glob("outside.txt")] == []


def test_duplicates_show_their_sources_and_can_be_separated(collection, read):
    client = create_app(collection).test_client()
    table = b"title,doi\nSleep and memory,10.1000/abc\n"
    finished(client, upload(client, [("a.csv", table), ("b.csv", table.upper())]))
    assert "In a.csv; b.csv" in texts(read(client.get("/?q=sleep")), ".byline")[0]
    duplicate = read(client.get("/duplicates")).css_first(".records button").attributes["value"]
    assert len(read(client.get("/document", query_string={"id": duplicate})).css(".records li")) == 2
    client.post("/document/separate", data={"id": duplicate})
    assert collection.search("sleep").total == 2
    assert client.get("/export?q=sleep&source=b.csv&format=jsonl").data.count(b"\n") == 1


def test_deleting_a_source_keeps_what_was_marked(collection):
    collection.add({"id": id_, "text": id_, "source": f"{id_[0]}.csv"} for id_ in ("a1", "a2", "b1"))
    collection.start_session("", ["a1"])
    create_app(collection).test_client().post("/sources/delete", data={"source": "a.csv"})
    assert [document.id for document in collection.documents()] == ["a1", "b1"]


def test_a_long_document_opens_at_its_passage(collection, read):
    collection.add(
        [{"title": "Long", "text": "Plain filler goes on. " * 6000 + "The axolotl regrows limbs."}]
    )
    client = create_app(collection).test_client()
    address = read(client.get("/?q=axolotl")).css_first(".hit h2 a").attributes["href"]
    assert "<mark>axolotl</mark>" in client.get(address).text.partition('id="passage"')[2][:600]


def test_uploading_again_or_choosing_columns_doubles_nothing(collection, read):
    client = create_app(collection).test_client()
    story = "A long account of how the patients slept through the night after their treatment. " * 4
    files = [("t.csv", f"title,story\nOne,{story}\nTwo,Again. {story}\n".encode()), ("f/x/a.txt", b"Goal")]
    finished(client, upload(client, files))
    form = read(finished(client, upload(client, files))).css_first("form.card").attributes["action"]
    finished(client, client.post(form, data={"file": 1, "title": 1, "abstract": 2}).location)
    assert (len(collection), collection.search("text:patients").total) == (3, 2)


def test_the_round_says_when_to_stop(client, sample, read):
    session = sample.start_session("jaguar", filters={"category": ["Cars 汽车"]})
    assert not read(client.get(f"/sessions/{session.id}/stopping")).css(".notice")
    session.mark_many({hit.id: "relevant" for hit in session.next_round(100).hits})
    assert read(client.get(f"/sessions/{session.id}/stopping")).css(".notice.good")
    assert "of 300 documents" in texts(read(client.get(f"/sessions/{session.id}/progress")), ".card")[0]
