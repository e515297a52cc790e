import pytest

from tests.cli.test_train import run
from tests.contract.test_topics import about


def test_a_category_is_made_of_a_topic_a_search_and_a_session_and_undone(collection):
    collection.add([*about("owl", 12), *about("dough", 12), *about("orbit", 12)])
    topic = next(topic for topic in collection.topics() if topic.typical.startswith("owl"))
    session = collection.start_session("comet", ["orbit-0", "orbit-1"])

    def label(*arguments):
        return run("label", *arguments, "--index", collection.folder).output

    assert f"Labelled “Birds”: {topic.size}." in label("Birds", "--topic", topic.id)
    assert "Labelled “Bread”: 3." in label("Bread", "--query", "dough", "--limit", 3)
    assert "searchapp label --undo 3" in label("Sky", "--session", session.id)
    assert "“Bread” is undone" in label("--undo", 2)
    assert [line.split()[0] for line in label().splitlines()] == ["3", "1"]
    assert sorted(collection.categories.names()) == ["Birds", "Sky"]


@pytest.mark.parametrize(
    "arguments",
    [
        "Birds",
        "--query owl",
        "Birds --query owl --session 1",
        "Birds --query owl --undo 1",
        "Birds --topic none",
    ],
)
def test_a_mistake_labels_nothing(collection, arguments):
    result = run("label", *arguments.split(), "--index", collection.folder)
    assert result.exit_code
    assert result.stderr.count("Error: ") == 1
    assert collection.labellings.list() == []
