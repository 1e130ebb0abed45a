"""The errors that otpop raises for bad input, and the limits that it refuses to pass."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

LIMITS = {
    "bytes in a file": 200_000_000,
    "constraints": 5_000,
    "cells (candidates × constraints)": 50_000_000,
    "agents over all replicates": 20_000_000,
    "ranking values (agents × constraints)": 500_000_000,
    "values recorded for a generation": 100_000_000,
    "outcomes": 100,
    "forms of words": 5_000_000,
    "word weights (agents × words × constraints)": 100_000_000,
    "counts in an inference (dates × inputs × outputs)": 3_000,
    "unknowns (free settings and the founders' weights)": 40,
    "folds": 10_000,
    "folds × candidates": 100_000_000,
    "groups": 1_000,
    "ages": 100,
    "groups × bands of age": 2_000,
    "parts in a breakdown": 1_000,
    "events": 1_000,
    "cohorts": 10_000,
    "probabilities compared for homophily (agents × candidates)": 200_000_000,
    "nodes × edges for betweenness or closeness": 200_000_000,
    "conditions in a sweep": 100_000,
    "edges in a graph": 20_000_000,
    "choices in drawing so dense a graph": 200_000_000,
    "edges over all replicates": 100_000_000,
    "recorded steps (generations × steps)": 10_000_000,
    "pairs of rival candidates in a noisy channel": 50_000_000,
    "generated candidates for an input": 20_000,
    "generated candidates": 1_000_000,
    "grid points × moves": 2_000_000,
    "agents in a predicted variance": 2_000,
    "symbols in orderings": 500,
    "beginnings of orders searched": 50_000,
    "symbols in a sampled string": 100_000,
    "symbols in a parsed string": 100,
    "ways to parse a string": 5_000_000,
    "bytes of result in a live run": 2_000_000_000,
    "bytes of result held in memory (save it to a file instead)": 8_000_000_000,
}
#: No violation, ranking value or plasticity is larger, so no sum of their products overflows.
LARGEST = 1e12


class OtpopError(ValueError):
    """Input that otpop cannot use. The message names the cause and is fit to show a user.

    Examples
    --------
    >>> otpop.read_tableaux("missing.csv")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    otpop.errors.OtpopError: missing.csv: ...
    """


class SettingError(OtpopError):
    """A mistake in one setting of a scenario.

    Parameters
    ----------
    key : str
        The setting's dotted name.
    problem : str
        What is wrong with it.

    Examples
    --------
    >>> try:
    ...     scenario.replace({"network.n": -1})
    ... except otpop.SettingError as error:
    ...     error.key
    'network.n'
    """

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


class LineError(OtpopError):
    """A mistake on one line of a file. The reader that opened the file adds its name."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)

    def __str__(self) -> str:
        return "line {}: {}".format(*self.args)


@contextmanager
def setting(key: str) -> Iterator[None]:
    """Attribute any error to this key, or to the key within it that the error names."""
    try:
        yield
    except SettingError as error:
        raise SettingError(".".join(filter(None, (key, error.key))), error.problem) from None
    except OtpopError as error:
        raise SettingError(key, str(error)) from None


def check_limit(what: str, amount: float) -> None:
    """Refuse an amount above its entry in `LIMITS`."""
    if amount > LIMITS[what]:
        raise OtpopError(f"too many {what}: {int(amount):,}, and the limit is {LIMITS[what]:,}")


def refuse_existing(path: str | PathLike[str], overwrite: bool) -> None:
    """Refuse to write over a file unasked."""
    if Path(path).exists() and not overwrite:
        raise OtpopError(
            f"{path} already exists; choose another name, or use --overwrite (overwrite=True)"
        )


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not known, with the nearest known name or else the choices."""
    choices = {choice.casefold(): choice for choice in known}
    if near := difflib.get_close_matches(name.casefold(), choices, n=1):
        return f"unknown {what} '{name}'; did you mean '{choices[near[0]]}'?"
    listed = ", ".join(list(choices.values())[:30]) + (", …" if len(choices) > 30 else "")
    return f"unknown {what} '{name}'; choose from: {listed}"


def look_up(what: str, name: str, registry: Mapping[str, T]) -> T:
    """Find a name in a registry, whatever its letter case, spaces, hyphens and underscores."""

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold().replace("ä", "ae")))

    for key, entry in registry.items():
        if plain(key) == plain(name):
            return entry
    raise OtpopError(unknown(what, name, registry))
