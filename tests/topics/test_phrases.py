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
        (["shot"], "A few-shot model, a zero-shot one and few-shot ones.", ["few-shot"]),
        (["正当", "竞争"], "禁止不正当竞争。" * 3, ["不正当竞争", "不正当竞争"]),
        (["owls"], "Owls of the north. " * 3, ["owls"]),
        (["AI", "CT"], "AI explains the effect of CT.", ["AI", "CT"]),
        (["Event-Based"], "Event-Based Vision. An event-based camera.", ["event-based"]),
        (["遗产", "文化"], "保护文化遗产。" * 3, ["文化遗产", "文化遗产"]),
        (["列入", "委员会"], "列入委员会。委员会开会。" * 3, ["列入", "委员会"]),
    ],
)
def test_a_keyword_is_completed_by_what_usually_stands_beside_it(words, text, expected):
    assert list(completed(dict.fromkeys(words, 1), text)) == expected


@pytest.mark.parametrize(("holders", "expected"), [(9, "机动车"), (4, "机动")])
def test_a_chinese_keyword_gives_way_to_the_word_that_it_is_usually_a_part_of(holders, expected):
    assert next(completed({"机动": 10, "机动车": holders}, "")) == expected
