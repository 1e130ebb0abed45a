"""Arguments that several commands share."""

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, overload

import typer

from otpop.errors import OtpopError, refuse_existing

TableauFile = Annotated[Path, typer.Argument(metavar="FILE", help="A tableau file.")]
#: The keywords of `otpop.read_tableaux` that a command was given.
Reading = dict[str, Any]
KernelName = Annotated[
    str | None,
    typer.Option(help="maxent, stochastic-ot, noisy-hg, ot, …; by default the file's, or maxent."),
]
FigureName = Annotated[
    Literal[
        "history",
        "convergence",
        "s-curve",
        "apparent-time",
        "cumulativity",
        "orderings",
        "typology",
        "words",
        "groups",
        "ages",
    ]
    | None,
    typer.Option(help="By default a script's own, or else convergence."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value instead.")]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="For whatever is random.")]
Threads = Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
Numbers = float | list[float] | dict[str, float]


def _reading_options(
    frequencies: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A Praat distribution to join with the tableaux."),
    ] = None,
    rewards: Annotated[
        bool,
        typer.Option(
            "--rewards", help="Do not flip a table whose violations are all written negative."
        ),
    ] = False,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of a workbook's sheets to read.")
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMNS", help="Of a token table: one of labels, or several of counts."
        ),
    ] = None,
    factors: Annotated[
        str | None, typer.Option(metavar="COLUMNS", help="Its levels or numbers, parted by commas.")
    ] = None,
    count: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="How many tokens each of its rows is.")
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="COLUMNS", help="Its dates: one, or two for a period.")
    ] = None,
    word: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Its words, which get their own weights.")
    ] = None,
) -> None:
    """The options of every command that reads tableaux."""


def reads_tableaux(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command those options, which it gets together as its argument `reading`."""
    options = inspect.signature(_reading_options).parameters
    own = dict(inspect.signature(command).parameters)
    del own["reading"]

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        reading = {name: given.pop(name) for name in options}
        for role in ("outcome", "factors", "date"):
            reading[role] = list(filter(None, map(str.strip, (reading[role] or "").split(","))))
        command(**given, reading={name: value for name, value in reading.items() if value})

    signature = inspect.Signature([*own.values(), *options.values()])
    with_options.__signature__ = signature  # type: ignore[attr-defined]
    with_options.__annotations__ = {n: p.annotation for n, p in signature.parameters.items()}
    return with_options


def numbered(stem: str, suffix: str) -> Iterator[Path]:
    """The names to try for a new file, in order."""
    return (Path(f"{stem}-{n}{suffix}" if n > 1 else f"{stem}{suffix}") for n in itertools.count(1))


def check_new(path: Path, overwrite: bool, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse to write over a file unasked, or to write one of another kind."""
    if suffixes and path.suffix.casefold() not in suffixes:
        raise OtpopError(f"the name {path} must end in {' or '.join(suffixes)}")
    refuse_existing(path, overwrite)


@overload
def numbers(option: str, text: str) -> Numbers: ...
@overload
def numbers(option: str, text: None) -> None: ...
def numbers(option: str, text: str | None) -> Numbers | None:
    """One number, a list such as `1,2.5`, or values by constraint such as `Max=1,Dep=2.5`."""
    if text is None:
        return None
    try:
        if "=" in text:  # a name may hold commas, so each value ends its entry
            entries = re.findall(r"(.+?)=([^=,]+)(?:,|$)", text)
            return {name.strip(): float(value) for name, value in entries}
        values = [float(part) for part in text.replace("−", "-").split(",")]
    except ValueError:
        raise OtpopError(f"{option} takes numbers parted by commas, but it got '{text}'") from None
    return values if len(values) > 1 else values[0]
