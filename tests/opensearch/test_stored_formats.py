"""Collections that earlier releases put on OpenSearch open whole. Each test loads one into the node."""

import json
from contextlib import closing

import pytest

from searchapp import Collection
from searchapp.errors import StorageError
from searchapp.opensearch import schema
from searchapp.opensearch.client import Address, Client

from ..reliability.stored.make import NODE, PLACE, replace_in
from ..reliability.test_migrating import backups, open_and_die, open_at_once, open_whole
from ..reliability.test_stored_formats import TestOnEitherBackEnd, copy_of, fixtures, owls  # noqa: F401

FORMAT_1 = pytest.mark.parametrize("stored", ["format-1-0.2.0-opensearch"], indirect=True)


@pytest.fixture(params=fixtures(on_opensearch=True))
def stored(request, node, tmp_path):
    folder, address = copy_of(request.param, tmp_path), Address.new(node, 1)
    dump = json.loads((folder / "opensearch.json").read_text("utf-8").replace(str(PLACE), str(folder)))
    replace_in(folder, "settings", "value", dump["name"], address.name)
    replace_in(folder, "settings", "value", NODE, node)
    with closing(Client(address)) as client:
        for kind, index in dump["indexes"].items():
            schema.create(client, name := f"{address.name}-{kind}", index["mappings"], 1)
            client.write(name, ({"_id": id_, "_source": row} for id_, row in index["rows"].items()))
        yield folder
        client.request("DELETE", f"{address.name}-*")


@FORMAT_1
def test_a_migration_that_is_killed_is_finished_once_by_two_that_open_it(stored):
    open_and_die(stored / "collection", "works.Links.decide")
    open_at_once(stored / "collection")
    assert len(backups(stored)) == 1
    open_whole(stored)


@FORMAT_1
def test_a_migration_waits_for_a_server_that_is_down(stored, node, relay):
    replace_in(stored, "settings", "value", node, relay.url)
    relay.answer = lambda request: (500, {})
    with Collection.open(stored / "collection") as collection:
        with pytest.raises(StorageError):
            collection.set_label("birds-0", "baking")
        assert owls(collection).marks["birds-0"] == "relevant"
        relay.answer = lambda request: None
        assert collection.add_files(stored / "files").unchanged == 12
        assert [each.paths for each in collection.imports.list()].count(["results.csv"]) == 2
