"""Tableaux as Praat's text files: an OTGrammar, and a PairDistribution of the frequencies."""

import numpy as np

from otpop.errors import OtpopError
from otpop.formats.pairs import ARROW
from otpop.formats.praat import STRATEGIES
from otpop.grammar.tableaux import Tableaux


def grammar_text(tableaux: Tableaux) -> str:
    """An OTGrammar with the tableaux' own kernel and ranking, or else OT at 100."""
    violations, learner, names = tableaux.violations, tableaux.learner, tableaux.constraints
    if (violations != np.round(violations)).any() or np.abs(violations).max() >= 2**15:
        raise OtpopError("Praat can hold only whole numbers of violations, below 32,768")
    strategies = {kernel: strategy for strategy, kernel in STRATEGIES.items()}
    if (kernel := learner.get("kernel", "stochastic-ot")) not in strategies:
        raise OtpopError(f"Praat has no decision strategy like the kernel '{kernel}'")
    lines = [
        *_header("OTGrammar 2"),
        f"<{strategies[kernel]}>",
        "0 ! leak",
        f"{len(names)} constraints",
    ]
    ranking, factors = (
        tableaux.by_constraint(learner.get(key, default)).tolist()
        for key, default in (("initial", 100), ("constraint_plasticity", 1))
    )
    for name, value, factor in zip(names, ranking, factors, strict=True):
        lines.append(f"{_quoted(name)} {value} {value} {factor}")
    lines.append(f"{len(pairs := learner.get('dominance', []))} fixed rankings")
    lines += [" ".join(str(names.index(name) + 1) for name in pair) for pair in pairs]
    lines.append(f"{len(tableaux.inputs)} tableaus")
    labels = _labels(tableaux)
    for name, rows in zip(tableaux.inputs, tableaux.rows(), strict=True):
        lines.append(f"{_quoted(name)} {rows.stop - rows.start}")
        for label, marks in zip(labels[rows], violations[rows].astype(int).tolist(), strict=True):
            lines.append(f"    {label} {' '.join(map(str, marks))}")
    return "\n".join([*lines, ""])


def distribution_text(tableaux: Tableaux) -> str:
    """A PairDistribution with each candidate's frequency."""
    pairs = zip(tableaux.tableau_of, _labels(tableaux), tableaux.frequencies.tolist(), strict=True)
    lines = [f"{_quoted(tableaux.inputs[t])} {label} {count}" for t, label, count in pairs]
    return "\n".join([*_header("PairDistribution"), f"{len(lines)} pairs", *lines, ""])


def _labels(tableaux: Tableaux) -> list[str]:
    forms = zip(tableaux.outputs, tableaux.candidates, strict=True)
    return [_quoted(overt if overt == parse else overt + ARROW + parse) for overt, parse in forms]


def _header(kind: str) -> list[str]:
    return ['File type = "ooTextFile"', f'Object class = "{kind}"', ""]


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'
