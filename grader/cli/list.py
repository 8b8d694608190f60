import click


@click.command()
def command() -> None:
    """List the built-in exercises, in the order of the course."""
    import tomllib

    from bayesgrade.exercise import SETTINGS, builtin_folders

    for name, folder in builtin_folders().items():
        click.echo(f"{name:<16}{tomllib.loads((folder / SETTINGS).read_text('utf-8'))['title']}")
