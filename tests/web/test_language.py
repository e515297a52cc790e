"""Every sentence that a page can show has its Chinese in searchapp/web/translations/zh.po."""

import ast
import builtins
import re
from importlib.resources import files
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

from searchapp.web.i18n import CATALOGUE

TERMINAL_ONLY = ("cli", "evaluation")
SPEAKERS = re.compile(r"Message|gettext|_?progress|\w+Error|__init__")
PLACEHOLDER = re.compile(r"%\(\w+\)[\d.]*[a-z]")


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def speaks_to_users(name):
    return SPEAKERS.fullmatch(name) and name not in vars(builtins)


def sentences():
    package = Path(files("searchapp"))
    for path in sorted(package.rglob("*.py")):
        if path.relative_to(package).parts[0] in TERMINAL_ONLY:
            continue
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and speaks_to_users(ast.unparse(node.func).rpartition(".")[2]):
                yield from (text for first in node.args[:1] for text in literals(first))
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith("STAGE"):
                yield from literals(node.value)
    for path in sorted(Path(files("searchapp.templates")).rglob("*.html")):
        for _, message, *_ in extract_from_file("jinja2", path, options={"silent": "false"}):
            yield message if isinstance(message, str) else message[0]


@pytest.fixture(scope="module")
def chinese():
    with CATALOGUE.open("rb") as source:
        messages = [message for message in read_po(source, abort_invalid=True) if message.id]
    return dict((m.id[0], m.string[0]) if m.pluralizable else (m.id, m.string) for m in messages)


def test_every_sentence_has_its_chinese_and_no_other_does(chinese):
    needed = set(sentences())
    assert sorted(text for text in needed if not chinese.get(text)) == [], "add these to zh.po"
    assert sorted(chinese.keys() - needed) == [], "remove these from zh.po"


def test_translations_keep_their_placeholders(chinese):
    for english, translated in chinese.items():
        assert set(PLACEHOLDER.findall(translated)) == set(PLACEHOLDER.findall(english)), english


@pytest.mark.parametrize(
    ("accepted", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh-Hans"),
        ("zh-TW", "zh-Hans"),
        ("fr,en;q=0.5,zh;q=0.2", "en"),
        ("", "en"),
    ],
)
def test_the_language_follows_the_browser(client, accepted, language):
    assert f'<html lang="{language}"' in client.get("/", headers={"Accept-Language": accepted}).text


def test_the_cores_messages_are_translated_with_their_values(client):
    client.post("/preferences", data={"language": "zh"})
    assert client.get("/api/documents/x1").json == {"error": "没有 ID 为 'x1' 的文档。"}
    assert "没有匹配的文档" in client.get("/?q=zzzzqqq").text


def test_the_upload_form_names_the_formats_in_either_language(client):
    assert "Wanfang (NoteExpress), CNKI, CSSCI" in client.get("/collection").text
    assert "知网、CSSCI" in client.get("/collection", headers={"Accept-Language": "zh"}).text
