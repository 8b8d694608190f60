import click


@click.command()
def command() -> None:
    """List the built-in exercises, in the order of the course."""
    from ..grading.load import builtins

    for exercise in builtins():
        click.echo(f"{exercise.name:<16}{exercise.title}")
