"""The ``erlangen`` command. Nothing heavy is imported until a command runs."""

import io
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from .._errors import InputError
from . import apply, compare, detect, embed, symmetries
from .options import Command
from .terminal import checked_output, warn

_BAD_INPUT = 2  # The status that Typer gives to bad usage, too.

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (detect.detect, apply.apply, symmetries.symmetries, embed.embed, compare.compare):
    app.command(cls=Command)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"erlangen {version('erlangen')}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the geometry hidden in data: group orbits in point clouds, hyperbolic shape in networks.

    \b
    Examples:
      erlangen detect points.csv --report points.html
      erlangen symmetries energies.csv --target energy
      erlangen compare before.gml after.gml --report change.html

    Run "erlangen COMMAND --help" for more. The exit status is 0 for any answer and 2 for bad input.
    """


def run(arguments: Sequence[str] | None = None) -> None:
    """Run one command line and raise `SystemExit` with its status."""
    try:
        with checked_output():
            app(arguments, prog_name="erlangen")
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(_BAD_INPUT)
    except MemoryError:
        warn("Error: The input needs more memory than is free. Use a part of it.")
        sys.exit(_BAD_INPUT)


def main() -> None:
    """Set up the process, and run its command line."""
    # A request to terminate unwinds as Ctrl-C does, which removes unfinished files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Labels may exceed the code page.
    run()
