"""The `schema` command."""

import click

from timely_tips.streams.messages.schemas import MESSAGES, schema_text


@click.command()
@click.argument("name", type=click.Choice(list(MESSAGES)))
def schema(name: str) -> None:
    """Print the JSON Schema of a message."""
    click.echo(schema_text(name), nl=False)
