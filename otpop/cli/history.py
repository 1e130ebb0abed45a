"""`otpop trend`, `otpop infer` and `otpop compare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import otpop
from otpop.cli.options import (
    AsJson,
    Overwrite,
    Reading,
    TableauFile,
    Threads,
    check_new,
    numbered,
    reads_tableaux,
)
from otpop.cli.output import complain, print_json, print_table, print_topics, progress_bar
from otpop.cli.scenarios import SCENARIO_HELP, Changes, find_study
from otpop.errors import OtpopError

_DPI = 130
Until = Annotated[float | None, typer.Option(metavar="YEAR", help="Use no later counts.")]


@reads_tableaux
def trend(
    file: TableauFile,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Its sources; by default any called speaker or text."),
    ] = None,
    until: Until = None,
    figure: Annotated[
        Path | None, typer.Option(help="By default, a new file named after the table.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Fit S-curves to dated tokens, and test for a constant rate."""
    from otpop.reports.trend import describe_trend, slope_table

    if not {"outcome", "date"} <= reading.keys() or reading.keys() & {"frequencies", "rewards"}:
        raise OtpopError("a trend takes a table of tokens, with its --outcome and its --date")
    if figure:
        check_new(figure, overwrite, (".png", ".pdf", ".svg"))
    found = otpop.trend(otpop.read_tokens(file, cluster=cluster, **reading), until=until)
    figure = figure or next(
        path for path in numbered(f"{file.stem}-trend", ".png") if overwrite or not path.exists()
    )
    otpop.plots.save_figure(otpop.plots.trend(found), figure, overwrite=overwrite, dpi=_DPI)
    summary = describe_trend(found)
    if not as_json:
        print_table(slope_table(found), labels=3)
        return print_topics(summary | {"Saved": str(figure)})
    names = (
        "log_likelihood",
        "slope",
        "free_log_likelihood",
        "dispersion",
        "free_dispersion",
        "clusters",
    )
    report: dict[str, Any] = {name: getattr(found, name) for name in names}
    report |= {
        name: [each._asdict() for each in getattr(found, name)] for name in ("common", "own")
    }
    report["constant_rate"] = found.constant_rate._asdict() if found.constant_rate else None
    return print_json(report | {"summary": summary, "figure": str(figure)})


@reads_tableaux
def infer(
    scenario: Annotated[str, typer.Argument(help=SCENARIO_HELP)],
    out: Annotated[
        Path, typer.Option(metavar="FILE.nc", help="After a stop, run it again to resume.")
    ],
    free: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=LOW:HIGH", help="A setting to infer. Without any, drift alone."),
    ] = None,
    until: Until = None,
    runs: Annotated[int | None, typer.Option(help="Of the model, in each round.")] = None,
    changes: Changes = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask cluster; by default, run here.")
    ] = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Infer settings from a scenario's history, and forecast."""
    from otpop.inference.tree import intervals
    from otpop.reports.inference import describe_inference, posterior_table

    ranges, figure = dict(map(_range, free or ())), out.with_suffix(".png")
    if len(ranges) < len(free or ()):
        raise OtpopError("--free names a key twice")
    check_new(out, overwrite, (".nc",))
    check_new(figure, overwrite)
    spec = find_study(scenario, changes, **reading).scenario
    options: dict[str, Any] = {
        "until": until,
        "runs": runs,
        "scheduler": scheduler,
        "threads": threads,
    }
    try:
        with progress_bar() as show:
            tree = otpop.infer(spec, ranges, out=out, overwrite=overwrite, progress=show, **options)
    except KeyboardInterrupt:
        complain("Interrupted. The same command goes on from the runs that were finished.")
        raise typer.Exit(130) from None
    otpop.plots.save_figure(otpop.plots.forecast(tree), figure, overwrite=True, dpi=_DPI)
    summary = describe_inference(tree)
    if not as_json:
        print_table(posterior_table(tree))
        return print_topics(summary | {"Saved": f"{out} and {figure}"})
    report = {"posterior": intervals(tree), "log_evidence": tree.attrs["log_evidence"]}
    report |= {"warnings": json.loads(tree.attrs["warnings"]), "summary": summary}
    return print_json(report | {"result": str(out), "figure": str(figure)})


def compare(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.nc…", help="From otpop infer.")],
    as_json: AsJson = False,
) -> None:
    """Compare explanations of one history by their evidence."""
    found = otpop.compare_explanations({str(file): otpop.open_inference(file) for file in files})
    if as_json:
        return print_json(found._asdict())
    rows = [[name, f"{value:.1f}"] for name, value in found.log_evidence.items()]
    print_table([["explanation", "log evidence"], *rows])
    return print_topics({"Conclusion": found.conclusion})


def _range(text: str) -> tuple[str, tuple[float, float]]:
    key, _, ends = text.rpartition("=")
    try:
        low, high = map(float, ends.replace("−", "-").split(":"))
    except ValueError:
        raise OtpopError(f"--free takes KEY=LOW:HIGH, but it got '{text}'") from None
    return key.strip(), (low, high)
