"""Changes to a scenario, each a dotted key and a value, as in `--set`, events and sweeps."""

from collections.abc import Mapping
from typing import Any

from otpop.errors import OtpopError, look_up
from otpop.scenario.settings import Settings

#: The tables whose keys change one at a time, and how deep those keys lie. Any other value is
#: replaced whole, as the shares of `hearing` must be.
_DEPTHS = {
    **dict.fromkeys(("learner", "lexicon", "network", "channel", "recording", "calendar"), 2),
    **dict.fromkeys(("groups", "ages"), 3),
}


def dotted(changes: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Changes written as nested tables, with dotted keys instead.

    >>> dotted({"network": {"p": 0.3}, "hearing": {"peers": 1}})
    {'network.p': 0.3, 'hearing': {'peers': 1}}
    """
    flat: dict[str, Any] = {}
    for name, value in changes.items():
        path = f"{prefix}{name}".split(".")
        if isinstance(value, dict) and len(path) < _DEPTHS.get(path[0], 0):
            flat |= dotted(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def with_value(table: Any, path: list[str], value: Any) -> Any:
    """A copy of a table or list with the value at `path` replaced, or left out if it is None."""
    if not path:
        return value
    key, *rest = path
    if isinstance(table, list):
        place = _place(table, key)
        return [*table[:place], with_value(table[place], rest, value), *table[place + 1 :]]
    entries = _entries(table)
    changed = entries | {key: with_value(entries.get(key), rest, value)}
    return {name: entry for name, entry in changed.items() if entry is not None}


def _entries(table: Any) -> dict[str, Any]:
    return (
        table.given() if isinstance(table, Settings) else table if isinstance(table, dict) else {}
    )


def _place(items: list[Any], key: str) -> int:
    """The position that a key gives: a number from 0, or a table's name."""
    if key.isdecimal() and int(key) < len(items):
        return int(key)
    if names := {e["name"]: i for i, e in enumerate(map(_entries, items)) if "name" in e}:
        return look_up("name", key, names)
    raise OtpopError(f"'{key}' is no position in a list of {len(items)}, counted from 0")
