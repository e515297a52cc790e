import pytest

from searchapp.topics.phrases import completed


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        (
            ["large language"],
            "Large Language Models. " + "Large language models err. " * 2,
            ["Large language models"],
        ),
        (["thought"], "We use chain-of-thought. " * 3, ["chain-of-thought"]),
        (["owls"], "Owls of the north. " * 3, ["owls"]),
        (["AI", "CT"], "AI explains the effect of CT.", ["AI", "CT"]),
        (["Event-Based"], "Event-Based Vision. An event-based camera.", ["event-based"]),
        (["遗产", "文化"], "保护文化遗产。" * 3, ["文化遗产", "文化遗产"]),
        (["列入", "委员会"], "列入委员会。委员会开会。" * 3, ["列入", "委员会"]),
    ],
)
def test_a_keyword_is_completed_by_what_usually_stands_beside_it(words, text, expected):
    assert list(completed(words, text)) == expected
