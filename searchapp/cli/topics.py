"""`searchapp topics`."""

from pathlib import Path

import click

from searchapp import Collection
from searchapp.cli.options import CollectionCommand, harmless, say_json


@click.command(cls=CollectionCommand)
@click.option("--rename", nargs=2, metavar="ID NAME", help="Give a topic a name, or with '' take that back.")
@click.option("--json", "as_json", is_flag=True, help="Print the topics as JSON.")
def topics(rename: tuple[str, str] | None, as_json: bool, folder: Path) -> None:
    """List the topics and their subtopics, each with its id and size."""
    with Collection.open(folder) as collection:
        if rename:
            collection.rename_topic(*rename)
        found = collection.topics()
    if as_json:
        say_json({"topics": found})
        return
    for topic in found:
        for part in (topic, *topic.subtopics):
            click.echo(f"{part.id:13} {part.size:>9,}  {'' if part is topic else '  '}{harmless(part.label)}")
    if not found:
        click.echo("There are no topics yet. They need twenty documents that have words in common.")
