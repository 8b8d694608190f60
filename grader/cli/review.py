from pathlib import Path

import click


@click.command()
@click.argument("folder", type=Path)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: the same one at each start]")
def command(folder: Path, port: int | None) -> None:
    """Mark written answers and review the class in a browser.

    FOLDER is the one that `grade --out` wrote. The app listens on this machine only, at a secret address.
    """
    from ..review.server import serve

    serve(folder, port, lambda url: click.echo(f"Open {url}\nAnyone who has this address can mark. Ctrl+C stops."))
