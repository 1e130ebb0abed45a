import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.special import ndtr

from otpop.pro import dimensions, sign_test, solve, third_pair

#: Nodes, edges, and for PRO-2 the paper's count, the rank, the dimension, the conditions and the
#: rank at equal variances; then PRO-1's dimension and conditions. Computed apart from otpop.
GRAPHS = {
    "K2": (2, "01", (1, 1, 1, 0, 1, 0, 0)),
    "K3": (3, "01 02 12", (1, 3, 1, 0, 3, 0, 1)),
    "C4": (4, "01 03 12 23", (2, 4, 2, 0, 4, 0, 1)),
    "K4": (4, "01 02 03 12 13 23", (0, 6, 0, 0, 5, 0, 3)),
    "K5": (5, "01 02 03 04 12 13 14 23 24 34", (-2, 8, 0, 2, 7, 0, 6)),
    "K6": (6, "01 02 03 04 05 12 13 14 15 23 24 25 34 35 45", (-5, 10, 0, 5, 9, 0, 10)),
    "K3,3": (6, "03 04 05 13 14 15 23 24 25", (1, 9, 1, 0, 8, 0, 4)),
    "K3,4": (7, "03 04 05 06 13 14 15 16 23 24 25 26", (0, 11, 1, 1, 10, 0, 6)),
    "K4,4": (8, "04 05 06 07 14 15 16 17 24 25 26 27 34 35 36 37", (-2, 13, 1, 3, 12, 0, 9)),
    "two_K4_disjoint": (8, "01 02 03 12 13 23 45 46 47 56 57 67", (2, 12, 2, 0, 10, 1, 6)),
    "two_K4_bridge": (8, "01 02 03 12 13 23 34 45 46 47 56 57 67", (1, 13, 1, 0, 11, 0, 6)),
    "two_K4_shared_vertex": (7, "01 02 03 12 13 23 34 35 36 45 46 56", (0, 12, 0, 0, 10, 0, 6)),
    "two_K4_shared_edge": (6, "01 02 03 12 13 23 24 25 34 35 45", (-1, 10, 0, 1, 9, 0, 6)),
    "two_K4_shared_triangle": (5, "01 02 03 12 13 14 23 24 34", (-1, 8, 0, 1, 7, 0, 5)),
    "K5_two_pendants": (7, "01 02 03 04 05 12 13 14 16 23 24 34", (0, 10, 2, 2, 9, 0, 6)),
    "three_isolated": (3, "", (4, 0, 4, 0, 0, 2, 0)),
}


def graph_of(name):
    nodes, edges, _ = GRAPHS[name]
    graph = nx.empty_graph(nodes)
    graph.add_edges_from((int(a), int(b)) for a, b in edges.split())
    return graph


def gives(model, probabilities):
    return all(abs(model.pairwise(*pair) - p) < 1e-9 for pair, p in probabilities.items())


@pytest.mark.parametrize("name", GRAPHS)
def test_dimensions(name):
    one, two = (dimensions(graph_of(name), model) for model in (1, 2))
    found = (two.paper_count, two.rank, two.dimension, two.conditions, two.rank_at_equal_variances)
    assert (*found, one.dimension, one.conditions) == GRAPHS[name][2]


def test_the_faces_of_section_7():
    assert [
        dimensions(graph_of(name), 2).faces
        for name in ("K3", "K4", "two_K4_disjoint", "two_K4_bridge", "K5")
    ] == [2, 4, 7, 7, None]
    torus = dimensions(graph_of("K5"), 1, genus=1)
    assert (torus.faces, torus.paper_count, torus.dimension) == (5, -2, 0)


@pytest.mark.parametrize(
    ("triangle", "pro1", "pro2"),
    [
        ((0.7, 0.7, 0.6), 0, 0),
        ((0.7, 0.7, 0.7), 0, 0),
        ((0.7, 0.7, 0.71), 0, 1),
        ((0.7, 0.8, 0.75), 0, 1),
        ((0.7, 0.7, 0.999), 0, 1),
        ((0.6666666666667, 0.6666666666667, 0.3333333333333), 0, 0),
        ((0.5, 0.5, 0.5), 1, 1),
        ((0.5, 0.5, 0.6), 0, 0),
        ((0.5, 0.7, 0.7), 1, 1),
        ((0.5, 0.7, 0.5), 0, 0),
        ((0.7, 0.3, 0.5), 1, 1),
        ((0.7, 0.3, 0.8), 0, 0),
    ],
)
def test_triangles(triangle, pro1, pro2):
    probabilities = dict(zip([("a", "b"), ("b", "c"), ("a", "c")], triangle, strict=True))
    for model, solvable in ((1, pro1), (2, pro2)):
        answer, witnesses, cycle = solve(probabilities, model)
        assert answer == ("yes" if solvable else "no")
        assert gives(witnesses[0], probabilities) if solvable else set(cycle) == set("abc")


@pytest.mark.parametrize(
    "gammas", [[1, -1, 1, -1], [1, -0.9] * 2, [1, -0.9, 1, -0.9, 1], [1, -0.9] * 3]
)
def test_longer_cycles_can_fail_the_sign_test_and_be_solvable(gammas):
    symbols = "abcdef"[: len(gammas)]
    probabilities = dict(
        zip(itertools.pairwise(symbols + "a"), ndtr(np.negative(gammas)), strict=True)
    )
    assert not sign_test(list(probabilities.values()))
    assert gives(solve(probabilities, 2).witnesses[0], probabilities)


def test_a_cycle_that_only_rises_and_a_certain_pair_are_named():
    assert set(
        solve(dict.fromkeys(itertools.pairwise("abcda"), 0.6) | {("a", "e"): 0.7}, 2).cycle
    ) == set("abcd")
    assert solve({("a", "b"): 0}, 2) == ("no", (), ("b", "a"))


def test_the_range_of_the_third_pair():
    ranges = third_pair(0.8, 0.7)
    assert np.ravel(list(ranges.values())) == pytest.approx(
        [0.5, 1, 0.7, 1, *[0.9140339310309] * 2]
    )


@pytest.mark.parametrize(
    ("gammas", "variances"),
    [
        ([1, 1.8, 1.2, 0.8, 0.7, 0.6], []),
        (
            [0.6, 1.2, 1.8, 0.5, 1.1, 0.7],
            [[0.4580211011123, 0.5419788988877, 0.3340538321294, 0.4006962327151]],
        ),
        (
            [1.1, 1.7, 1.8, 1, 1.2, 0.4],
            [
                [0.8151923257897, 0.1848076742103, 0.02626654750583, 0.02579161477869],
                [0.8014117023343, 0.1985882976657, 0.4756396500856, 0.9824819475052],
            ],
        ),
    ],
)
def test_four_symbols_have_no_solution_or_one_or_two(gammas, variances):
    answer, witnesses, _ = solve(
        dict(zip(itertools.combinations("abcd", 2), ndtr(gammas), strict=True)), 2
    )
    assert answer == ("yes" if variances else "unknown")
    found = sorted(np.square(list(each.sds.values())).tolist() for each in witnesses)
    np.testing.assert_allclose(found, sorted(variances), atol=1e-8)
