"""Compare explanations of one history by their evidence."""

import json
import math
from collections.abc import Mapping
from typing import NamedTuple

import xarray as xr

from otpop.errors import OtpopError
from otpop.theory.diagnosis import listed

_DECISIVE = 10  # the Bayes factor from which one explanation is preferred


class Comparison(NamedTuple):
    """`best` is the explanation with the most evidence, and its `rivals` are nearly as good."""

    log_evidence: dict[str, float]
    best: str
    rivals: list[str]
    conclusion: str


def compare_explanations(inferences: Mapping[str, xr.DataTree]) -> Comparison:
    """Say which explanations the counts favour, and which they cannot tell apart.

    Parameters
    ----------
    inferences : dict
        By name, what `infer` gave for the same counts. One with nothing free is drift alone.

    Returns
    -------
    Comparison
        Each one's `log_evidence`, the `best`, any `rivals` within a Bayes factor of 10, and the
        `conclusion` in words.

    References
    ----------
    Kass and Raftery (1995), Bayes factors.

    Examples
    --------
    >>> counts = [(1410, "pat", "pat", 90), (1410, "pat", "pa", 10), (1475, "pat", "pa", 50)]
    >>> dated = scenario.replace(history=counts, calendar={"start": 1400})
    >>> bias = otpop.infer(dated, {"learner.production_bias.NoCoda": (0, 3)}, runs=60)
    >>> otpop.compare_explanations({"bias": bias, "drift": otpop.infer(dated, runs=60)}).best
    'bias'
    """
    if len(inferences) < 2:
        raise OtpopError("give at least two inferences to compare")
    if len({each.attrs["data_digest"] for each in inferences.values()}) > 1:
        raise OtpopError(
            "these inferences used different counts, so their evidence cannot be compared"
        )
    evidence = {name: float(each.attrs["log_evidence"]) for name, each in inferences.items()}
    best, *others = sorted(evidence, key=lambda name: -evidence[name])
    rivals = [name for name in others if evidence[best] - evidence[name] < math.log(_DECISIVE)]
    sentences = []
    if rivals:
        names = listed([f"“{name}”" for name in (best, *rivals)])
        sentences.append(
            f"These counts cannot tell {names} apart: the Bayes factor is under {_DECISIVE}."
        )
    for name in others[len(rivals) :]:
        digits = (evidence[best] - evidence[name]) / math.log(10)
        factor = f"about {10**digits:.0f}" if digits < 3 else "over 1,000"
        sentences.append(f"They favour “{best}” over “{name}”, by a Bayes factor of {factor}.")
    sentences[0] = sentences[0].replace("They favour", "The counts favour", 1)
    sentences.append("A range that is twice as wide as need be halves an explanation's evidence.")
    sentences += [
        f"“{name}” has not converged, so its evidence is not to be relied on."
        for name, each in inferences.items()
        if any("not converged" in warning for warning in json.loads(each.attrs["warnings"]))
    ]
    return Comparison(evidence, best, rivals, " ".join(sentences))
