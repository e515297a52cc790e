"""`searchapp embed`."""

from pathlib import Path

import click

from searchapp import Collection
from searchapp.cli.options import index_option, progress_bar, warn_of_embeddings


@click.command()
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="A sentence-transformers model.  [default: the one last named, else by the collection's languages]",
)
@click.option("--off", is_flag=True, help="Go back to words alone. The vectors are kept for next time.")
@index_option
def embed(model: str | None, off: bool, folder: Path) -> None:
    """Search by meaning as well as words, and across languages. Ctrl-C stops it, and it resumes."""
    if off and model is not None:
        raise click.UsageError("Give --model or --off, not both.")
    with Collection.open(folder) as collection:
        if off:
            collection.semantic.stop_using()
            collection.categories.catch_up()
            click.echo("The collection is searched by words alone.")
            return
        try:
            with progress_bar() as progress:
                report = collection.embed(model, progress=progress)
        except KeyboardInterrupt:
            click.echo("Stopped. `searchapp embed` resumes from here.", err=True)
            raise SystemExit(130) from None
        if report.embedded:
            rate = report.embedded / report.seconds
            click.echo(f"Embedded {report.embedded:,} new passages, at {rate:,.0f} a second.")
        click.echo(f"All {report.passages:,} passages are embedded with {report.model}.")
        warn_of_embeddings(collection)
