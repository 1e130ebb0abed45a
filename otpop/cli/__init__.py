"""The `otpop` command. Each subcommand parses, calls and prints; heavy imports wait until then."""

import atexit
import gc
import io
import signal
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from otpop.cli import (
    convert,
    dashboard,
    fit,
    history,
    inspect,
    predict,
    pro,
    report,
    run,
    sweep,
    typology,
)
from otpop.cli.output import complain
from otpop.cli.scenarios import run_script
from otpop.errors import OtpopError
from otpop.signals import stoppable

app = typer.Typer(
    help="Simulate how constraint grammars are learned and change in a population.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    run.run,
    run.learn,
    sweep.sweep,
    typology.typology,
    report.report,
    dashboard.dashboard,
    inspect.inspect,
    convert.convert,
    predict.predict,
    fit.fit,
    history.trend,
    history.infer,
    history.compare,
    pro.pro,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"otpop {metadata.version('otpop')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    plug_in: Annotated[
        list[Path] | None,
        typer.Option(metavar="SCRIPT", help="Run this first, for its kernels and rules."),
    ] = None,
) -> None:
    if context.invoked_subcommand in ("run", "learn", "sweep", "report", "infer"):
        import_module("mesa")  # first, since its import looks through all modules loaded before
    for script in plug_in or ():
        run_script(script)


def main() -> None:
    """Run the command line, and turn bad input into one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may be unable to show IPA
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports and graphs make millions of lasting objects, which need no search for garbage.
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)
    warnings.showwarning = lambda message, *_, **__: complain(f"Note: {message}")
    atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)  # too late to stop anything
    try:
        with stoppable():
            app()
    except (OtpopError, OSError, MemoryError) as error:
        complain(f"Error: {error or 'out of memory'}")
        sys.exit(1)
