import click


@click.command()
def command() -> None:
    """List the built-in exercises, in the order of the course."""
    import tomllib

    from ..exercise import SETTINGS
    from ..package import course

    for name, folder in course().items():  # loading the exercises would take three times as long
        click.echo(f"{name:<16}{tomllib.loads((folder / SETTINGS).read_text('utf-8'))['title']}")
