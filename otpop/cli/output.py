"""Printing. Results go to standard output and all else to standard error; labels stay text."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.status import Status
from rich.table import Table

from otpop.labels import printable, shown


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def complain(message: str) -> None:
    """Print a message to standard error."""
    with suppress(OSError):  # of a terminal that has been closed
        _console(stderr=True).print(printable(message), soft_wrap=True)


def print_json(value: Any) -> None:
    """Print strict JSON, in which a number that is not finite is null."""
    lenient = json.dumps(value, default=lambda each: each.tolist())
    print(json.dumps(json.loads(lenient, parse_constant=lambda _: None), indent=2))


def print_topics(topics: Mapping[str, str]) -> None:
    """Print sentences beside their topics."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold")
    table.add_column(overflow="fold")
    for topic, text in topics.items():
        table.add_row(topic, printable(text) if topic == "Saved" else shown(text))  # a path has \
    _console().print(table)


def print_table(rows: Sequence[Sequence[str]], labels: int = 1) -> None:
    """Print a header and rows. The first `labels` columns are text, and the others numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, title in enumerate(rows[0]):
        justify: Any = "left" if column < labels else "right"
        table.add_column(shown(title), justify=justify, overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(shown, row))
    _console().print(table)


def waiting(message: str) -> Status:
    """A spinner on a terminal's standard error, for as long as its block lasts."""
    return _console(stderr=True).status(message)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar on standard error, and a function to say where the work is and what share is done."""
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=_console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda place, done: bar.update(task, completed=done, description=place)
