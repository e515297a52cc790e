"""Statutes that are split into articles, and references to those, on either back end."""

import io

import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from searchapp import SearchAppError
from searchapp.text.numerals import write_chinese

ARTICLES = [
    "为了保护湿地及其生物多样性，制定本条例。",
    "任何单位和个人不得开垦、填埋或者排干自然湿地。",
    "禁止在候鸟栖息地捕鱼、挖捕底栖生物、捡拾鸟蛋。",
    "发现受伤的野生动物，应当及时送交救护站。",
    "违反第二条规定的，责令限期修复，并处罚款。",
    "本条例自公布之日起施行，原有办法同时废止。",
]


def statute(articles):
    return "湿地条例\n第一章 总则\n" + "".join(
        f"第{write_chinese(n)}条 {a}\n" for n, a in enumerate(articles, 1)
    )


def titles(collection, query):
    return [hit.title for hit in collection.search(query).hits]


def test_nothing_is_lost_by_splitting_importing_again_or_undoing(collection, write):
    report = collection.add_files(write("wetlands.txt", statute(ARTICLES)))
    [offer], session = collection.splits.offers_after(report.id), collection.start_session("湿地")
    session.mark(offer.id, "highly_relevant")
    collection.set_label(offer.id, "环境")

    assert collection.splits.split(offer.id) == 6
    [birds] = collection.search("鸟蛋").hits
    assert (birds.title, birds.category, birds.metadata["chapter"]) == (
        "湿地条例 第三条",
        "环境",
        "第一章 总则",
    )
    contents = collection.splits.contents(birds.id)
    assert (contents.whole, contents.previous.heading, contents.next.heading) == (
        offer.id,
        "第二条",
        "第四条",
    )
    assert not list(collection.splits.offers())
    rescue = contents.next.id
    session.mark(birds.id, "relevant")
    session.note(rescue, "Which station?")

    amended = [
        ARTICLES[0],
        "省人民政府负责划定名录。",
        ARTICLES[1],
        ARTICLES[2].replace("捕鱼", "垂钓"),
        *ARTICLES[4:],
    ]
    again = collection.add_files(write("wetlands.txt", statute(amended)))
    assert (again.updated, collection.get(birds.id).title) == (1, "湿地条例 第四条")
    assert rescue not in [part.id for part in collection.splits.contents(offer.id).parts]
    assert collection.get(rescue).text == ARTICLES[3]
    collection.imports.undo(again.id)
    assert collection.splits.contents(birds.id) == contents
    assert (len(collection), collection.get(birds.id).text) == (7, ARTICLES[2])

    undone = collection.splits.undo(birds.id)
    assert (undone.deleted, undone.kept, titles(collection, "废止")) == (4, 2, ["湿地条例"])
    assert session.marks == {offer.id: "highly_relevant", birds.id: "relevant"}
    assert (session.notes, collection.get(offer.id).label) == ({rescue: "Which station?"}, "环境")
    collection.splits.split([offer.id])
    assert collection.splits.contents(birds.id) == contents

    collection.delete_source("wetlands.txt")
    assert (len(collection), titles(collection, "废止")) == (3, ["湿地条例"])


def test_parts_go_and_come_with_their_whole(opener, write):
    collection = opener("local")
    collection.add_files([path := write("a.txt", statute(ARTICLES)), write("b.txt", statute(ARTICLES))])
    [[shown, copy]] = collection.duplicates.groups()
    collection.splits.split(copy)
    [part] = collection.search("鸟蛋").hits
    collection.delete([shown])
    assert (collection.matching_ids("鸟蛋"), collection.splits.contents(part.id).whole) == ([part.id], copy)
    collection.delete([copy])
    assert len(collection) == 0
    collection.add_files(path)
    assert collection.matching_ids("鸟蛋") == [part.id]
    with pytest.raises(SearchAppError, match="no articles or headings"):
        collection.splits.split(part.id)


@pytest.fixture(scope="module")
def code(opener, back_end):
    whole = "".join(f"第{write_chinese(n)}条 占位的条文写在这里，以便凑足篇幅。\n" for n in range(1100, 1260))
    (collection := opener(back_end)).add(
        [
            {"id": "article", "title": "民法典 第一千二百五十四条", "text": "禁止从建筑物中抛掷物品。"},
            {"id": "near", "title": "民法典 第一千二百五十三条", "text": "搁置物脱落造成损害。"},
            {"id": "ruling", "title": "判决", "text": "依照民法典第 1254 条，即第1254条，被告应当赔偿。"},
            {"id": "whole", "title": "全文", "text": whole},
        ]
    )
    return collection


@pytest.mark.parametrize(
    "query", ["第1254条", "第一千二百五十四条", '"第1254条"', "第 1254 条", "第１２５４條"]
)
def test_an_article_is_found_and_highlighted_in_either_numerals(code, query):
    first, *others = code.search(query).hits
    assert [first.title[slice(*span)] for span in first.title_highlights] == ["第一千二百五十四条"]
    marked = {hit.id: [hit.snippet[slice(*span)] for span in hit.highlights] for hit in others}
    assert marked == {"ruling": ["第 1254 条", "第1254条"], "whole": ["第一千二百五十四条"]}


def test_a_reference_works_among_other_words(code):
    assert code.search("民法典1254条").hits[0].id == "article"
    assert code.matching_ids("民法典 NOT 第1254条") == ["near"]


def test_a_hit_in_a_pdf_gives_its_page(opener, write):
    pages = [
        ["Ponds Act", "Article 1", "Ponds are kept."],
        [],
        ["Article 2", "Newts stay."],
        ["Toads leave."],
    ]
    with PdfPages(printed := io.BytesIO()) as pdf:
        for lines in pages:
            figure = Figure(frameon=False)
            for place, line in enumerate(lines):
                figure.text(0.1, 0.9 - place / 10, line)
            pdf.savefig(figure)
    (collection := opener("local")).add_files(write("ponds.pdf", printed.getvalue()))
    assert [collection.search(word).hits[0].page for word in ("kept", "newts", "toads")] == [1, 3, 4]
    collection.splits.split(collection.matching_ids())
    assert [collection.search(word).hits[0].page for word in ("kept", "newts", "toads")] == [1, 3, 4]
    for extension in (".xlsx", ".ris", ".csv"):
        assert collection.export_search("toads", None, io.BytesIO(), extension) == 1
