"""A PDF is attached unasked only where it surely belongs."""

import pytest

from searchapp import Document
from searchapp.attachments import Doubt
from searchapp.attachments.matching import Paper
from searchapp.duplicates import Citation
from searchapp.formats import pdf_pages
from tests.formats.samples import scan, typeset

OWLS = "Barn owls hunt voles by ear alone in the darkest nights of the northern winter"
RECORDS = {
    "owls": (OWLS, {"doi": "10.1000/owl.1", "year": 2019, "authors": ["Alba, T."]}),
    "part 1": ("The diet of sparrowhawks in gardens and parks of large towns. Part I", {}),
    "part 2": ("The diet of sparrowhawks in gardens and parks of large towns. Part II", {}),
    "cranes": ("丹顶鹤研究综述", {"authors": ["张三", "李四"]}),
    "namesake": ("丹顶鹤研究综述", {"authors": ["王五"]}),
    "subtitled": ("候鸟迁徙与湿地保护——来自盐城的证据", {}),
    "translated": ("[Winter roosts of herons]", {"doi": "10.1000/heron"}),
    "short": ("Feathers", {}),
    "twin 1": ("Herring gulls learn to open shellfish", {"year": 2020}),
    "twin 2": ("Herring gulls learn to open shellfish", {"year": 2021, "doi": "10.1000/gull"}),
}
WORKS = {id_: [Citation.of(Document(id_, title, metadata=known))] for id_, (title, known) in RECORDS.items()}
BODY = [(10, "The birds were watched from dawn until dusk, and were counted every hour.")] * 4
OWL_TITLE = [(16, OWLS[:33]), (16, OWLS[34:])]
OTHER = (16, "Wrens roost together in winter")


def match(*lines, name="file.pdf"):
    return Paper(pdf_pages.front(typeset(*lines, *BODY)), name).match(WORKS)


@pytest.mark.parametrize(
    ("lines", "work"),
    [
        (OWL_TITLE, "owls"),
        ([(20, "Northern Ornithology Quarterly"), *OWL_TITLE, (10, "T. Alba")], "owls"),
        (
            [(16, OWLS.upper()[:33]), (16, OWLS.upper()[34:] + "*"), (8, "Birds 2020; doi:10.1000/OWL.1.")],
            "owls",
        ),
        ([(10, OWLS)], "owls"),
        ([*OWL_TITLE, (10, "Supplemental feeding was withheld. Appendicitis was rare.")], "owls"),
        ([(16, RECORDS["part 2"][0])], "part 2"),
        ([(18, "丹頂鶴研究綜述"), (10, "张 三 李 四")], "cranes"),
        ([(18, "候鸟迁徙与湿地保护"), (12, "——来自盐城的证据"), (12, "张三")], "subtitled"),
        ([(18, "苍鹭的越冬夜栖地"), (9, "中图分类号 Q95 ＤＯＩ：１０．１０００／ｈｅｒｏｎ")], "translated"),
        ([(16, RECORDS["twin 1"][0]), (9, "https://doi.org/10.1000/gull")], "twin 2"),
    ],
)
def test_its_own_title_or_doi_settles_it(lines, work):
    assert match(*lines).work == work


@pytest.mark.parametrize(
    ("lines", "work", "doubt"),
    [
        ([OTHER, (10, "Alba T (2019)"), (10, OWLS), (10, "doi:10.1000/owl.1")], "owls", Doubt.ONLY_MENTIONED),
        (
            [(10, "References"), (10, "1. Birds 2019"), (10, "doi:10.1000/owl.1")],
            "owls",
            Doubt.ONLY_MENTIONED,
        ),
        ([(18, "苍鹭的食性"), (9, "另见 10.1000/heron 的结果")], "translated", Doubt.ONLY_MENTIONED),
        ([(16, "Correction to:"), *OWL_TITLE], "owls", Doubt.SIMILAR_TITLE),
        ([(9, "ERRATUM"), *OWL_TITLE], "owls", Doubt.SUPPLEMENT),
        ([(12, "Supplementary Information"), *OWL_TITLE], "owls", Doubt.SUPPLEMENT),
        ([*OWL_TITLE, (16, "a study protocol")], "owls", Doubt.SIMILAR_TITLE),
        ([*OWL_TITLE, (9, "doi:10.1000/owl.12")], "owls", Doubt.DETAILS_DIFFER),
        ([*OWL_TITLE, (9, "Proceedings of a meeting in 2011")], "owls", Doubt.DETAILS_DIFFER),
        ([(16, RECORDS["part 2"][0] + "I")], "part 1", Doubt.SIMILAR_TITLE),
        ([(18, "丹顶鹤研究综述"), (10, "赵六")], "cranes", Doubt.DETAILS_DIFFER),
        ([(16, "Feathers")], "short", Doubt.DETAILS_DIFFER),
        ([(16, RECORDS["twin 1"][0])], "twin 1", Doubt.SEVERAL_FIT),
    ],
)
def test_anything_less_is_asked_about(lines, work, doubt):
    found = match(*lines)
    assert (found.work, found.suggestions[work]) == (None, doubt)


@pytest.mark.parametrize("name", ["pdfs/10.1000_owl.1.pdf", f"Alba - 2019 - {OWLS[:50]}.pdf"])
def test_a_scan_is_suggested_by_its_name(name):
    front = pdf_pages.front(scan((20, "Owls"), kind="PDF"))
    assert Paper(front, name).match(WORKS) == (None, {"owls": Doubt.FILE_NAME})


def test_a_cover_that_is_mostly_its_title():
    front = pdf_pages.front(typeset(*OWL_TITLE, (10, "T. Alba"), (10, "2019"), (10, "Leeds")))
    assert Paper(front, "file.pdf").match(WORKS).work == "owls"


def test_an_unrelated_paper_suggests_nothing():
    assert match(OTHER) == (None, {})
