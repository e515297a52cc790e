"""Everything that the pages name exists, and everything public is in the pages."""

import inspect
import re
from itertools import takewhile
from operator import attrgetter
from urllib.parse import unquote, urlsplit

import click
import pytest

from searchapp import Collection, Session
from searchapp.cli import main
from searchapp.feedback.signals import SIGNALS
from searchapp.web import create_app

from .manual import MANUAL, PAGES, ROOT, Page, page, spans, text


def leaf_commands(group, *path):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from leaf_commands(command, *path, name)
        else:
            yield (*path, name), command


@pytest.fixture(scope="module")
def options():
    """Those of each command, which is named by its words, such as ("evaluate", "feedback")."""
    return {
        name: {
            spelling
            for parameter in command.params
            if isinstance(parameter, click.Option)
            for spelling in parameter.opts + parameter.secondary_opts
        }
        for name, command in leaf_commands(main)
    }


def options_in(words):
    return {word.partition("=")[0] for word in words if re.match("--[a-z]", word)} - {"--help", "--version"}


@pytest.mark.parametrize("shown", PAGES, ids=str)
def test_links_resolve(shown):
    for link in map(urlsplit, shown.links):
        if not link.scheme:
            target = (shown.path.parent / unquote(link.path)).resolve() if link.path else shown.path
            assert target.exists(), link.geturl()
            assert not link.fragment or unquote(link.fragment) in Page(target).anchors, link.geturl()


def test_the_readme_links_to_every_page():
    linked = {urlsplit(link).path for link in Page(ROOT / "README.md").links}
    assert {shown.name for shown in PAGES if shown.name.startswith("docs/")} <= linked


@pytest.mark.parametrize("shown", PAGES, ids=str)
def test_named_commands_and_their_options_exist(shown, options):
    for words in [*shown.commands, *map(str.split, shown.spans)]:
        if words[:1] == ["searchapp"]:
            named = tuple(takewhile(lambda word: not word.startswith("-"), words[1:]))
            # Running text may name just a group, as in `searchapp evaluate`.
            fitting = [own for name, own in options.items() if name[: len(named)] == named[: len(name)]]
            assert any(options_in(words) <= own for own in fitting), words


@pytest.mark.parametrize("shown", MANUAL, ids=str)
def test_options_named_alone_exist(shown, options):
    named = options_in(word for span in shown.spans if span.startswith("--") for word in span.split())
    assert named <= set().union(*options.values())


@pytest.mark.parametrize("shown", PAGES, ids=str)
def test_named_scripts_exist(shown):
    scripts = [
        word for words in shown.commands for word in words if re.match(r"\.ci/|benchmarks/.*\.py$", word)
    ]
    assert [script for script in scripts if not (ROOT / script).exists()] == []


def test_every_command_is_listed_with_its_options(options):
    listed = {
        tuple(filter(str.islower, text(usage).split())): {"--index", *spans(own)}
        for usage, _, own in page("commands.md").rows("Commands")
    }
    assert listed == options


def test_every_route_is_listed(collection):
    routes = {
        f"{method} {re.sub('<.*?>', '*', rule.rule)}"
        for rule in create_app(collection).url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/")
    }
    requests = (re.match(r"[A-Z]+ /api/[^?]+", span) for span in page("api.md").spans)
    assert {re.sub("/[A-Z]+", "/*", request[0]) for request in requests if request} == routes


def calls(heading):
    """The name and the keywords of each call that a section of the Python reference lists."""
    for cell, _ in page("python.md").rows(heading):
        for call in spans(cell):
            name = call.partition("(")[0].removeprefix("Collection.")
            yield "__len__" if name == "len" else name, re.findall(r"(\w+)=", call)


@pytest.mark.parametrize("public", [Collection, Session])
def test_every_public_method_is_listed(public):
    listed = {name.partition(".")[0] for name, _ in calls(public.__name__)}
    listed |= {
        anchor.replace("-", "_") for anchor in page("python.md").anchors
    }  # as `imports`, by its section
    assert {name for name in dir(public) if not name.startswith("_")} - listed == set()


def test_every_listed_call_exists_with_its_keywords(sample):
    session = sample.start_session("sleep")
    sections = {
        "Collection": sample,
        "Imports": sample.imports,
        "Duplicates": sample.duplicates,
        "Splits": sample.splits,
        "Stage": sample.stage(sample.next_stage(session.id)),
        "Attachments": sample.attachments,
        "Session": session,
        "Comparison": sample.compare(session.id, sample.second_reading(session.id).id),
        "Review": sample.review(session.id),
    }
    for heading, owner in sections.items():
        for name, keywords in calls(heading):
            found = attrgetter(name)(owner)
            assert not keywords or set(keywords) <= inspect.signature(found).parameters.keys(), name


def test_every_signal_is_listed_with_its_weight():
    rows = page("ranking.md").rows("Signals")
    listed = {text(name): float(re.match(r"\d\.\d+", text(weight))[0]) for name, _, weight in rows}
    assert listed == {name: signal.weight for name, signal in SIGNALS.items()}
