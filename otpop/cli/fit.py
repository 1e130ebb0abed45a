"""`otpop fit`."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import otpop
from otpop.cli.options import AsJson, Frequencies, Rewards, Seed, TableauFile, numbers
from otpop.cli.output import print_json, print_table, print_topics
from otpop.cli.predict import print_candidates
from otpop.errors import OtpopError

_REPORTED = (
    *("log_likelihood", "ranking", "probabilities", "aic", "aicc", "bic", "tokens", "rank"),
    *("unidentified", "diverging", "at_bound"),
)


def fit(
    file: TableauFile,
    domain: Annotated[str, typer.Option(help="nonnegative or free.")] = "nonnegative",
    mu: Annotated[
        str | None, typer.Option(help="The prior's mean, or one for each weight.")
    ] = None,
    sigma: Annotated[
        str | None, typer.Option(help="Its standard deviation (not variance).")
    ] = None,
    prior_file: Annotated[
        Path | None, typer.Option("--prior", help="A prior file instead.")
    ] = None,
    spread: Annotated[
        Literal["sd", "grammar-tool"] | None,
        typer.Option(help="Its third column: an sd as in maxent.ot, or the MaxEnt Grammar Tool's."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="CONSTRAINT", help="Test against the model that lacks this."),
    ] = None,
    folds: Annotated[int | None, typer.Option(help="Cross-validate with so many folds.")] = None,
    split: Annotated[Literal["token", "input"], typer.Option(help="What a fold holds.")] = "token",
    seed: Seed = 1,
    candidates: Annotated[bool, typer.Option("--candidates", help="List probabilities.")] = False,
    frequencies: Frequencies = None,
    rewards: Rewards = False,
    as_json: AsJson = False,
) -> None:
    """Fit MaxEnt weights to the file's frequencies."""
    tableaux = otpop.read_tableaux(file, frequencies=frequencies, rewards=rewards)
    prior = {"mu": numbers("--mu", mu), "sigma": numbers("--sigma", sigma)}
    if prior_file and spread and not (mu or sigma):
        prior = {**otpop.read_prior(prior_file, tableaux, spread)}
    elif prior_file or spread:
        raise OtpopError(
            "--prior needs --spread sd or --spread grammar-tool, and no --mu or --sigma"
        )
    options: dict[str, Any] = prior | {"domain": domain}
    best = otpop.fit(tableaux, **options)
    report = {name: getattr(best, name) for name in _REPORTED}
    report["standard_errors"] = dict(zip(tableaux.constraints, best.standard_errors, strict=True))
    report["notes"], topics = tableaux.notes, _describe(best)
    if without:
        smaller = tableaux.without(without)
        kept = list(map(tableaux.constraint_index, smaller.constraints))
        shorter: dict[str, Any] = {
            k: tableaux.by_constraint(v, 0)[kept] for k, v in prior.items() if v is not None
        }
        test = otpop.likelihood_ratio(best, otpop.fit(smaller, **options | shorter))
        report["likelihood_ratio"] = test._asdict()
        topics["Test"] = "Without {}: χ² = {:.4f}, {} df, p = {:.3g}.".format(
            ", ".join(without), *test
        )
    if folds is not None:
        scores = otpop.cross_validate(tableaux, folds, split=split, seed=seed, **options)
        report["held_out_log_likelihoods"] = scores
        topics["Held out"] = f"Log-likelihood {scores.sum():.4f} over {folds} folds of {split}s."
    if as_json:
        return print_json(report)
    if candidates:
        print_candidates(tableaux, {"predicted": best.probabilities})
    rows = [
        [name, f"{weight:.4f}", "–" if math.isnan(error) else f"{error:.4f}"]
        for (name, weight), error in zip(best.ranking.items(), best.standard_errors, strict=True)
    ]
    print_table([["constraint", "weight", "standard error"], *rows])
    return print_topics(topics)


def _describe(best: "otpop.Fit") -> dict[str, str]:
    topics = {
        "Fit": f"Log-likelihood {best.log_likelihood:.4f} for {best.tokens:,g} tokens. "
        f"AIC {best.aic:.2f}, AICc {best.aicc:.2f}, BIC {best.bic:.2f}."
    }
    if best.diverging:
        topics["Diverging"] = (
            f"No finite weights are best. These diverge: {', '.join(best.diverging)}. "
            "The log-likelihood is its supremum. Give --sigma for finite weights."
        )
    if best.unidentified:
        topics["Unidentified"] = (
            f"The data fix only {best.rank} combinations of the {len(best.weights)} weights. Other "
            f"values of {', '.join(best.unidentified)} give the same probabilities."
        )
    if best.at_bound:
        topics["At 0"] = f"{', '.join(best.at_bound)}: --domain free allows negative weights."
    if best.tableaux.has_hidden_structure:
        topics["Parses"] = "This is the best of several starts; a better peak may exist."
    return topics | ({"Reading": " ".join(best.tableaux.notes)} if best.tableaux.notes else {})
