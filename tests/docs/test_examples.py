"""Each page's examples are run in order, as a reader would type them."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property

import pytest
from click.testing import CliRunner

from searchapp import Collection
from searchapp.cli import main

from .manual import MANUAL, commands, page, spans, text

SERVER = "localhost:8000"
# These install, run until they are stopped, or need a model or OpenSearch. test_reference.py checks them.
NOT_RUN = re.compile(
    r"^(\w+=\S+ )*(python -m pip|pip|make|\.ci/\w+|(python -m )?searchapp (serve|demo|embed))\b|--opensearch"
)


class Reader:
    """Runs examples in the current folder, with real values for SESSION, DOC and TOKEN."""

    def __init__(self, stack):
        self._stack = stack
        collection = stack.enter_context(Collection.open("index"))
        session = collection.session(collection.sessions()[0].id)
        self._names = {"collection": collection, "session": session}
        self._values = {"SESSION": session.id, "DOC": next(collection.documents()).id}

    def follow(self, block):
        if block.info == "python":
            exec(block.content, self._names)
            return
        assert block.info == "sh"
        for words in commands(block):
            if not NOT_RUN.search(" ".join(words)):
                program, *arguments = map(self._filled_in, words)
                getattr(self, program)(arguments)

    def _filled_in(self, word):
        return re.sub("|".join(self._values), lambda found: self._values[found[0]], word)

    def searchapp(self, arguments):
        sets_password = arguments[0] == "password"
        typed = "a long password\n" * 2 if sets_password else "yes\n"
        result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.output)
        assert result.output, arguments
        if sets_password:
            self._values["TOKEN"] = result.stdout.split()[-1]

    def curl(self, arguments):
        if not shutil.which("curl"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "The HTTP examples need `curl` on the PATH."
            )
        assert any(word.startswith(SERVER) for word in arguments), f"Examples must ask {SERVER}."
        arguments = [word.replace(SERVER, self._address) for word in arguments]
        assert json.loads(output_of("curl", "--fail", "--noproxy", "*", *arguments))

    def ir_measures(self, arguments):
        assert output_of(sys.executable, "-m", "ir_measures", *arguments)

    @cached_property
    def _address(self):
        command = [sys.executable, "-m", "searchapp", "serve", "--port", "0"]
        server = self._stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self._stack.callback(server.terminate)
        return re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, (command, result.stderr)
    return result.stdout


@pytest.mark.parametrize("shown", [page for page in MANUAL if page.blocks], ids=str)
@pytest.mark.usefixtures("folder")
def test_the_examples_run(shown):
    with ExitStack() as stack:
        reader = Reader(stack)
        for block in shown.blocks:
            if block.info not in ("", "text"):  # those are diagrams and listings
                reader.follow(block)


def test_each_kind_of_query_finds_its_document(collection):
    wanted = "Sleep, memory and quality of life in depressed women. 针灸治疗失眠，数据安全。"
    collection.add(
        [
            {
                "id": "wanted",
                "title": wanted,
                "text": wanted,
                "year": 2020,
                "label": "law",
                "source": "scopus.csv",
                "law": "民法典",
                "法院": "北京",
                "Document Type": "Review",
            },
            {"id": "other", "title": "Mice", "text": "Mice eat seeds.", "year": 1990, "source": "wos.txt"},
        ]
    )
    queries = [query for cell, _ in page("searching.md").rows("The query language") for query in spans(cell)]
    assert queries
    for query in queries:
        found = collection.search(query)
        assert ([hit.id for hit in found.hits], found.hints) == (["wanted"], []), query


@pytest.mark.parametrize(
    ("query", "match", "other"),
    [[text(cell) for cell in row[:3]] for row in page("searching.md").rows("What matches what")],
)
def test_what_matches_what(collection, query, match, other):
    collection.add([{"id": "match", "text": match}, {"id": "other", "text": other}])
    assert collection.matching_ids(query) == ["match"]
