"""The `algstat` command. A subcommand's module is imported only when it is used."""

import atexit
import gc
import io
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from algstat.errors import AlgstatError

COMMANDS = (
    "ideal",
    "constraints",
    "dimension",
    "toric",
    "project",
    "draw",
    "fit",
    "check",
    "census",
)
INTERRUPTED = 130  # the status that shells give a program ended by Ctrl-C


def _show_warning(message: Warning | str, *origin: Any, **more: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"algstat.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a program of its own."""
        # Collecting garbage among the objects that numba imports takes a fifth of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # names that the terminal lacks
        return self.main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise  # click reports these itself
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except (AlgstatError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("out of memory") from error
        except Exception as error:
            raise click.ClickException(f"this is a fault in algstat: {error!r}") from error


@click.group(
    "algstat",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="algstat", message="algstat %(version)s")
def main() -> None:
    """Exact ideals and constraints of graphical models.

    \b
    A graph is text or a file:
      algstat ideal "1 -> 4, 2 -> 4, 3 -> 4, 3 -> 5, 4 -> 5" --gaussian
      algstat constraints "1 -> 2 -> 3 -> 4, 2 <-> 4" --states 2
    """
