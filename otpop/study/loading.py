"""A scenario from a file: TOML, a saved result, or just tableaux."""

import re
import tomllib
from os import PathLike
from pathlib import Path

from otpop.errors import LineError, OtpopError, SettingError
from otpop.formats import read_tableaux
from otpop.formats.text import naming, reading
from otpop.population.scenario import FORMAT_VERSION, Scenario
from otpop.study.result import scenario_of
from otpop.study.storage import open_result


def load_scenario(path: str | PathLike[str]) -> Scenario:
    """Read a `.toml` scenario or the one in a `.nc` result; any other file is taken as tableaux.

    None of these can run code.
    """
    path = Path(path)
    if path.suffix.casefold() == ".toml":
        with reading(path) as text:
            return _parse(text, path.parent)
    if path.suffix.casefold() == ".nc":
        with open_result(path) as result, naming(path):
            if agent := result.attrs.get("agent_class"):
                raise OtpopError(
                    f"its agents were of the class {agent}; rerun it in Python, with "
                    "otpop.run(otpop.scenario_of(result), agent=...)"
                )
            return scenario_of(result)
    tableaux = read_tableaux(path)
    with naming(path):
        return Scenario(tableaux=tableaux)


def _parse(text: str, folder: Path) -> Scenario:
    try:
        data = {key.casefold(): value for key, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).partition(" (at ")
        line = re.search(r"\d+", place)
        hint = "text needs straight quotes, decimals a point, and paths forward slashes"
        raise LineError(int(line[0]) if line else text.count("\n"), f"{problem} ({hint})") from None
    except RecursionError:
        raise OtpopError("tables or lists are nested too deeply") from None
    if (version := data.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise OtpopError(f"format version {version} is not one that this otpop reads; upgrade it")
    for table, key in ((data, "tableaux"), (data.get("tableaux"), "file")):
        if isinstance(table, dict) and isinstance(table.get(key), str):
            table[key] = folder / Path(table[key]).expanduser()
    try:
        return Scenario(**data)
    except SettingError as error:
        if number := _line_of(error.key, text):
            raise LineError(number, str(error)) from None
        raise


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
