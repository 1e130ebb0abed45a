"""`otpop run`, and its shortcut `otpop learn`."""

import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import otpop
from otpop.cli.options import (
    AsJson,
    FigureName,
    KernelName,
    Overwrite,
    Reading,
    Seed,
    TableauFile,
    Threads,
    check_new,
    numbered,
    reads_tableaux,
)
from otpop.cli.output import complain, print_json, print_table, print_topics, progress_bar, waiting
from otpop.cli.scenarios import SCENARIO_HELP, Changes, changed, find_study
from otpop.errors import OtpopError

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from xarray import Dataset

_DPI = 130
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE.nc", help="By default, a new file named after the input."),
]


@reads_tableaux
def run(
    scenario: Annotated[str, typer.Argument(help=SCENARIO_HELP)],
    changes: Changes = None,
    figure: FigureName = None,
    threads: Threads = None,
    out: Out = None,
    overwrite: Overwrite = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the last generation that --out holds.")
    ] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Simulate a population, and save the result and a figure."""
    spec, conclude = find_study(scenario, changes, **reading)
    if resume and not out:
        if Path(scenario).suffix.casefold() != ".nc":
            raise OtpopError("say which run to resume: otpop run RESULT.nc --resume")
        out = Path(scenario)
    out = _result_path(out, Path(scenario).stem, overwrite or resume)
    picture = _figure_path(out, overwrite)
    result = _simulate(spec, out, overwrite=overwrite, resume=resume, threads=threads)
    if not spec.recording.includes("curves"):  # and so there is no verdict and no figure
        summary = otpop.summarise(result)
        saved = {"result": str(out), "summary": summary}
        return print_json(saved) if as_json else print_topics(summary | {"Saved": str(out)})
    with redirect_stdout(sys.stderr):
        drawn, finding = conclude(result) if conclude else (None, "")
    if figure or not drawn:
        usual = "words" if "word_probability" in result else "convergence"
        usual = "history" if "start_probability" in result else usual
        drawn = otpop.plots.FIGURES[figure or usual](result)
    return _report(result, out, drawn, picture, finding, as_json)


@reads_tableaux
def learn(
    file: TableauFile,
    kernel: KernelName = None,
    rule: Annotated[str | None, typer.Option(help="jaeger, gla, edcd, magri, …")] = None,
    plasticity: Annotated[float | None, typer.Option(help="By default it decays.")] = None,
    learners: Annotated[int, typer.Option(min=1)] = 100,
    tokens: Annotated[int, typer.Option(min=1, help="That each learner hears.")] = 100_000,
    seed: Seed = 1,
    changes: Changes = None,
    threads: Threads = None,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Let independent learners hear the file's frequencies."""
    from otpop.reports.tables import ranking_table

    steps = max(count for count in range(1, 101) if tokens % count == 0)
    spec = otpop.Scenario(
        tableaux=otpop.read_tableaux(file, **reading),
        seed=seed,
        steps=steps,
        utterances=tokens // steps,
        learner={"kernel": kernel, "rule": rule, "plasticity": plasticity},
        network={"graph": "empty", "n": learners},
        hearing={"corpus": 1},
    )
    out = _result_path(out, f"{file.stem}-learners", overwrite)
    result = _simulate(changed(spec, changes), out, overwrite=overwrite, threads=threads)
    if not as_json:
        print_table(ranking_table(result))
    _report(result, out, otpop.plots.learners(result), out.with_suffix(".png"), "", as_json)


def _simulate(spec: "otpop.Scenario", out: Path, **options: Any) -> "Dataset":
    try:
        with progress_bar() as show:

            def progress(model: "otpop.Population") -> None:
                show(f"Generation {model.generation} of {spec.generation_count}", model.progress)

            return otpop.run(spec, out=out, progress=progress, **options)
    except otpop.Interrupted as stop:
        if stop.result is None:
            complain("Interrupted before the first generation ended; nothing was saved.")
        else:
            complain(f"Interrupted; {out} holds generations 1–{stop.result.sizes['generation']}.")
            complain(f"To go on: otpop run {shlex.quote(str(out))} --resume")
        raise typer.Exit(130) from None


def _report(
    result: "Dataset", out: Path, drawn: "Figure", figure: Path, finding: str, as_json: bool
) -> None:
    from otpop.analysis.findings import Findings
    from otpop.reports.summary import summary_of
    from otpop.reports.tables import digest, language_table

    try:
        otpop.plots.save_figure(drawn, figure, overwrite=True, dpi=_DPI)
    except OtpopError as error:
        raise OtpopError(f"{error}. The result is whole, in {out}") from None
    findings = Findings(result)
    with waiting("Checking the findings, with control runs if the language has changed"):
        summary = summary_of(findings) | ({"Finding": finding} if finding else {})
    if as_json:
        saved = {"result": str(out), "figure": str(figure)}
        print_json(saved | {"summary": summary} | digest(findings))
    else:
        print_table(language_table(findings), labels=2)
        print_topics(summary | {"Saved": f"{out} and {figure}"})


def _figure_path(out: Path, overwrite: bool) -> Path:
    """Beside the result. A resumed run replaces its own figure, but no other picture."""
    if overwrite or not out.with_suffix(".png").exists():
        return out.with_suffix(".png")
    from otpop.plots.pictures import is_own_picture

    for path in (out.parent / name for name in numbered(out.stem, ".png")):
        is_own = out.exists() and is_own_picture(path, _DPI) and path.stem == out.stem
        if is_own or not path.exists():
            break
    return path


def _taken(path: Path) -> list[Path]:
    from otpop.results.storage import working_name

    return [each for each in (path, path.with_suffix(".png"), working_name(path)) if each.exists()]


def _result_path(out: Path | None, stem: str, overwrite: bool) -> Path:
    """Where to save a result, with its figure beside it, so that nothing is replaced unasked."""
    if out is None:
        return next(path for path in numbered(stem, ".nc") if overwrite or not _taken(path))
    check_new(out, overwrite, (".nc",))
    for path in _taken(out):
        check_new(path, overwrite)
    return out
