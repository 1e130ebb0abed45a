"""A role is a group at some ages. Within one, all agents speak, hear and learn alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from otpop.arrays import Floats
from otpop.scenario.channel import Channel
from otpop.scenario.hearing import Hearing, corpus_shares
from otpop.scenario.learner import Learner
from otpop.scenario.resolved import ResolvedLearner


@dataclass(frozen=True, eq=False)
class Role:
    """All that is in force for the members of a group while they have the named `ages`."""

    group: str
    ages: tuple[str, ...]
    settings: Learner
    learner: ResolvedLearner
    hearing: Hearing
    channel: Channel
    transmission: tuple[Any, Any]  # the channel's matrices, for the corpus and for agents' speech
    input_shares: Floats

    @property
    def corpus_tokens(self) -> Floats:
        """Each candidate's share of all the tokens in its corpus."""
        corpus = self.learner.corpus
        shares = corpus_shares(self.input_shares, corpus)
        return np.asarray(corpus.observed * shares[corpus.tableau_of])

    @property
    def frozen_share(self) -> float:
        """The share of its tokens from the corpus and the elders, which no learning changes."""
        return 1 - self.hearing.peers if self.hearing.corpus or self.hearing.elders else 0.0

    @cached_property
    def perception(self) -> tuple[int, bytes, bytes]:
        """Equal for two roles that make the same of the same speakers."""
        weights = self.input_shares, self.learner.variant_prestige
        return id(self.transmission), weights[0].tobytes(), weights[1].tobytes()

    def learns_from(self, languages: Floats) -> Floats:
        """Each candidate's share of what it hears from speakers of these languages."""
        spoken = languages * self.input_shares[self.learner.tableaux.tableau_of]
        return spoken if self.channel.is_clear else np.asarray(spoken @ self.transmission[1])

    @property
    def chooses_speakers(self) -> bool:
        """Whether it prefers some neighbours to others, beyond the weights of its ties."""
        settings = self.settings
        return bool(settings.listens or settings.listens_to_ages or settings.homophily)
