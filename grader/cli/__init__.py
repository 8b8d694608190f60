"""The command line: one module per command, each a thin layer that imports its work only when it runs."""

import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from ..errors import GraderError, UserError
from ..limits import ONE_THREAD
from ..text import printable


class Commands(click.Group):
    """Every public module of this package defines `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        # Nearly all that a command allocates is modules, which are not worth searching for cycles.
        gc.set_threshold(20_000)
        ctx.call_on_close(gc.freeze)
        os.environ.update(ONE_THREAD)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, GraderError, OSError) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bayesgrade")
def main() -> None:
    """Grade Jupyter notebooks against a reference solution."""
