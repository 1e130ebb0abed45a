"""The `[hearing]` table and `inputs`: where an agent's tokens come from, and what they are of."""

import math
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, model_validator

from otpop.arrays import Floats
from otpop.errors import OtpopError, SettingError, unknown
from otpop.grammar.lexicon import Lexicon
from otpop.grammar.tableaux import Tableaux
from otpop.scenario.descriptions import described
from otpop.scenario.settings import Amount, Settings, Share, expecting, one_of


def _adding_up(shares: dict[str, float]) -> dict[str, float]:
    if shares and not math.isclose(total := sum(shares.values()), 1, abs_tol=1e-6):
        parts = ", ".join(f"{name} = {share:g}" for name, share in shares.items())
        raise OtpopError(f"the shares must add up to 1, not {total:g} ({parts})")
    return shares


Shares = Annotated[dict[str, Share], AfterValidator(_adding_up)]
Inputs = Annotated[
    Annotated[str, one_of("choice", ("corpus", "uniform"))] | dict[str, Amount],
    expecting('"corpus", "uniform", or a table of frequencies by input'),
]


class Hearing(Settings):
    """The shares of an agent's tokens that come from each source."""

    corpus: Share = described(0.0, "Corpus", "The share of tokens from the file.", form="Hearing")
    elders: Share = described(
        0.0, "Elders", "The share from the previous generation.", form="Hearing"
    )
    peers: Share = described(0.0, "Peers", "The share from living neighbours.", form="Hearing")

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        _adding_up(dict(self))
        return self


def input_shares(inputs: Any, tableaux: Tableaux, lexicon: Lexicon | None) -> Floats:
    """How often each input is spoken, under this value of `inputs`."""
    if isinstance(inputs, dict):
        if missing := inputs.keys() - tableaux.inputs:
            raise SettingError("inputs", unknown("input", missing.pop(), tableaux.inputs))
        _, name, copies = np.unique(tableaux.inputs, return_inverse=True, return_counts=True)
        weights = np.array([inputs.get(each, 0) for each in tableaux.inputs]) / copies[name]
    elif inputs == "uniform":
        weights = np.ones(len(tableaux.inputs))
    elif lexicon:
        weights = lexicon.input_frequencies
    else:
        weights = tableaux.totals(tableaux.frequencies)
    if not weights.any():
        raise SettingError(
            "inputs",
            "no input has a frequency, so there is no corpus to hear; give some, or for agents who "
            'need none set it to "uniform"',
        )
    return np.asarray(weights / weights.sum())


def corpus_shares(shares: Floats, corpus: Tableaux) -> Floats:
    """How often each input is heard in a corpus, which lacks those without data."""
    weights = shares * (corpus.totals(corpus.frequencies) > 0)
    return np.asarray(weights / (weights.sum() or 1))
