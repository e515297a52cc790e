import os
import shutil
from contextlib import ExitStack, closing

import pytest

from searchapp import Collection, consent
from searchapp.opensearch.client import CERTIFICATES, PASSWORD, USER, Address, Client
from searchapp.sample import sample_documents

LABELLED_TEXTS = {
    "体育": [
        "足球比赛中前锋射门得分，球队获得冠军",
        "篮球比赛进入加时，球员投篮命中，球队获胜",
        "教练表示球队将全力备战联赛的下一场比赛",
        "网球选手在决赛中获得冠军，这场比赛十分精彩",
        "球员受伤缺席联赛，教练调整了足球队的阵容",
    ],
    "财经": [
        "股票市场今日上涨，投资者看好银行板块",
        "央行下调利率，银行贷款增加，市场反应积极",
        "基金公司发布季度报告，投资收益高于市场预期",
        "上市公司利润增长，股票价格创下新高",
        "分析师认为降息会让投资者承担利率风险",
    ],
}


@pytest.fixture(scope="session", autouse=True)
def _own_configuration(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(consent.CONFIG, str(tmp_path_factory.mktemp("configuration")))
        for name in (USER, PASSWORD, CERTIFICATES):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes under a relative name, and returns the path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def collection(tmp_path):
    """An empty collection."""
    with Collection.open(tmp_path / "index", create=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """The bundled sample, indexed once. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("sample")
    with Collection.open(folder, create=True) as opened:
        opened.add(sample_documents())
    return folder


@pytest.fixture
def sample(sample_folder, tmp_path):
    """A collection of the bundled sample that a test may change."""
    with Collection.open(shutil.copytree(sample_folder, tmp_path / "sample")) as opened:
        yield opened


@pytest.fixture
def session(sample):
    """Two rounds on both senses of 苹果, and a third waiting."""
    session = sample.start_session("苹果")
    for _ in range(2):
        for hit in session.next_round().hits:
            session.mark(hit.id, "relevant" if "苹果" in hit.snippet + hit.title else "irrelevant")
    session.next_round()
    return session


@pytest.fixture(scope="module")
def node():
    """The URL of an OpenSearch node, such as `.ci/opensearch` starts.

    What a module's tests make there is removed after them, since a node holds 1,000 shards at most.
    """
    if not (url := os.environ.get("SEARCHAPP_TEST_OPENSEARCH")):
        reason = "These tests need an OpenSearch node in $SEARCHAPP_TEST_OPENSEARCH."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    made, new = [], Address.new
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Address, "new", lambda *args: made.append(new(*args)) or made[-1])
        yield url
    with closing(Client(new(url, 1))) as client:
        for place in made:
            client.request("DELETE", f"{place.name}-*")


@pytest.fixture(scope="module")
def opener(request, tmp_path_factory):
    """Opens a new collection on a back end. One on OpenSearch has two shards."""
    with ExitStack() as stack:

        def open_new(back_end, url=None):
            options = {}
            if back_end == "opensearch":
                options = {"opensearch": url or request.getfixturevalue("node"), "shards": 2}
            return stack.enter_context(Collection.open(tmp_path_factory.mktemp("c"), create=True, **options))

        yield open_new


@pytest.fixture
def labelled(collection):
    """Five short documents on sport and five on finance."""
    collection.add(
        {"id": f"{label}{n}", "text": text, "label": label}
        for label, texts in LABELLED_TEXTS.items()
        for n, text in enumerate(texts)
    )
    return collection
