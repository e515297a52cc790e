"""Names and shared titles are searched, and teach feedback nothing. Titles and keywords teach it more."""

import random
from dataclasses import replace

import numpy as np
import pytest

from searchapp import Document
from searchapp.text.terms import Kind, keyword_key

NAMES = {"authors": ["Quillon, Z.", "欧阳岚"], "journal": "Plover Letters", "doi": "10.5555/xk42"}


def papers():
    """Every fifth is on owls, and every fourth has the `NAMES`. They have nothing else in common."""
    for n in range(40):
        words = [f"word{8 * n + place}" for place in range(8)] + ["owl", "night", "hunting"] * (n % 5 == 0)
        names = NAMES | {"doi": f"{NAMES['doi']}.{n}"} if n % 4 == 0 else {}
        yield Document(str(n), text=" ".join(words), metadata=names)


def articles(title):
    """Each of four laws has two articles on noise, and six on other things."""
    subjects = "禁止夜间噪声 控制施工噪声 缴纳费用 办理登记 保存档案 公开预算 培训人员 受理申诉"
    draw = random.Random(0)
    for law in (
        "青岚市湿地公园保护条例",
        "白沙县轨道交通运营办法",
        "云溪区历史建筑修缮规定",
        "东屿港渔船停泊守则",
    ):
        for n, subject in enumerate(subjects.split()):
            text = f"{subject}，{''.join(chr(draw.randrange(0x5000, 0x9000)) for _ in range(6))}"
            yield Document(f"{law[0]}{n}", title.format(law=law, number="一二三四五六七八"[n]), text)


def features_of(collection, id_):
    """Its dense vector, and the keys of its terms by kind."""
    features = collection._index.snapshot().features
    own = features.of_documents([collection._store.documents.numbers([id_])[id_]])
    keys, kinds = (column[own.counts.indices] for column in features.vocabulary[:2])
    return own.vectors[0], {kind: set(keys[kinds == kind].tolist()) for kind in Kind}


def ids(page):
    return {hit.id for hit in page.hits}


@pytest.fixture(scope="module")
def named(opener, back_end):
    collection = opener(back_end)
    collection.add(papers())
    return collection


@pytest.mark.parametrize("query", ["quillon", "欧阳岚", "欧阳", "plover", '"10.5555/xk42"', "author:quillon"])
def test_a_name_is_found_and_goes_on_ranking_a_session(named, query):
    holders = {str(n) for n in range(0, 40, 4)}
    page = named.search(query, limit=40)
    assert ids(page) == holders
    assert all(hit.score > 0 for hit in page.hits)
    assert ids(named.start_session(query).next_round(10)) == holders
    assert ids(named.start_session(query, ["4"]).next_round(5)) <= holders


def test_marks_teach_the_subject_and_not_the_names(named):
    assert ids(named.start_session("", ["0", "20"]).next_round(6)) == {"5", "10", "15", "25", "30", "35"}


def test_names_do_not_move_a_record_in_the_latent_space(named, collection):
    collection.add(replace(paper, metadata={}) for paper in papers())
    likeness = [features_of(each, "4")[0] @ features_of(each, "8")[0] for each in (named, collection)]
    assert likeness[0] == pytest.approx(likeness[1], abs=0.01)


@pytest.mark.parametrize("title", ["{law} 第{number}条", "{law}", "{law}（{number}）"])
def test_a_shared_title_is_searched_and_does_not_drive_a_round(collection, title):
    collection.add(articles(title))
    assert ids(collection.search("湿地公园")) == {f"青{n}" for n in range(8)}
    page = collection.start_session("", ["青0", "青1"]).next_round(6)
    assert ids(page) == {f"{law}{n}" for law in "白云东" for n in (0, 1)}


def test_which_titles_are_a_records_own(collection):
    titles = {"article": "湿地保护条例 第十条之一", "essay": "论刑法第二十条", "part": "Owls, part 2"}
    collection.add(Document(id_, title, f"On the {id_}") for id_, title in titles.items())
    collection.add(Document(str(n), f"Survey of herons in {1990 + n}") for n in range(6))
    own = [id_ for id_ in [*titles, "0"] if features_of(collection, id_)[1][Kind.TITLE_WORD]]
    assert own == ["essay", "part", "0"]


def test_a_keyword_is_one_term_however_it_is_written(collection):
    written = ["*Sleep Disorders/drug therapy", "sleep disorders [*therapy]", "SLEEP DISORDER", "Sleep"]
    collection.add(
        Document(str(n), text=f"word{n}", metadata={"keywords": [keyword]})
        for n, keyword in enumerate(written)
    )
    found = [features_of(collection, str(n))[1][Kind.KEYWORD] for n in range(4)]
    assert found == [{keyword_key("sleep disorders")}] * 3 + [{keyword_key("sleep")}]
    assert found[0] != found[3]


def test_a_struck_word_is_struck_in_titles_and_keywords_too(collection):
    collection.add([Document("0", "Owls", "owl", metadata={"keywords": ["Owl"], "authors": ["Owl"]})])
    features = collection._index.snapshot().features
    assert np.isin(features.of_documents([1]).counts.indices, features.columns_of(["owls"])).all()
