"""`otpop dashboard`."""

from importlib import import_module
from typing import Annotated

import typer

from otpop.cli.options import Frequencies, Rewards
from otpop.cli.scenarios import SCENARIO_HELP, Changes, find_study


def dashboard(
    scenario: Annotated[str, typer.Argument(help=SCENARIO_HELP)] = "genitive",
    changes: Changes = None,
    frequencies: Frequencies = None,
    rewards: Rewards = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Watch a live population in the browser."""
    spec = find_study(scenario, changes, frequencies=frequencies, rewards=rewards).scenario
    import_module("otpop.dashboards.server").serve(spec, port, browser)
