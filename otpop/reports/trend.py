"""The table of a trend, and the sentences on it."""

import math

from otpop.analysis.trend import Slope, Trend
from otpop.reports.wording import estimate
from otpop.theory.diagnosis import listed

_SIGNIFICANT = 0.05


def slope_table(found: Trend) -> list[list[str]]:
    """The common slopes and each level's own, in log-odds a century."""
    return [["factor", "level", "outcome", "log-odds a century [95%]"]] + [
        [each.factor, each.level or "", each.outcome, _a_century(each)]
        for each in (*found.common, *found.own)
    ]


def _a_century(slope: Slope) -> str:
    return estimate([100 * slope.slope, 100 * slope.low, 100 * slope.high], ".3f")


def describe_trend(found: Trend) -> dict[str, str]:
    """The sentences under that table, by topic."""
    tokens, first = found.tokens, found.table.outcomes[0]
    topics = {
        "Fit": f"Log-likelihood {found.log_likelihood:.4f} for {tokens.counts.sum():,.10g} tokens, "
        f"with {tokens.title} from {tokens.dates.min():g} to {tokens.dates.max():g}. Slopes are "
        f"against {first}.",
        "Moves": _moves(found),
    }
    if test := found.constant_rate:
        topics["Constant rate"] = (
            "The contexts change at different rates"
            if test.p < _SIGNIFICANT
            else "One rate in all contexts is not rejected, which does not prove it"
        ) + f": likelihood ratio {test.statistic:.3f}, {test.df} df, p = {test.p:.2g}."
        if test.p_independent < _SIGNIFICANT <= test.p:
            topics["Constant rate"] += (
                " Taking the tokens to be independent would reject it, with "
                f"p = {test.p_independent:.2g}."
            )
    allowed = []
    if not math.isnan(found.dispersion):
        allowed.append(f"a dispersion of {found.dispersion:.2f}, where independent tokens give 1")
    if found.clusters:
        allowed.append(f"clustering in {found.clusters:,} values of {tokens.cluster_title}")
    topics["Intervals"] = (
        f"They and p allow for {', and for '.join(allowed)}."
        if allowed
        else "They take the tokens to be independent."
    )
    if not found.clusters:
        topics["Intervals"] += (
            " If five or more texts or speakers are known, name their column as --cluster."
        )
    if found.dispersion > 4:
        topics["Intervals"] += (
            " So much dispersion may also mean that the change is no logistic curve."
        )
    notes = [note for note in found.table.tableaux.notes if "are pooled" not in note]
    return topics | ({"Reading": " ".join(notes)} if notes else {})


def _moves(found: Trend) -> str:
    """A constraint moves if its interval lacks 0: against that on the first outcome."""
    differ = found.constant_rate is not None and found.constant_rate.p < _SIGNIFICANT
    slopes = found.own if differ else found.common
    sentences = [
        f"{listed(names)} {verb}{'s' * (len(names) == 1)}"
        for verb, names in (
            ("fall", [each.constraint for each in slopes if each.low > 0]),
            ("rise", [each.constraint for each in slopes if each.high < 0]),
        )
        if names
    ]
    if all(math.isnan(each.slope) for each in slopes):
        return "The data fix no slope: the dates are confounded, or they separate the outcomes."
    if not sentences:
        return "No constraint moves by more than chance allows."
    where = "in the same context" if differ else "in all contexts alike"
    return f"{'; '.join(sentences)}, against *{found.table.outcomes[0]} {where}."
