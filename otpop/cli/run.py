"""`otpop run`."""

import itertools
import signal
from pathlib import Path
from typing import Annotated

import typer

import otpop
from otpop.cli.output import AsJson, complain, print_json, print_table, print_topics, progress_bar
from otpop.cli.scenarios import SCENARIO_HELP, Changes, find_scenario
from otpop.errors import OtpopError

Threads = Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE.nc", help="By default, a new file named after the input."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the files at --out.")]


def run(
    scenario: Annotated[str, typer.Argument(help=SCENARIO_HELP)],
    changes: Changes = None,
    threads: Threads = None,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Simulate a population, print a summary, and save the result and a figure."""
    from otpop.study.summary import language_table

    spec = find_scenario(scenario, changes)
    out = result_path(out, Path(scenario).stem, overwrite)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar(spec.generation_count * spec.steps) as advance:
            result = otpop.run(
                spec,
                out=out,
                overwrite=overwrite,
                threads=threads,
                progress=lambda m: advance(f"Generation {m.generation} of {spec.generation_count}"),
            )
    except otpop.Interrupted as stop:
        if stop.result is None:
            complain("Interrupted before the first generation ended; nothing was saved.")
        else:
            complain(f"Interrupted; {out} holds generations 1–{stop.result.sizes['generation']}.")
        raise typer.Exit(130) from None

    figure = out.with_suffix(".png")
    otpop.plots.convergence(result).savefig(figure, dpi=130)
    summary = otpop.summarise(result)
    if as_json:
        measures = [
            name for name in result.data_vars if result[name].dims == result.divergence.dims
        ]
        by_generation = {name: result[name].mean("replicate").values for name in measures}
        print_json({"result": str(out), "figure": str(figure), "summary": summary} | by_generation)
    else:
        print_table(language_table(result), labels=2)
        print_topics(summary | {"Saved": f"{out} and {figure}"})


def result_path(out: Path | None, stem: str, overwrite: bool) -> Path:
    """Where to save a result, with its figure beside it, so that nothing is replaced unasked."""
    from otpop.study.storage import working_name

    def taken(path: Path) -> list[Path]:
        return [
            each for each in (path, path.with_suffix(".png"), working_name(path)) if each.exists()
        ]

    if out is None:
        names = (f"{stem}-{n}.nc" if n > 1 else f"{stem}.nc" for n in itertools.count(1))
        return next(path for path in map(Path, names) if overwrite or not taken(path))
    if out.suffix.casefold() != ".nc":
        raise OtpopError(f"a result is a netCDF file, so --out must end in .nc, but it is {out}")
    if taken(out) and not overwrite:
        raise OtpopError(
            f"{taken(out)[0]} already exists; choose another --out, or add --overwrite"
        )
    return out
