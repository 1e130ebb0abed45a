"""Scenarios in files: TOML, or just tableaux."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from otpop.errors import LineError, OtpopError, SettingError
from otpop.formats.reader import read_tableaux
from otpop.formats.saving import save
from otpop.formats.text import FileName, naming, reading
from otpop.scenario.migration import migrated
from otpop.scenario.network import names_a_file
from otpop.scenario.scenario import FORMAT_VERSION, Scenario


def scenario_in(path: FileName, **reading_options: Any) -> Scenario:
    """The scenario of a `.toml` file, or the default one for any other file's tableaux."""
    if Path(path).suffix.casefold() == ".toml":
        with reading(path) as text:
            return _parse(text, Path(path).parent)
    tableaux = read_tableaux(path, **reading_options)
    with naming(path):
        return Scenario(tableaux=tableaux)


def write_scenario(scenario: Scenario, path: FileName, *, overwrite: bool = False) -> None:
    """Write a scenario as one TOML file, which holds its tableaux and any given graph.

    Parameters
    ----------
    scenario : Scenario
        Its defaults are spelt out, but for those that depend on the kernel.
    path : path
        A `.toml` file.
    overwrite : bool, optional
        Replace a file that exists.

    Examples
    --------
    >>> otpop.write_scenario(scenario, "codas.toml")
    >>> otpop.read_scenario("codas.toml") == scenario
    True
    """
    save(as_toml(scenario), path, overwrite)


def as_toml(scenario: Scenario) -> str:
    """The text of that file. Learners' settings that were left out stay out."""
    settings = scenario.settings() | scenario.given_learners()
    document = tomlkit.item(
        {"format_version": FORMAT_VERSION}
        | {k: v for k, v in settings.items() if v not in ([], {}, "")}
    )
    tableaux = tomlkit.item(
        {key: value for key, value in scenario.tableaux.to_dict().items() if value}
    )
    tableaux["violations"].multiline(True)
    return tomlkit.dumps({**document, "tableaux": tableaux})


def _parse(text: str, folder: Path) -> Scenario:
    try:
        data = _located(_lower_keys(tomllib.loads(text)), folder)
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).partition(" (at ")
        line = re.search(r"\d+", place)
        hint = "text needs straight quotes, decimals a point, and paths forward slashes"
        raise LineError(int(line[0]) if line else text.count("\n"), f"{problem} ({hint})") from None
    except RecursionError:
        raise OtpopError("tables or lists are nested too deeply") from None
    version = data.pop("format_version", FORMAT_VERSION)
    try:
        return migrated(data, version)
    except SettingError as error:
        if number := _line_of(error.key, text):
            raise LineError(number, str(error)) from None
        raise


def _located(value: Any, folder: Path, key: str = "") -> Any:
    """Settings in which every file's name starts from the scenario's folder."""
    key = key.rpartition(".")[2].casefold()
    if isinstance(value, list) and key in ("groups", "ages", "events"):
        return [_located(item, folder) for item in value]
    if isinstance(value, dict) and key not in ("where", "attributes"):
        return {name: _located(item, folder, name) for name, item in value.items()}
    is_graph = key in ("network", "graph") and names_a_file(value)
    if isinstance(value, str) and (
        is_graph or key in ("tableaux", "file", "frequencies", "corpus", "history")
    ):
        return folder / Path(value).expanduser()
    return value


def _lower_keys(data: dict[str, Any]) -> dict[str, Any]:
    """Keys may have any letter case."""
    lowered = {key.casefold(): value for key, value in data.items()}
    if isinstance(table := lowered.get("tableaux"), dict):
        lowered["tableaux"] = {key.casefold(): value for key, value in table.items()}
    return lowered


def _line_of(key: str, text: str) -> int | None:
    """The line that sets a dotted key, or else the line of the nearest table around it."""
    position, found = 0, list[re.Match[str]]()
    for part in filter(None, key.split(".")):
        if part.isdecimal():  # the header of one table in a list of them
            found = found[int(part) :]
        else:
            pattern = re.compile(rf"^[^#\n]*?\b{re.escape(part)}\b[\"']?\s*[=\].]", re.I | re.M)
            found = list(pattern.finditer(text, position))
        if not found:
            break
        position = found[0].start()
    return text.count("\n", 0, position) + 1 if position or found else None
