"""Which words of a text are fit to show."""

import pytest

from searchapp.text.analyzer import Analyzer
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import count_texts


def shown(text):
    return set(surface_forms(Analyzer(), [text], count_texts(Analyzer(), [text]).keys.tolist()).values())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("刑法 第一百五十八条", {"刑法"}),
        ("依照第二百五十三条之一第二款处罚", {"依照", "处罚"}),
        ("罚款五十万元，拘留十五日，利率百分之五，期限三年", {"罚款", "拘留", "利率", "期限"}),
        ("三七，一般，人口，年度", {"三七", "一般", "人口", "年度"}),
        ("2019, 10mg, 3rd, 3D, IL-6", {"3D", "IL", "IL-6"}),
        ("angiotensin II", {"angiotensin", "angiotensin II"}),
        ("anxiety-like effect", {"anxiety", "like", "effect", "anxiety-like"}),
    ],
)
def test_numbers_and_fragments_are_not_shown(text, words):
    assert shown(text) == words
