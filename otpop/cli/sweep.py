"""`otpop sweep`."""

from pathlib import Path
from typing import Annotated

import typer

import otpop
from otpop.cli.options import AsJson, Reading, Threads, reads_tableaux
from otpop.cli.output import complain, print_json, print_table, print_topics, progress_bar
from otpop.cli.scenarios import SCENARIO_HELP, Changes, change, find_study, listed, value_of
from otpop.errors import OtpopError

_ROWS = 50  # that are printed, at most


@reads_tableaux
def sweep(
    scenario: Annotated[str, typer.Argument(help=SCENARIO_HELP)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Run it again to resume.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=V1,V2…", help="A setting's values; several make a grid."),
    ] = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=V,KEY=V…", help="One of a list of conditions."),
    ] = None,
    changes: Changes = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask cluster; by default, run here.")
    ] = None,
    threads: Threads = None,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Run a scenario under many conditions, and save each."""
    from otpop.reports.sweeps import outcome_table, outcomes, write_outcomes

    spec = find_study(scenario, changes, **reading).scenario
    if not spec.recording.includes("language"):
        raise OtpopError("this command shows the language; put it among recording.measures")
    grid = {}
    for key, equals, values in (text.partition("=") for text in vary or ()):
        if not equals or key.strip() in grid:
            raise OtpopError(f"--vary takes KEY=V1,V2… once for each key, but it got '{key}'")
        grid[key.strip()] = list(map(value_of, listed(values)))
    try:
        with progress_bar() as show:
            whole = otpop.sweep(
                spec,
                grid,
                conditions=[dict(map(change, listed(text))) for text in condition or ()],
                out=out,
                scheduler=scheduler,
                threads=threads,
                progress=lambda done, count: show(f"{done} of {count} conditions", done / count),
            )
    except KeyboardInterrupt:
        complain(f"Interrupted; {out} holds the finished conditions. The same command goes on.")
        raise typer.Exit(130) from None
    figure = out / "sweep.png"
    otpop.plots.save_figure(otpop.plots.sweep(whole), figure, overwrite=True, dpi=130)
    table, rows = out / "sweep.csv", outcomes(whole)
    write_outcomes(rows, table)
    if as_json:
        saved = {"folder": str(out), "figure": str(figure), "table": str(table)}
        return print_json(saved | {"conditions": rows})
    varied, stride = whole.attrs["varied"], -(-len(rows) // _ROWS)
    print_table(outcome_table(rows[::stride], varied), len(varied))
    some = f" These are {len(rows[::stride])} of {len(rows):,} conditions." if stride > 1 else ""
    return print_topics(
        {
            "Shown": f"The last generation, with 95% intervals over any replicates.{some}",
            "Saved": f"{out}, with {figure.name} and {table.name}",
        }
    )
