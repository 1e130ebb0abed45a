"""Turn the SCENARIO argument and `--set` options into a scenario."""

import pkgutil
import re
import runpy
import sys
import tomllib
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

import otpop
from otpop.errors import OtpopError, unknown

if TYPE_CHECKING:
    from otpop import Scenario

SCENARIO_HELP = "A bundled scenario's name, a script, a TOML file, a result, or a tableau file."
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a setting, as in network.n=500. KEY= unsets it."
    ),
]


class Study(NamedTuple):
    """A scenario, and its script's function from a result to a figure and a finding, if any."""

    scenario: "Scenario"
    conclude: Callable[[Any], tuple[Any, str]] | None = None


def bundled() -> dict[str, str]:
    """The module of each bundled scenario, by name."""
    modules = pkgutil.iter_modules(import_module("otpop.scenarios").__path__)
    return {each.name.replace("_", "-"): f"otpop.scenarios.{each.name}" for each in modules}


def find_study(name: str, changes: list[str] | None, **reading_options: Any) -> Study:
    """The study that a command-line argument names, with any changes made."""
    path = Path(name)
    if not path.is_file() and not path.suffix and len(path.parts) == 1:
        if (module := bundled().get(name.casefold().replace("_", "-"))) is None:
            what = f"{name} is a folder" if path.is_dir() else "no such file"
            raise OtpopError(f"{what}, and {unknown('bundled scenario', name, bundled())}")
        script = vars(import_module(module))
    elif path.suffix.casefold() == ".py" and path.is_file():
        if not isinstance((script := run_script(path)).get("scenario"), otpop.Scenario):
            raise OtpopError(f"{path}: a script must set `scenario = otpop.Scenario(...)`")
    else:
        return Study(changed(otpop.read_scenario(path, **reading_options), changes))
    for option in reading_options:
        raise OtpopError(f"--{option} applies only to a tableau file")
    return Study(changed(script["scenario"], changes), script.get("conclude"))


def changed(scenario: "Scenario", changes: list[str] | None) -> "Scenario":
    """The scenario after some `--set` options."""
    return scenario.replace(dict(map(change, changes))) if changes else scenario


def run_script(path: Path) -> dict[str, Any]:
    """What a user's script defines."""
    sys.path.insert(0, str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            script = runpy.run_path(str(path))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if isinstance(error, OtpopError) else f"{type(error).__name__}: "
        raise OtpopError(f"{path}{''.join(lines[-1:])}: {kind}{error}") from None
    return script


def change(text: str) -> tuple[str, Any]:
    """A key and its value. With none, the key takes its default."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise OtpopError(f"a change is written KEY=VALUE, but this is '{text}'")
    return key, value_of(value) if value else None


def value_of(text: str) -> Any:
    """A value read as TOML, or else as plain text."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return text


def listed(text: str) -> list[str]:
    """The items between commas, except those in brackets or quotes.

    >>> listed('1, [2, 3], {a = "x,y"}')
    ['1', '[2, 3]', '{a = "x,y"}']
    """
    items, depth = [""], 0
    for token in re.findall("\"[^\"]*\"|'[^']*'|.", text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items if item.strip()]
