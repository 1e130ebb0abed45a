"""A society and its mixing, packed for the engine."""

from typing import Any

import numpy as np
from scipy import sparse

from otpop.arrays import Floats, Ints, records
from otpop.engine.alias_tables import AliasTables, alias_tables, single_table
from otpop.engine.exchange import AGENT, ROLE, Sources
from otpop.engine.learners import Forces
from otpop.engine.loop import Engine
from otpop.grammar.lexicon import Lexicon
from otpop.jit.lanes import LANES
from otpop.population.mixing import Mixing
from otpop.population.society import Society
from otpop.scenario.derived import ScenarioSettings

_TOKENS_A_ROW = 10  # that each agent must hear from elders, for a table of their speech to pay
_TABULATED = 20_000_000  # probabilities, at most
_CACHED = 100_000  # the same among peers, whose every round goes through the whole table


def engine_for(spec: ScenarioSettings) -> Engine:
    """The compiled loop for the roles of an epoch."""
    learners = [role.learner for role in spec.roles]
    biases = np.array([learner.bias for learner in learners])
    prestige = np.array([learner.variant_prestige for learner in learners])
    none = np.zeros((len(learners), 0))
    return Engine(
        spec.tableaux,
        [learner.evaluator for learner in learners],
        [learner.learning for learner in learners],
        [learner.hearer for learner in learners],
        spec.indexing,
        Forces(
            biases=biases if biases.any() else none,
            variant_prestige=prestige if (prestige != 1).any() else none,
            recoverability=np.array([learner.recoverability for learner in learners]),
        ),
    )


def epoch_sources(society: Society) -> Sources:
    """What the engine draws tokens from, as far as the settings and the ties say."""
    spec, unused = society.spec, single_table(np.ones(1))
    channels = {id(role.transmission): role.transmission[1] for role in spec.roles}
    tables = {key: n * len(spec.tableaux.candidates) for n, key in enumerate(channels)}
    is_clear = all(role.channel.is_clear for role in spec.roles)
    roles = [
        {
            "corpus_share": role.hearing.corpus if role.hearing.elders else role.frozen_share,
            "frozen_share": role.frozen_share,
            "prestige": role.learner.prestige,
            "bottleneck": role.learner.bottleneck,
            "channel": tables[id(role.transmission)],
            "as_elder": as_elder,
        }
        for role, as_elder in zip(spec.roles, spec.elder_roles, strict=True)
    ]
    corpora, inputs = society.corpora, np.array([role.input_shares for role in spec.roles])
    forms: Ints = np.zeros((0, 2), np.int64)
    entries = forms
    if lexicon := spec.words:
        corpora, forms = _corpora_of_words(spec, lexicon)
        inputs = np.tile(lexicon.frequencies, (len(roles), 1))
        entries = np.column_stack([lexicon.word_of, lexicon.tableau_of]).astype(np.int64)
    peers, listeners = (
        society.peers if society.hears_peers else (None, np.ones(society.ties.shape[0]))
    )
    return Sources(
        roles=records(roles, ROLE),
        corpus=_tables(corpora),
        inputs=_tables(inputs),
        channel=unused if is_clear else _tables(sparse.vstack(list(channels.values()))),
        elders=_tables(society.elders) if society.hears_elders else unused,
        peers=_tables(peers) if society.hears_peers else unused,
        listeners=_tables(listeners.reshape(-1, spec.size))
        if spec.timing == "sequential"
        else unused,
        spoken=np.zeros((0, 0)),
        agents=np.zeros(0, AGENT),
        size=spec.size,
        tables=society.ties.shape[0],
        mixed=any(max(share for _, share in role.hearing) < 1 for role in spec.roles),
        forms=forms,
        entries=entries,
    )


def with_speakers(sources: Sources, mixing: Mixing) -> Sources:
    """An epoch's sources, with all that depends on who lives where."""
    society = mixing.society
    if mixing.is_reweighted:
        elders = _as_they_are(mixing.elders) if society.hears_elders else sources.elders
        peers = _as_they_are(mixing.peers) if society.hears_peers else sources.peers
        sources = sources._replace(elders=elders, peers=peers, tables=mixing.groups.size)
    momentum = np.array([role.settings.momentum or 0 for role in mixing.spec.roles])
    exposure, has_momentum = mixing.exposure, momentum.any() and society.hears_peers
    if not (has_momentum or mixing.spec.prestige_by or (exposure < 1).any()):
        return sources
    agents = np.zeros(exposure.shape, AGENT)
    agents["exposure"], agents["prestige"] = exposure, society.prestige
    if has_momentum:
        agents["birth"] = mixing.census.births
        agents["mean_birth"], sd = mixing.speakers_births()
        agents["momentum"] = 2 * momentum[mixing.census.roles] / np.where(sd, sd, np.inf)
    return sources._replace(agents=agents.ravel())


def elders_speech(mixing: Mixing, rankings: Floats, rounds: int) -> Floats:
    """`Sources.spoken` for elders who are to be heard for so many rounds, if that saves time.

    It changes no number, since it is made only where a ranking alone fixes the probabilities.
    """
    spec, tableaux = mixing.spec, mixing.spec.tableaux
    heard = rounds * max(role.hearing.elders for role in spec.roles)
    rows = len(tableaux.candidates)
    most = _CACHED if mixing.society.hears_peers else _TABULATED
    is_worth_it = heard > _TOKENS_A_ROW * rows and len(rankings) * rows <= most
    varies = spec.words or spec.has_recoverability or any(e.noise.any() for e in spec.evaluators)
    if not is_worth_it or varies or len(spec.evaluators) > len(spec.learners):
        return np.zeros((0, 0))
    roles = spec.elder_roles[mixing.census.roles.ravel()]
    found = mixing.society.speech(rankings, roles, mixing.census.streams.ravel(), mixing.threads)
    sums = np.zeros((len(rankings), rows + LANES))  # with room to read whole lanes
    sums[:, :rows] = found
    for place in range(1, max(tableaux.sizes)):
        at = tableaux.starts[:-1][np.array(tableaux.sizes) > place] + place
        sums[:, at] += sums[:, at - 1]
    return sums


def _corpora_of_words(spec: ScenarioSettings, lexicon: Lexicon) -> tuple[Floats, Ints]:
    """The tokens of each form as each role hears it, and the word and row of those forms."""
    cells = lexicon.word_of[lexicon.entry_of], lexicon.row_of
    counts = sparse.csr_array((lexicon.counts, cells), (len(lexicon.words), len(spec.observed)))
    channels = {id(role.transmission): role.transmission[0] for role in spec.roles}
    heard = {key: counts @ channel for key, channel in channels.items()}
    forms = np.concatenate([np.column_stack(each.tocoo().coords) for each in heard.values()])
    forms = forms[np.sort(np.unique(forms, axis=0, return_index=True)[1])]
    tokens = {key: each[forms[:, 0], forms[:, 1]] for key, each in heard.items()}
    return np.array([tokens[id(role.transmission)] for role in spec.roles]), forms.astype(np.int64)


def _tables(weights: Any) -> AliasTables:
    """A table for each row, of the columns where it is not 0."""
    matrix = sparse.csr_array(weights)
    matrix.eliminate_zeros()
    return _as_they_are(matrix)


def _as_they_are(matrix: Any) -> AliasTables:
    return alias_tables(matrix.indptr, matrix.indices, matrix.data)
