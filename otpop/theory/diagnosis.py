"""What in some tableaux cannot be learned and why, before anything is run."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from otpop.grammar.rankability import rankable
from otpop.grammar.tableaux import Tableaux
from otpop.learning.scales import safe_plasticity
from otpop.theory.fitting import Fit, fit
from otpop.theory.potential import Theory

_SLACK = 0.004  # nats a token that the suggestion allows for noise, and as much again for haste
_LISTED = 6


class Finding(NamedTuple):
    """One obstacle: its kind, the inputs, candidates or constraints concerned, and a sentence."""

    kind: str
    names: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Diagnosis:
    """The findings, and a constant plasticity and a lifetime in tokens that suit Jäger's rule."""

    findings: list[Finding]
    plasticity: float | None = None
    tokens: int | None = None


def diagnose(tableaux: Tableaux) -> Diagnosis:
    """Find what no grammar can learn, what the data leave open, and what will diverge.

    Parameters
    ----------
    tableaux : Tableaux
        The data.

    Returns
    -------
    Diagnosis
        Its `findings`, and a constant `plasticity` and a number of `tokens` that suit Jäger's rule.

    Examples
    --------
    >>> [finding.kind for finding in otpop.diagnose(codas).findings]
    ['redundant']
    """
    if not tableaux.frequencies.any():
        return Diagnosis(
            [Finding("no data", (), "Every frequency is 0, so nothing can be learned.")]
        )
    best = fit(tableaux)
    findings = [*_bounded(tableaux), *_indistinguishable(tableaux), *_constraints(best)]
    if tableaux.has_hidden_structure:
        return Diagnosis(findings)
    return Diagnosis(findings, *_suggest(best))


def listed(names: Sequence[str]) -> str:
    """Names joined as in a sentence, with a count in place of too many."""
    shown = (
        [*names[:_LISTED], f"{len(names) - _LISTED} more"] if len(names) > _LISTED + 1 else names
    )
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def _bounded(tableaux: Tableaux) -> Iterator[Finding]:
    """Observed forms of which no parse wins under any strict ranking."""
    for name, rows in zip(tableaux.inputs, tableaux.rows(), strict=True):
        marks, forms = tableaux.violations[rows], tableaux.form_of[rows]
        for form in np.unique(forms[tableaux.frequencies[rows] > 0]):
            parses = np.flatnonzero(forms == form)
            if any(rankable(marks - marks[parse]) for parse in parses):
                continue
            output, excess = tableaux.outputs[rows.start + parses[0]], marks - marks[parses[0]]
            betters = np.flatnonzero((excess <= 0).all(axis=1) & excess.any(axis=1))
            if len(betters):
                rival = tableaux.candidates[rows.start + betters[0]]
                why = f"{rival} does better on some constraint and worse on none"
                kind, weights = (
                    "bounded",
                    "MaxEnt cannot make it the likelier without negative weights",
                )
            else:
                rivals = excess[excess.any(axis=1)]
                wins = linprog(np.zeros(marks.shape[1]), -rivals, -np.ones(len(rivals))).success
                kind, why = "collectively bounded", "under every ranking some rival beats it"
                weights = f"Harmonic Grammar {'can' if wins else 'cannot either'}"
            text = f"{name} → {output} is observed, but {why}. OT cannot produce it; {weights}."
            yield Finding(kind, (name, output), text)


def _indistinguishable(tableaux: Tableaux) -> Iterator[Finding]:
    """Inputs, and candidates, that have the same violation differences but other frequencies."""
    alike = defaultdict(list)
    for name, rows in zip(tableaux.inputs, tableaux.rows(), strict=True):
        shares = tableaux.observed[rows]
        if not shares.any() or tableaux.has_hidden_structure:
            continue
        marks = tableaux.violations[rows] - tableaux.violations[rows].min(axis=0)
        profiles, which, copies = np.unique(marks, axis=0, return_inverse=True, return_counts=True)
        alike[profiles.tobytes(), copies.tobytes()].append((name, np.bincount(which, shares)))
        for profile in np.flatnonzero(copies > 1):
            if np.ptp(shares[twins := np.flatnonzero(which == profile)]) > 0.01:
                names = tuple(tableaux.candidates[rows.start + twin] for twin in twins)
                text = f"For {name}, {listed(names)} have the same violations, so they always tie."
                yield Finding("identical candidates", names, text)
    for group in alike.values():
        names = tuple(dict.fromkeys(name for name, _ in group))
        table = np.array([shares for _, shares in group])
        gaps = np.ptp(table, axis=0)
        if len(names) > 1 and gaps.max() > 0.01:
            low, high = np.sort(table[:, gaps.argmax()])[[0, -1]]
            yield Finding(
                "indistinguishable inputs",
                names,
                f"{listed(names)} have the same violation differences, so every grammar treats "
                f"them alike; yet one output's share runs from {low:.0%} to {high:.0%}.",
            )


def _constraints(best: Fit) -> Iterator[Finding]:
    tableaux = best.tableaux
    heard = tableaux.totals(tableaux.frequencies)[tableaux.tableau_of] > 0
    active = np.abs(tableaux.differences[heard]).sum(axis=0)
    idle = tuple(name for name, used in zip(tableaux.constraints, active, strict=True) if not used)
    redundant = tuple(name for name in best.unidentified if name not in idle)
    for kind, names, text in (
        (
            "idle",
            idle,
            "no input with data has candidates that differ here, so learning never acts",
        ),
        (
            "redundant",
            redundant,
            f"changes in these can cancel out. The data fix only {best.rank} combinations of "
            "weights, so compare probabilities and not weights",
        ),
        (
            "diverging",
            best.diverging,
            "the likelihood has no finite optimum. Under MaxEnt these grow slowly for ever, while "
            "the probabilities converge",
        ),
        ("negative", best.at_bound, 'the best weight is negative, which needs domain = "free"'),
    ):
        if names:
            yield Finding(kind, names, f"{listed(names)}: {text}.")


def _suggest(best: Fit) -> tuple[float, int | None]:
    """Noise costs about plasticity × tr(H) / 2, and the mean path says how long learning takes."""
    tableaux, theory = best.tableaux, Theory(best.tableaux)
    quiet = 2 * _SLACK / max(theory.hessian(best.weights).trace(), 1e-9)
    plasticity = float(f"{min(quiet, safe_plasticity(tableaux) / 2):.1g}")
    goal, floor = theory.potential(best.weights) + _SLACK, tableaux.floor or 0
    start, time, stretch = tableaux.by_constraint(floor), 0.0, plasticity * 20
    while theory.potential(start) > goal and time < plasticity * 1e9:
        start = theory.mean_step(start, stretch, floor)
        time += stretch
        stretch = max(stretch, time / 5)
    if theory.potential(start) > goal:
        return plasticity, None
    tokens = max(time / plasticity, 100)
    unit = 10 ** math.floor(math.log10(tokens))
    return plasticity, math.ceil(tokens / unit) * unit
