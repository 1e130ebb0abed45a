"""Small grammars, and statistical comparisons whose tolerance is their standard error."""

import csv

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import otpop

Z = 4.5  # standard errors: a right value fails one comparison in 150,000


def agrees(samples, expected):
    """Whether the mean of independent samples, along the first axis, is the expected one."""
    samples = np.asarray(samples, float)
    error = samples.std(axis=0, ddof=1) / np.sqrt(len(samples))
    return bool(np.all(np.abs(samples.mean(axis=0) - expected) <= Z * error + 1e-9))


def shares_agree(counts, probabilities):
    """Whether counts fit these probabilities. Z²/3 is Bernstein's term for rare outcomes."""
    counts, p = np.asarray(counts), np.asarray(probabilities)
    n = counts.sum()
    allowed = Z * np.sqrt(n * p * (1 - p).clip(0)) + Z**2 / 3 * (p > 0)
    return bool(np.all(np.abs(counts - n * p) <= allowed))


def sigmoid(x):
    return 1 / (1 + np.exp(-np.asarray(x, float)))


def make_tableaux(violations, frequencies=None):
    """Tableaux from violations by input, candidate and constraint."""
    rows = [
        (f"in{t}", f"out{t}.{c}", 1 if frequencies is None else frequencies[t][c], marks)
        for t, tableau in enumerate(violations)
        for c, marks in enumerate(tableau)
    ]
    return otpop.Tableaux.from_rows([f"C{k}" for k in range(len(rows[0][3]))], rows)


def two_candidates(p=0.8):
    """One input, whose first candidate has log-odds θ = r₀ - r₁, moving by twice the plasticity."""
    return make_tableaux([[[0, 1], [1, 0]]], [[p, 1 - p]])


def theta(rankings):
    rankings = np.asarray(rankings)
    return rankings[..., 0] - rankings[..., 1]


def small_language():
    return make_tableaux(
        [
            [[1, 0, 0, 2], [0, 1, 1, 2], [0, 2, 0, 2]],
            [[0, 0, 2, 0], [1, 0, 0, 1]],
            [[0, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0], [1, 1, 1, 1]],
        ],
        [[5, 3, 2], [6, 14], [2, 3, 1, 4, 0]],
    )


def small_scenario(**changes):
    """A quick scenario with every source of tokens."""
    return otpop.Scenario(
        tableaux=small_language(),
        generations=3,
        steps=4,
        utterances=5,
        network={"graph": "connected_watts_strogatz", "n": 12, "k": 4, "p": 0.3},
        hearing={"corpus": 0.2, "elders": 0.4, "peers": 0.4},
    ).replace({key.replace("__", "."): value for key, value in changes.items()})


def final_rankings(scenario, **options):
    """The rankings after the last step, by replicate, agent and constraint."""
    model = otpop.Population(scenario, **options)
    while model.running:
        model.step()
    return model.rankings


def learners(tableaux, n, tokens, **learner):
    """The final rankings of independent learners who hear the corpus."""
    network, hearing = {"graph": "empty", "n": n}, {"corpus": 1}
    scenario = otpop.Scenario(
        tableaux=tableaux,
        steps=1,
        utterances=tokens,
        learner=learner,
        network=network,
        hearing=hearing,
    )
    return final_rankings(scenario)[0]


def violation_tables(candidates=6, constraints=5, least=0):
    shapes = st.tuples(st.integers(1, candidates), st.integers(1, constraints))
    return arrays(np.int64, shapes, elements=st.integers(least, 3), fill=st.nothing())


def read_tsv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def learner_of(tableaux, **learner):
    """One agent, to be told what it hears."""
    network, hearing = {"graph": "empty", "n": 1}, {"corpus": 1}
    scenario = otpop.Scenario(tableaux=tableaux, learner=learner, network=network, hearing=hearing)
    return next(iter(otpop.Population(scenario).agents))


#: Pater's (2008) problem: each input's first candidate is the adult form.
PATER = make_tableaux(
    [
        [[0, 1, 0, 0, 0], [1, 0, 1, 0, 0]],
        [[0, 0, 1, 0, 0], [0, 1, 0, 1, 0]],
        [[0, 0, 0, 1, 0], [0, 0, 1, 0, 1]],
        [[0, 0, 0, 0, 1], [0, 0, 0, 1, 0]],
    ],
    [[1, 0]] * 4,
)
EXAMPLE_4 = make_tableaux([[[4, 0], [2, 1], [1, 2]]], [[0.2, 0.3, 0.5]])


def ambiguous_language():
    """Two inputs that share the overt form "a", each with hidden structure."""
    violations = [
        [[1, 0, 0], [0, 1, 1], [0, 2, 0], [0, 0, 2]],
        [[0, 0, 1], [1, 1, 0], [0, 1, 0]],
    ]
    return make_tableaux(violations, [[3, 3, 1, 1], [2, 3, 3]]).with_overt("aabbacc")


def eventful_scenario():
    """A quick scenario with every force, and every kind of hearing and demography."""
    return small_scenario(
        tableaux=ambiguous_language(),
        replicates=3,
        generations=4,
        lifespan={"survivors": {0: 10, 1: 7, 3: 0}},
        occupied=0.6,
        growth=0.2,
        migration=0.8,
        prestige_by={"degree": 1},
        attention_by={"degree": -1},
        network={"graph": "complete", "n": 20},
        learner={
            "production_bias": {"C0": 0.5},
            "variant_prestige": {"b": 2},
            "recoverability": 0.7,
            "homophily": 3,
            "prior": {"decay": 0.01},
            "founders": 1,
        },
        groups=[
            {"name": "new", "share": 0.3, "arrival": 0.4, "listens": {"new": 0.3, "others": 0.7}}
        ],
        ages=[
            {"name": "young", "until": 0.75, "momentum": 1, "channel": {"slips": 0.1}},
            {"name": "old", "since": 0.75, "exposure": 0.5, "prestige": 2, "production_bias": 0},
        ],
        events=[{"generation": 3, "groups.new.share": 0.5, "keep_grammars": True}],
    )


#: Places in a file, and what to put in place of the byte there.
DAMAGE = st.lists(
    st.tuples(
        st.integers(0, 10**4),
        st.binary(max_size=3) | st.sampled_from([bytes([mark]) for mark in b'\t\n",;-*!<9']),
    ),
    max_size=6,
)


def damaged(content, damage):
    for place, patch in damage:
        place %= len(content)
        content = content[:place] + patch + content[place + 1 :]
    return content
