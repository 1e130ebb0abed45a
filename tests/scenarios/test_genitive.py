import numpy as np
from otpop.scenarios import genitive
from scipy.special import softmax
from support import agrees, learners

#: The s-genitive under the published weights, from +a+t+p to -a-t-p.
S_GENITIVE = [0.8539595264047, 0.7513826359574, 0.6248064744684, 0.4625701546563]
S_GENITIVE += [0.3612368248512, 0.2261814257305, 0.1387154768844, 0.07684547849103]


def test_the_corpus_is_derived_from_the_published_weights_and_says_so():
    np.testing.assert_allclose(genitive.tableaux.observed[::2], S_GENITIVE, atol=1e-9)
    assert np.linalg.matrix_rank(genitive.tableaux.differences) == 4
    assert "derived" in genitive.scenario.description


def test_learners_recover_the_published_probabilities_and_weights():
    def holds(tokens):
        rankings = learners(genitive.tableaux, 200, tokens, initial=10, plasticity=0.002)
        harmony = (-rankings @ genitive.tableaux.violations.T).reshape(-1, 8, 2)
        np.testing.assert_allclose(rankings.reshape(-1, 6, 2).sum(axis=2), 20)
        published = np.ravel(list(genitive.WEIGHTS.values()))
        return agrees(softmax(harmony, axis=2)[..., 0], S_GENITIVE), agrees(rankings, published)

    assert all(holds(30_000))
    assert not any(holds(2_000))
